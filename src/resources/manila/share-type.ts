import { boolean, map, string } from '../../engine/resource/schema.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { inDescription } from '../rest/marking.ts'
import { plainProperties } from '../rest/request-body.ts'
import { restResource } from '../rest/rest-resource.ts'
import { shareTypeBlockers } from './blockers.ts'
import { asTexts, manila } from './client.ts'

function specsOf(properties: object): JsonObject {
  const { driver_handles_share_servers, snapshot_support, extra_specs } = plainProperties(properties)
  return { ...asTexts({ driver_handles_share_servers, snapshot_support }), ...asTexts(extra_specs) }
}

export const shareType = restResource('OS::Manila::ShareType', {
  summary: 'A kind of share that users can ask for. For administrators.',
  service: 'share',
  collection: 'types',
  item: 'share_type',
  marking: { ...inDescription(), query: () => ({ is_public: 'all' }), listQuery: () => ({ is_public: 'all' }) },
  holdsData: false,
  properties: {
    name: string('Its name.').required(),
    is_public: boolean('Whether every project may use it.').default(true).sentAs('share_type_access:is_public'),
    driver_handles_share_servers: boolean('Whether its back ends start a server for each share network.')
      .required()
      .sentAs(false),
    snapshot_support: boolean('Whether its back ends must be able to take snapshots.').default(true).sentAs(false),
    extra_specs: map('What else its back ends must offer.').updatable(),
  },
  attributes: {},
  body: (fields, given) => ({
    ...fields,
    extra_specs: specsOf(given),
  }),
  exclusives: ({ name }) => [{ key: `share-type:${name}` }],

  async update(context, { before, after }) {
    const path = ['types', context.id, 'extra_specs']
    const specs = specsOf(after)
    await manila(context).post(path, { extra_specs: specs }, { idempotent: true })
    for (const key of before.extra_specs?.keys() ?? []) {
      if (!Object.hasOwn(specs, key)) await manila(context).delete([...path, key])
    }
  },
  inUseStatuses: [400, 409],
  blockers: shareTypeBlockers,
})

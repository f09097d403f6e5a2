import { poll } from '../../engine/resource/poll.ts'
import { boolean, integer, listOf, map, record, reference, string } from '../../engine/resource/schema.ts'
import { fromPlain, type JsonObject } from '../../hot/value/plain.ts'
import { str } from '../../hot/value/python.ts'
import { objectIn } from '../../openstack/http/fields.ts'
import { awaitReason } from '../common/late-reason.ts'
import { inMetadata } from '../rest/marking.ts'
import type { HookContext } from '../common/hook-context.ts'
import { textOf } from '../common/response.ts'
import { restResource } from '../rest/rest-resource.ts'
import { accessRules } from './access-rules.ts'
import { shareBlockers } from './blockers.ts'
import { BUILDING, shareStatus, waitUntilDeletable } from './share-status.ts'
import { asTexts, description, manila, name } from './client.ts'

/** An update has its own names for two fields, and metadata has its own URL. */
async function update(context: HookContext, fields: JsonObject): Promise<void> {
  const { name: display_name, description: display_description, is_public, metadata } = fields
  const share = { display_name, display_description, is_public }
  if (Object.values(share).some((value) => value !== undefined))
    await manila(context).put(['shares', context.id], { share })
  if (metadata !== undefined) await setMetadata(context, objectIn(metadata))
}

/** Key by key, since a member may not send the keys that Manila keeps for administrators, even unchanged. */
async function setMetadata(context: HookContext, wanted: JsonObject): Promise<void> {
  const [api, path] = [manila(context), ['shares', context.id, 'metadata']]
  const live = objectIn((await api.get(path)).metadata)
  const changed = Object.entries(wanted).filter(([key, value]) => live[key] !== value)
  if (changed.length > 0) await api.post(path, { metadata: Object.fromEntries(changed) }, { idempotent: true })
  for (const key of Object.keys(live)) if (!Object.hasOwn(wanted, key)) await api.delete([...path, key])
}

export const share = restResource('OS::Manila::Share', {
  summary: 'A shared file system.',
  service: 'share',
  collection: 'shares',
  item: 'share',
  holdsData: true,
  marking: inMetadata,
  properties: {
    name,
    description,
    share_protocol: string('The protocol by which it is mounted.')
      .required()
      .oneOf('NFS', 'CIFS', 'GlusterFS', 'HDFS', 'CEPHFS')
      .sentAs('share_proto'),
    size: integer('Its size in GiB.').required(),
    share_type: reference('manila.share_type', 'Its type.'),
    share_network: reference('manila.share_network', 'The network on which it is served.').sentAs('share_network_id'),
    snapshot: reference('manila.share_snapshot', 'The snapshot to fill it from.').sentAs('snapshot_id'),
    is_public: boolean('Whether every project can see it.').default(false).updatable(),
    metadata: map('Its metadata.').updatable(),
    access_rules: listOf(
      'Who may mount it. Any other rule is removed when this changes.',
      record('A rule.', {
        access_type: string('How the client is identified.').required().oneOf('ip', 'user', 'cert', 'cephx'),
        access_to: string('The client.').required(),
        access_level: string('Whether the client may write. By default, it may.').oneOf('ro', 'rw'),
      }),
    )
      .default([])
      .updatable()
      .sentAs(false),
  },
  attributes: {
    availability_zone: 'Its availability zone.',
    created_at: 'When it was created.',
    export_locations: 'The paths by which it is mounted.',
    host: 'The back end that holds it. Only an administrator sees it.',
    project_id: 'The project that owns it.',
    share_server_id: 'The server that exports it. Only an administrator sees it.',
    status: 'Its status.',
  },
  statuses: { busy: BUILDING, failed: ['error', 'error_deleting'] },
  isDeleting: ({ status }) => status === 'deleting',
  separately: { access_rules: accessRules },
  updateWith: ({ context }, fields) => update(context, fields),
  sharedMaps: ['metadata'],
  body: (fields) => ({ ...fields, ...(fields.metadata && { metadata: asTexts(fields.metadata) }) }),
  normalise: (fields) => ({ ...fields, share_proto: textOf(fields.share_proto).toUpperCase() }),

  async attribute(context, attribute, shown) {
    if (attribute !== 'export_locations') return str(shown.get(attribute) ?? null)
    const locations = await manila(context).list(['shares', context.id, 'export_locations'], 'export_locations')
    return fromPlain(locations.map(({ path }) => path))
  },
  async failureReason(context) {
    if (!(await manila(context).supports('2.37'))) return undefined
    const query = { resource_id: context.id, sort_key: 'created_at', sort_dir: 'desc' }
    const list = (): Promise<JsonObject[]> => manila(context).list(['messages'], 'messages', { query })
    const newest = await awaitReason(context, async () => (await list())[0])
    return newest && `Manila: ${textOf(newest.user_message)}`
  },

  // Manila refuses to delete a share that is still being built.
  async aroundWrite(context, request) {
    const isBuilt = async (): Promise<boolean> => !BUILDING.includes(await shareStatus(context))
    if (context.id) await poll(context, `share ${context.id} to be built`, isBuilt)
    return request()
  },
  inUseStatuses: [403, 409],
  beforeDelete: waitUntilDeletable,
  blockers: shareBlockers,
})

import type { ResourceContext } from '../../engine/resource/context.ts'
import { boolean, listOf, map, reference, string } from '../../engine/resource/schema.ts'
import { objectIn, objectsIn } from '../../openstack/http/fields.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { inDescription } from '../rest/marking.ts'
import { entriesOf, members, separately, settings } from '../rest/membership.ts'
import { problemIf } from '../common/property-rules.ts'
import { type DeleteBlocker, blockedBy } from '../rest/delete.ts'
import { idOf, textOf, textsOf } from '../common/response.ts'
import { restResource } from '../rest/rest-resource.ts'
import { withUniqueName } from '../rest/unique-name.ts'
import { cinder } from '../clients/cinder.ts'

const PRIVATE_TOO = { is_public: 'None' }

const properties = {
  name: string('Its name.').required().updatable(),
  description: string('Free text.').updatable(),
  is_public: boolean('Whether every project may use it.').default(true).updatable(),
  projects: listOf('Who may use a private type.', reference('keystone.project', 'A project.'))
    .default([])
    .updatable()
    .sentAs(false),
  metadata: map('Its extra specs, which choose and configure the backend.').updatable().sentAs(false),
}

async function changeAccess(
  context: ResourceContext<Cloud>,
  action: string,
  projects: Iterable<string>,
): Promise<void> {
  for (const project of projects) await cinder(context).post(['types', context.id, 'action'], { [action]: { project } })
}

/** The volumes, in any project, of the type whose id the resource has. */
export async function volumesOfType(context: ResourceContext<Cloud>): Promise<DeleteBlocker[]> {
  const query = { all_tenants: true, volume_type_id: context.id }
  const volumes = await cinder(context).list(['volumes'], 'volumes', { query, microversion: '3.0' })
  return volumes.map((volume) => blockedBy(context, { type: 'volume', id: idOf(volume) }))
}

async function groupsOfType(context: ResourceContext<Cloud>): Promise<DeleteBlocker[]> {
  if (!(await cinder(context).supports('3.13'))) return []
  const groups = await cinder(context).list(['groups', 'detail'], 'groups', { query: { all_tenants: true } })
  return groups
    .filter((group) => textsOf(group.volume_types).includes(context.id))
    .map((group) => blockedBy(context, { type: 'volume_group', id: idOf(group) }))
}

export const volumeType = restResource(
  'OS::Cinder::VolumeType',
  withUniqueName<typeof properties>({
    summary: 'A class of storage that volumes can ask for. For administrators.',
    service: 'volume',
    collection: 'types',
    item: 'volume_type',
    marking: { ...inDescription(), query: () => PRIVATE_TOO, listQuery: () => PRIVATE_TOO },
    holdsData: false,
    properties,
    attributes: {},
    validate: ({ projects, is_public }) =>
      problemIf(projects?.length && is_public, 'projects', 'It needs "is_public: false".'),
    /** The creating request spells it differently. */
    extraCreateFields: (_, { is_public }) =>
      Promise.resolve({ is_public: undefined, 'os-volume-type-access:is_public': is_public }),
    separately: {
      metadata: separately<typeof properties>({
        property: 'metadata',
        wanted: ({ metadata }) => settings(metadata),
        current: async (context) => entriesOf(objectIn((await cinder(context).read('types', context.id))?.extra_specs)),
        add: (context, entries) =>
          cinder(context).post(
            ['types', context.id, 'extra_specs'],
            { extra_specs: Object.fromEntries(entries) },
            { idempotent: true },
          ),
        async remove(context, keys) {
          for (const key of keys) await cinder(context).delete(['types', context.id, 'extra_specs', key])
        },
      }),
      projects: separately<typeof properties>({
        property: 'projects',
        wanted: ({ projects }) => members(projects),
        goesFirst: ({ is_public }) => is_public,
        /** Cinder keeps, but hides, the list of a public type. */
        async current(context) {
          const access = await cinder(context).find(['types', context.id, 'os-volume-type-access'])
          return members(objectsIn(access?.volume_type_access).map(({ project_id }) => textOf(project_id)))
        },
        add: (context, entries) => changeAccess(context, 'addProjectAccess', entries.keys()),
        remove: (context, keys) => changeAccess(context, 'removeProjectAccess', keys),
      }),
    },
    inUseStatuses: [400],
    blockers: async (context) => [...(await volumesOfType(context)), ...(await groupsOfType(context))],
  }),
)

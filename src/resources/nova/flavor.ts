import type { ResourceContext } from '../../engine/resource/context.ts'
import { boolean, integer, listOf, map, number, reference, string } from '../../engine/resource/schema.ts'
import { fromPlain, type JsonObject } from '../../hot/value/plain.ts'
import { objectIn, objectsIn } from '../../openstack/http/fields.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { byName } from '../rest/by-name.ts'
import { entriesOf, members, separately, settings } from '../rest/membership.ts'
import { textOf } from '../common/response.ts'
import { restResource } from '../rest/rest-resource.ts'
import { dropEmpty } from '../rest/unique-name.ts'
import { nova } from '../clients/nova.ts'

const IS_PUBLIC = 'os-flavor-access:is_public'

const properties = {
  name: string('Defaults to a name made from the stack and the resource.'),
  flavorid: string('Its id. By default, a random one.').sentAs('id'),
  ram: integer('Memory, in MiB.').required(),
  vcpus: integer('The number of CPUs.').required(),
  disk: integer("The root disk, in GiB; 0 for the image's own size.").default(0),
  ephemeral: integer('A second disk, in GiB.').default(0).sentAs('OS-FLV-EXT-DATA:ephemeral'),
  swap: integer('Swap space, in MiB.').default(0),
  rxtx_factor: number('Its share of network bandwidth, on hypervisors that have one.').default(1),
  is_public: boolean('Whether every project may use it.').default(true).sentAs(IS_PUBLIC),
  tenants: listOf(
    "Who may use a private flavor. By default, the stack's project.",
    reference('keystone.project', 'A project.'),
  )
    .default([])
    .updatable()
    .sentAs(false),
  extra_specs: map('Settings for the scheduler and the hypervisor.').updatable().sentAs(false),
}
type FlavorContext = ResourceContext<Cloud, typeof properties>

async function extraSpecs(context: FlavorContext): Promise<JsonObject> {
  return objectIn((await nova(context).get(['flavors', context.id, 'os-extra_specs'])).extra_specs)
}

async function changeAccess(context: FlavorContext, action: string, projects: Iterable<string>): Promise<void> {
  for (const tenant of projects) await nova(context).post(['flavors', context.id, 'action'], { [action]: { tenant } })
}

export const flavor = restResource('OS::Nova::Flavor', {
  summary: 'A size of server. For administrators.',
  service: 'compute',
  collection: 'flavors',
  item: 'flavor',
  marking: 'none',
  holdsData: false,
  properties,
  attributes: { extra_specs: 'Its extra specs.', is_public: 'Whether every project may use it.' },
  translate: dropEmpty('name', 'flavorid'),
  body: ({ id, ...fields }) => (id === 'auto' || id === undefined ? fields : { ...fields, id }),
  /** Before 2.75, no swap is an empty string. */
  normalise: (fields) => ({ ...fields, swap: Number(fields.swap) }),
  attribute: async (context, name, shown) =>
    name === 'extra_specs' ? fromPlain(await extraSpecs(context)) : (shown.get(IS_PUBLIC) ?? null),

  exclusives: ({ name, flavorid = 'auto' }) => [
    ...(name ? [{ key: `flavor-name:${name.toLowerCase()}` }] : []),
    ...(flavorid === 'auto' ? [] : [{ key: `flavor-id:${flavorid}` }]),
  ],
  ...byName('flavor', (context) => nova(context).list(['flavors'], 'flavors', { query: { is_public: 'None' } })),

  separately: {
    extra_specs: separately<typeof properties>({
      property: 'extra_specs',
      wanted: ({ extra_specs }) => settings(extra_specs),
      current: async (context) => entriesOf(await extraSpecs(context)),
      add: (context, entries) =>
        nova(context).post(
          ['flavors', context.id, 'os-extra_specs'],
          { extra_specs: Object.fromEntries(entries) },
          { idempotent: true },
        ),
      async remove(context, keys) {
        for (const key of keys) await nova(context).delete(['flavors', context.id, 'os-extra_specs', key])
      },
    }),
    tenants: separately<typeof properties>({
      property: 'tenants',
      wanted: ({ is_public, tenants }, { cloud }) =>
        members(is_public ? [] : tenants.length > 0 ? tenants : [cloud.projectId]),
      async current(context) {
        const { flavor_access } = await nova(context).get(['flavors', context.id, 'os-flavor-access'])
        return members(objectsIn(flavor_access).map(({ tenant_id }) => textOf(tenant_id)))
      },
      add: (context, entries) => changeAccess(context, 'addTenantAccess', entries.keys()),
      remove: (context, keys) => changeAccess(context, 'removeTenantAccess', keys),
    }),
  },
})

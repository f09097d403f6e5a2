import type { ResourceContext } from '../../engine/resource/context.ts'
import { listOf, map, reference, string } from '../../engine/resource/schema.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { objectIn } from '../../openstack/http/fields.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { entriesOf, members, separately, settings } from '../rest/membership.ts'
import { neverCleared } from '../common/property-rules.ts'
import { idOf, textsOf } from '../common/response.ts'
import { blockedBy, type DeleteBlocker } from '../rest/delete.ts'
import { restResource } from '../rest/rest-resource.ts'
import { dropEmpty, withUniqueName } from '../rest/unique-name.ts'
import { nova } from '../clients/nova.ts'

const COLLECTION = 'os-aggregates'

const properties = {
  name: string('Its name.').required().updatable(),
  availability_zone: string('The zone that its hosts are in.').updatable(),
  hosts: listOf('Its hosts.', reference('nova.host', "A compute host, by its own name or its hypervisor's."))
    .updatable()
    .sentAs(false),
  metadata: map('Values for the scheduler to match.').default({}).updatable().sentAs(false),
}
type AggregateContext = ResourceContext<Cloud, typeof properties>

async function live(context: AggregateContext): Promise<JsonObject> {
  return (await nova(context).read(COLLECTION, context.id)) ?? {}
}

async function changeHosts(context: AggregateContext, action: string, hosts: Iterable<string>): Promise<void> {
  for (const host of hosts) await nova(context).post([COLLECTION, context.id, 'action'], { [action]: { host } })
}

/** Null removes a key. */
function setMetadata(context: AggregateContext, metadata: JsonObject): Promise<unknown> {
  return nova(context).post([COLLECTION, context.id, 'action'], { set_metadata: { metadata } }, { idempotent: true })
}

/** From 2024.1 on, Nova keeps a host in the aggregate if its servers would change their availability zone. */
async function serversInZone(context: AggregateContext): Promise<DeleteBlocker[]> {
  const { hosts, availability_zone: zone } = await live(context)
  const lists = (zone ? textsOf(hosts) : []).map((host) =>
    nova(context).list(['servers'], 'servers', { query: { all_tenants: true, host } }),
  )
  return (await Promise.all(lists)).flat().map((server) => blockedBy(context, { type: 'server', id: idOf(server) }))
}

export const hostAggregate = restResource(
  'OS::Nova::HostAggregate',
  withUniqueName<typeof properties>({
    summary: 'A group of compute hosts, which may be an availability zone. For administrators.',
    service: 'compute',
    collection: COLLECTION,
    item: 'aggregate',
    marking: 'none',
    holdsData: false,
    properties,
    attributes: {},
    translate: dropEmpty('availability_zone'),
    cleared: { availability_zone: () => undefined },
    classify: ({ before, after }) =>
      neverCleared('availability_zone', before.availability_zone, after.availability_zone),
    async findByNaturalKey(context) {
      const all = await nova(context).list([COLLECTION], 'aggregates')
      return all.filter(({ name }) => name === context.properties.name).map(({ id }) => String(Number(id)))
    },
    separately: {
      metadata: separately<typeof properties>({
        property: 'metadata',
        wanted: ({ metadata }) => settings(metadata),
        current: async (context) => entriesOf(objectIn((await live(context)).metadata)),
        add: (context, entries) => setMetadata(context, Object.fromEntries(entries)),
        remove: (context, keys) => setMetadata(context, Object.fromEntries(keys.map((key) => [key, null]))),
      }),
      hosts: separately<typeof properties>({
        property: 'hosts',
        wanted: ({ hosts }) => members(hosts),
        current: async (context) => members(textsOf((await live(context)).hosts)),
        add: (context, entries) => changeHosts(context, 'add_host', entries.keys()),
        remove: (context, keys) => changeHosts(context, 'remove_host', keys),
      }),
    },
    /** Nova deletes only an empty aggregate. */
    beforeDelete: async (context) => changeHosts(context, 'remove_host', textsOf((await live(context)).hosts)),
    blockers: serversInZone,
  }),
)

import type { Json, JsonObject } from '../../hot/value/plain.ts'
import { objectIn, objectsIn, textIn } from '../../openstack/http/fields.ts'

export type Metered = 'compute' | 'volume' | 'network'

export interface Cost {
  readonly service: Metered
  /** As the service names it. */
  readonly quota: string
  readonly amount: number
  /** The quota limits this one object, not the project's total. */
  readonly alone?: boolean
  /** The server group that the quota applies to. Empty for one that is not made yet. */
  readonly group?: string
}

/** What only the cloud knows. Each gives nothing for an object that is not there. */
export interface Facts {
  read(service: Metered, collection: string, id: Json | undefined): Promise<JsonObject>
  /** The name of a volume type, or of the default one. */
  volumeType(nameOrId: string | undefined): Promise<string | undefined>
}

/** A value that is not known until applied is null. */
type Pricing = (properties: JsonObject, facts: Facts) => Cost[] | Promise<Cost[]>

const network = (quota: string, amount = 1): Cost => ({ service: 'network', quota, amount })
const compute = (quota: string, amount = 1): Cost => ({ service: 'compute', quota, amount })
const storage = (quota: string, amount = 1): Cost => ({ service: 'volume', quota, amount })

const VOLUME_SOURCES = { snapshot_id: 'snapshots', source_volid: 'volumes', backup_id: 'backups' }

const volume: Pricing = async (properties, facts) => {
  const sources = Object.entries(VOLUME_SOURCES).map(([key, from]) => facts.read('volume', from, properties[key]))
  const source = (await Promise.all(sources)).find(({ size }) => size)
  const size = Number(properties.size || source?.size || 0)
  // A copy takes the type of its original, which a snapshot does not show.
  const type = textIn(properties.volume_type) || textIn(source?.volume_type)
  const name = type || !source ? await facts.volumeType(type || undefined) : undefined
  return [
    ...['', ...(name ? [`_${name}`] : [])].flatMap((of) => [storage(`volumes${of}`), storage(`gigabytes${of}`, size)]),
    { ...storage('per_volume_gigabytes', size), alone: true },
  ]
}

function ownPorts({ networks }: JsonObject): number {
  const entries = objectsIn(networks)
  if (entries.length === 0) return 1
  return entries.filter(({ port, allocate_network: how }) => port === undefined && how !== 'none').length
}

function ownVolumes({ block_device_mapping: legacy, block_device_mapping_v2: current }: JsonObject): JsonObject[] {
  return [...objectsIn(legacy), ...objectsIn(current)]
    .filter(({ image, snapshot_id: snapshot }) => image !== undefined || snapshot !== undefined)
    .map((mapping) => ({ ...mapping, size: mapping.volume_size }))
}

const server: Pricing = async (properties, facts) => {
  const { vcpus = 0, ram = 0 } = await facts.read('compute', 'flavors', properties.flavor)
  const { group } = objectIn(properties.scheduler_hints)
  const volumes = await Promise.all(ownVolumes(properties).map(async (each) => volume(each, facts)))
  // The marker is one more item.
  const metadata = Object.keys(objectIn(properties.metadata)).length + 1
  return [
    compute('instances'),
    compute('cores', Number(vcpus)),
    compute('ram', Number(ram)),
    { ...compute('metadata_items', metadata), alone: true },
    ...(group === undefined ? [] : [{ ...compute('server_group_members'), group: textIn(group) ?? '' }]),
    network('port', ownPorts(properties)),
    ...volumes.flat(),
  ]
}

/** Neutron adds an egress rule for each IP version, which stay unless the group has one of its own. */
const securityGroup: Pricing = (properties) => {
  const rules = objectsIn(properties.rules)
  const stock = rules.some(({ direction }) => direction === 'egress') ? 0 : 2
  return [network('security_group'), network('security_group_rule', rules.length + stock)]
}

const PRICES = new Map<string, Cost | Pricing>([
  ['OS::Cinder::Volume', volume],
  ['OS::Neutron::FloatingIP', network('floatingip')],
  ['OS::Neutron::Net', network('network')],
  ['OS::Neutron::Port', network('port')],
  ['OS::Neutron::ProviderNet', network('network')],
  ['OS::Neutron::RBACPolicy', network('rbac_policy')],
  ['OS::Neutron::Router', network('router')],
  ['OS::Neutron::RouterInterface', ({ port }) => (port === undefined ? [network('port')] : [])],
  ['OS::Neutron::SecurityGroup', securityGroup],
  ['OS::Neutron::SecurityGroupRule', network('security_group_rule')],
  ['OS::Neutron::Subnet', network('subnet')],
  ['OS::Neutron::SubnetPool', network('subnetpool')],
  ['OS::Neutron::Trunk', network('trunk')],
  ['OS::Nova::FloatingIP', network('floatingip')],
  ['OS::Nova::KeyPair', compute('key_pairs')],
  ['OS::Nova::Server', server],
  ['OS::Nova::ServerGroup', compute('server_groups')],
])

/** What one resource holds of the project's quotas, with the objects that it makes for itself. */
export async function costOf(type: string, properties: JsonObject, facts: Facts): Promise<Cost[]> {
  const price = PRICES.get(type) ?? []
  return typeof price === 'function' ? price(properties, facts) : [price].flat()
}

/** A volume with `deletion_policy: Snapshot` leaves a backup. */
export function costOfBackup(held: readonly Cost[]): Cost[] {
  const size = held.find(({ quota }) => quota === 'gigabytes')?.amount ?? 0
  return [storage('backups'), storage('backup_gigabytes', size)]
}

import type { Json, JsonObject } from '../../hot/value/plain.ts'
import { objectIn, objectsIn, textIn } from '../../openstack/http/fields.ts'

export type QuotaService = 'compute' | 'volume' | 'network'

export interface Cost {
  readonly service: QuotaService
  /** As the service names it. */
  readonly quota: string
  readonly amount: number
  /** The quota limits this one object, not the project's total. */
  readonly perObject?: boolean
  /** The server group that the quota applies to. Empty for one that is not made yet. */
  readonly group?: string
}

/** Reads what only the cloud knows. An object that does not exist gives an empty answer. */
export interface CloudReader {
  read(service: QuotaService, collection: string, id: Json | undefined): Promise<JsonObject>
  /** The name of a volume type, or of the default one. */
  volumeType(nameOrId: string | undefined): Promise<string | undefined>
}

/** A value that is not known until applied is null. */
type CostRule = (properties: JsonObject, reader: CloudReader) => Cost[] | Promise<Cost[]>

const network = (quota: string, amount = 1): Cost => ({ service: 'network', quota, amount })
const compute = (quota: string, amount = 1): Cost => ({ service: 'compute', quota, amount })
const storage = (quota: string, amount = 1): Cost => ({ service: 'volume', quota, amount })

const VOLUME_SOURCES = { snapshot_id: 'snapshots', source_volid: 'volumes', backup_id: 'backups' }

const volume: CostRule = async (properties, reader) => {
  const sources = Object.entries(VOLUME_SOURCES).map(([key, from]) => reader.read('volume', from, properties[key]))
  const source = (await Promise.all(sources)).find(({ size }) => size)
  const size = Number(properties.size || source?.size || 0)
  // A copy takes the type of its original, which a snapshot does not show.
  const type = textIn(properties.volume_type) || textIn(source?.volume_type)
  const name = type || !source ? await reader.volumeType(type || undefined) : undefined
  return [
    ...['', ...(name ? [`_${name}`] : [])].flatMap((of) => [storage(`volumes${of}`), storage(`gigabytes${of}`, size)]),
    { ...storage('per_volume_gigabytes', size), perObject: true },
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

const server: CostRule = async (properties, reader) => {
  const { vcpus = 0, ram = 0 } = await reader.read('compute', 'flavors', properties.flavor)
  const { group } = objectIn(properties.scheduler_hints)
  const volumes = await Promise.all(ownVolumes(properties).map(async (each) => volume(each, reader)))
  // The marker is one more item.
  const metadata = Object.keys(objectIn(properties.metadata)).length + 1
  return [
    compute('instances'),
    compute('cores', Number(vcpus)),
    compute('ram', Number(ram)),
    { ...compute('metadata_items', metadata), perObject: true },
    ...(group === undefined ? [] : [{ ...compute('server_group_members'), group: textIn(group) ?? '' }]),
    network('port', ownPorts(properties)),
    ...volumes.flat(),
  ]
}

/** Neutron adds an egress rule for each IP version, which stay unless the group has one of its own. */
const securityGroup: CostRule = (properties) => {
  const rules = objectsIn(properties.rules)
  const defaultRules = rules.some(({ direction }) => direction === 'egress') ? 0 : 2
  return [network('security_group'), network('security_group_rule', rules.length + defaultRules)]
}

const COSTS = new Map<string, Cost | CostRule>([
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

/** What one resource uses of the project's quotas, including the ports and volumes that it creates for itself. */
export async function costOf(type: string, properties: JsonObject, reader: CloudReader): Promise<Cost[]> {
  const rule = COSTS.get(type) ?? []
  return typeof rule === 'function' ? rule(properties, reader) : [rule].flat()
}

/** A volume with `deletion_policy: Snapshot` leaves a backup. */
export function costOfBackup(current: readonly Cost[]): Cost[] {
  const size = current.find(({ quota }) => quota === 'gigabytes')?.amount ?? 0
  return [storage('backups'), storage('backup_gigabytes', size)]
}

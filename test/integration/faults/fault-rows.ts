import { catalogue } from '../../../src/resources/catalogue.ts'
import { allRows, type Row } from '../../lab/catalogue/row.ts'

const image = { location: 'https://images.example/disk', disk_format: 'raw', container_format: 'bare', tags: ['a'] }
const databaseCluster = {
  datastore_type: 'mariadb',
  datastore_version: '10',
  instances: [{ flavor: 'm1.tiny', volume_size: 1 }],
}
const alarmUpdate = { update: { threshold: 2 } }

/** For the types, and the uses of a type, that have no row in the lab's catalogue. */
const OWN_ROWS: readonly Row[] = [
  ...['OS::Glance::WebImage', 'OS::Glance::Image'].map((type) => ({
    type,
    properties: { ...image, extra_properties: { hw_disk_bus: 'scsi' } },
    update: { tags: ['b'], extra_properties: { hw_video_model: 'qxl' } },
    replace: { min_disk: 1 },
  })),
  { type: 'OS::Aodh::Alarm', properties: { meter_name: 'cpu', threshold: 1 }, ...alarmUpdate },
  { type: 'OS::Aodh::PrometheusAlarm', properties: { query: 'up', threshold: 1 }, ...alarmUpdate },
  { type: 'OS::Trove::Cluster', title: 'with a name', properties: { ...databaseCluster, name: 'galera' } },
  {
    type: 'OS::Blazar::Host',
    cloud: 'admin',
    properties: { name: 'compute1', extra_capability: { gpu: 'a100' } },
    replace: { extra_capability: { gpu: 'h100' } },
  },
  {
    type: 'OS::Blazar::Lease',
    properties: {
      name: 'night',
      start_date: '2030-01-31 21:00',
      end_date: '2030-02-01 06:00',
      reservations: [{ resource_type: 'physical:host', min: 1, max: 1 }],
    },
    replace: { end_date: '2030-02-01 07:00' },
  },
  {
    type: 'OS::Zun::Container',
    properties: { image: 'nginx', networks: [{ network: 'private', fixed_ip: '10.0.0.5' }] },
    update: { name: 'renamed', memory: 256, networks: [{ network: 'private', fixed_ip: '10.0.0.6' }] },
    replace: { environment: { MODE: 'new' } },
  },
]

export function titleOf({ type, title }: Row): string {
  return title ? `${type} ${title}` : type
}

/** Other types keep their objects in state alone, or expand into types that do have objects in the cloud. */
export function hasCloudObjects(name: string): boolean {
  const type = catalogue.types.get(name)
  return type?.kind === 'object' && !type.cloudless
}

/** These read the cloud, and change nothing in it. */
export const WITHOUT_WRITES: readonly string[] = ['AWS::AutoScaling::LaunchConfiguration']

/**
 * By row: the kind of object that a request leaves behind if it lands after the search for it. The object has no place for a
 * marker, and a name of the user's that need not be unique, so the second one may as well be someone else's. An event
 * gives its id.
 */
export const LATE_DUPLICATES: Readonly<Record<string, string>> = {
  'OS::Barbican::Secret is found without a marker, beside a namesake': 'key-manager secrets',
  'OS::Barbican::GenericContainer': 'key-manager containers',
  'OS::Barbican::RSAContainer': 'key-manager containers',
  'OS::Nova::ServerGroup': 'os-server-groups',
  'OS::Trove::Cluster with a name': 'database clusters',
}

export const FAULT_ROWS: readonly Row[] = [...(await allRows()), ...OWN_ROWS].filter(
  ({ type }) => hasCloudObjects(type) && !WITHOUT_WRITES.includes(type),
)

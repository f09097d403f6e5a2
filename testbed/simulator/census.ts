import { METADATA_OWNER } from './neutron/find.ts'
import type { Simulation } from './simulation.ts'

export interface CensusEntry {
  /** The collection in the URL, such as `servers` or `security-groups`. */
  readonly collection: string
  /** A key pair's is its name. */
  readonly id: string
  readonly name: string
  readonly description: string
  readonly status?: string
}

interface Owned {
  readonly id: string
  readonly project_id: string
  readonly name?: string | null
  readonly description?: string | null
  readonly status?: string
}

export function census({ neutron, nova, cinder, images }: Simulation, projectId: string): CensusEntry[] {
  const collections: Record<string, readonly Owned[]> = {
    networks: neutron.networks.all(),
    subnets: neutron.subnets.all(),
    // OVN's metadata port comes and goes with its network.
    ports: neutron.ports.all().filter((port) => port.device_owner !== METADATA_OWNER),
    routers: neutron.routers.all(),
    floatingips: neutron.floatingIps.all(),
    'security-groups': neutron.groups.all(),
    'security-group-rules': neutron.rules.all(),
    servers: nova.servers.all(),
    'os-server-groups': nova.serverGroups.all(),
    'os-keypairs': nova.keyPairs.all().map((key) => ({ ...key, id: key.name })),
    volumes: cinder.volumes.all(),
    snapshots: cinder.snapshots.all(),
    backups: cinder.backups.all(),
    images: images.all(),
  }
  return Object.entries(collections).flatMap(([collection, rows]) =>
    rows
      .filter((row) => row.project_id === projectId)
      .map(({ id, name, description, status }) => ({
        collection,
        id,
        name: name ?? '',
        description: description ?? '',
        status,
      })),
  )
}

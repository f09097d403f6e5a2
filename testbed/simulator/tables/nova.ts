import { Table } from './table.ts'

export interface Flavor {
  readonly id: string
  readonly name: string
  readonly vcpus: number
  readonly ram: number
  readonly disk: number
}

export interface Disk {
  readonly device: string
  readonly tag: string | null
  readonly delete_on_termination: boolean
  readonly root: boolean
}

export interface Action {
  readonly action: string
  readonly request_id: string
  readonly start_time: string
  /** `Error` once an event has failed. */
  message?: string
  readonly events: { event: string; result: string; details?: string }[]
}

export interface Server {
  readonly id: string
  readonly project_id: string
  readonly user_id: string
  readonly created: string
  readonly key_name: string | null
  readonly group: string | null
  readonly diskConfig: string
  name: string
  description: string | null
  status: string
  task: string | null
  flavor: Flavor
  /** Empty for a server that boots from a volume. */
  imageId: string
  metadata: Record<string, string>
  tags: string[]
  /** False until it has been given a host. */
  launched: boolean
  locked?: boolean
  fault?: { code: number; message: string; created: string }
  /** What a resize that awaits confirmation started from. */
  beforeResize?: { flavor: Flavor; status: string }
  /** By port id, in the order of plugging: whether Nova made the port, and so deletes it. */
  readonly interfaces: Map<string, boolean>
  /** By volume id. */
  readonly disks: Map<string, Disk>
  /** Newest first. */
  readonly actions: Action[]
}

export interface KeyPair {
  readonly id: string
  readonly project_id: string
  readonly user_id: string
  readonly name: string
  readonly public_key: string
  readonly fingerprint: string
  readonly type: string
}

export interface ServerGroup {
  readonly id: string
  readonly project_id: string
  readonly user_id: string
  readonly name: string
  readonly policy: string
  readonly rules: { max_server_per_host?: number }
}

/** Failures that no answer to a request shows. A test may turn them on and off at any time. */
export interface NovaFaults {
  /** The one cell, which has every server, does not answer. */
  cellIsDown?: boolean
  /** Requests to detach an interface or to delete a server are accepted, and come to nothing. */
  hostIsDown?: boolean
  /** Detaching an interface fails after the request was accepted. */
  guestsKeepInterfaces?: boolean
}

export interface NovaTables {
  readonly servers: Table<Server>
  readonly keyPairs: Table<KeyPair>
  readonly serverGroups: Table<ServerGroup>
}

export function novaTables(): NovaTables {
  return {
    servers: new Table<Server>({ project_id: (row) => row.project_id, group: (row) => row.group }),
    keyPairs: new Table<KeyPair>({ user_id: (row) => row.user_id }),
    serverGroups: new Table<ServerGroup>({ project_id: (row) => row.project_id }),
  }
}

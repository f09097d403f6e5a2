import { type Actor, type ApiCall, owns, refuse } from '../service.ts'
import { Table } from '../table.ts'
import { timestamp } from '../simulation.ts'
import type { Flavor } from './flavors.ts'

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

export function requireServer(actor: Actor, id: string): Server {
  const server = actor.simulation.nova.servers.get(id)
  return server && owns(actor, server) ? server : refuse(404, `Instance ${id} could not be found.`)
}

const VM_STATES = new Map([
  ['BUILD', 'building'],
  ['SHUTOFF', 'stopped'],
  ['VERIFY_RESIZE', 'resized'],
])

export function vmState({ status }: Server): string {
  return VM_STATES.get(status) ?? status.toLowerCase()
}

/** Refuses unless the server has no task and one of these statuses. */
export function requireState(server: Server, action: string, ...allowed: string[]): void {
  const conflict = (state: string): never =>
    refuse(409, `Cannot '${action}' instance ${server.id} while it is in ${state}`)
  if (!allowed.includes(server.status)) conflict(`vm_state ${vmState(server)}`)
  if (server.task) conflict(`task_state ${server.task}`)
  if (!server.launched) refuse(409, `Instance ${server.id} is not ready`)
}

export function recordAction({ requestId }: ApiCall, server: Server, action: string): Action {
  const record = { action, request_id: requestId, start_time: timestamp(), events: [] }
  server.actions.unshift(record)
  return record
}

const TASKS = {
  create: 'spawning',
  delete: 'deleting',
  stop: 'powering-off',
  start: 'powering-on',
  suspend: 'suspending',
  resume: 'resuming',
  pause: 'pausing',
  unpause: 'unpausing',
  reboot: 'rebooting',
  resize: 'resize_prep',
  revertResize: 'resize_reverting',
  rebuild: 'rebuilding',
  createImage: 'image_uploading',
}
export type ActionName = keyof typeof TASKS

/** A delete takes over from any other task, whose work is then never done. */
export function runTask(
  call: ApiCall,
  server: Server,
  action: ActionName,
  work: (record: Action) => void,
  millis?: number,
): void {
  const record = recordAction(call, server, action)
  const task = TASKS[action]
  server.task = task
  call.simulation.later(() => {
    if (server.task !== task) return
    server.task = null
    work(record)
  }, millis)
}

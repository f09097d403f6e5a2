import { type Actor, type ApiCall, owns, refuse } from '../service.ts'
import { timestamp } from '../simulation.ts'
import type { Action, Server } from '../tables/nova.ts'

export function requireServer(actor: Actor, id: string): Server {
  const server = actor.simulation.nova.servers.get(id)
  if (!server || !owns(actor, server)) refuse(404, `Instance ${id} could not be found.`)
  return actor.simulation.novaFaults.cellIsDown
    ? refuse(500, 'Cell cell1 is not responding or returned an exception.')
    : server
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
  if (server.locked) refuse(409, `Instance ${server.id} is locked`)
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
  shelve: 'shelving',
  unshelve: 'unshelving',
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

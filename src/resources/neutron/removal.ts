import { type Blocker, Failure } from '../../engine/failure.ts'
import { poll } from '../../engine/poll.ts'
import type { JsonObject } from '../../hot/plain.ts'
import { hasStatus } from '../cloud-failure.ts'
import { idOf, textOf } from './response.ts'
import { neutron, type Session } from './session.ts'

/** Nova removes a server's ports in the background, and they can outlast it. */
const NOVA_CLEAN_UP_MILLIS = 60_000
/** The stack may be deleting one of its own objects at the same moment, with no dependency to order the two. */
const OWN_DELETE_MILLIS = 10_000
/** A refusal with no blocker in sight: it has just gone, or belongs to another project. */
const UNSEEN_MILLIS = 1000
const MOST_BLOCKERS = 20

/** Something that stands in the way of a delete. */
export interface Obstacle {
  /** The object, then the device that holds it. */
  readonly blockers: readonly Blocker[]
  /** How long it may take to go by itself. */
  readonly patienceMillis: number
}

export interface Removal {
  /** Such as `network 1234`. */
  readonly what: string
  /** Deletes the object. One that is gone already is a success. */
  request(): Promise<unknown>
  /** What the cloud would delete or cut off along with the object, without a word. Asked first. */
  bystanders?(): Promise<readonly Obstacle[]>
  /** Asked when the cloud refuses. */
  users?(): Promise<readonly Obstacle[]>
}

interface Refusal {
  readonly message: string
  readonly requestId?: string
  readonly obstacles: readonly Obstacle[]
}

/** Waits only for obstacles that are on their way out, and never touches one. */
export async function remove(session: Session, removal: Removal): Promise<void> {
  let firstRefused: number | undefined
  await poll(session, `${removal.what} to be deleted`, async () => {
    const refusal = await attempt(removal)
    if (!refusal) return true
    firstRefused ??= session.clock.now()
    const waits = refusal.obstacles.map((obstacle) => obstacle.patienceMillis)
    const patience = waits.length > 0 ? Math.min(...waits) : UNSEEN_MILLIS
    if (session.clock.now() - firstRefused >= patience) throw inUse(refusal)
    return false
  })
}

async function attempt(removal: Removal): Promise<Refusal | undefined> {
  const bystanders = (await removal.bystanders?.()) ?? []
  if (bystanders.length > 0) {
    const names = blockersOf(bystanders).map(({ type, id }) => `${type} ${id}`)
    return { message: `Deleting ${removal.what} would also affect ${names.join(', ')}.`, obstacles: bystanders }
  }
  try {
    await removal.request()
    return undefined
  } catch (error) {
    if (!hasStatus(error, 409)) throw error
    return { message: error.message, requestId: error.details.requestId, obstacles: (await removal.users?.()) ?? [] }
  }
}

/** Those that are there to stay come first. */
function blockersOf(obstacles: readonly Obstacle[]): Blocker[] {
  const blockers = obstacles.toSorted((a, b) => a.patienceMillis - b.patienceMillis).flatMap((each) => each.blockers)
  return [...new Map(blockers.map((blocker) => [blocker.id, blocker])).values()].slice(0, MOST_BLOCKERS)
}

function inUse({ message, requestId, obstacles }: Refusal): Failure {
  const hint =
    obstacles.length > 0
      ? 'Delete or detach what blocks it; the stack leaves those objects alone.'
      : 'What uses it is not visible to this project. Ask whoever it is shared with, or an administrator.'
  return new Failure('InUse', message, { requestId, hint, blockedBy: blockersOf(obstacles) })
}

export function isOwn(session: Session, blockers: readonly Blocker[]): boolean {
  return blockers.some(({ id }) => session.peer(id) !== undefined)
}

export function obstacle(session: Session, ...blockers: readonly Blocker[]): Obstacle {
  return { blockers, patienceMillis: isOwn(session, blockers) ? OWN_DELETE_MILLIS : 0 }
}

export function deviceOf(port: JsonObject): Blocker[] {
  const [owner, id] = [textOf(port.device_owner), textOf(port.device_id)]
  if (id === '') return []
  if (owner.startsWith('compute:')) return [{ type: 'server', id }]
  if (owner === 'network:floatingip') return [{ type: 'floating_ip', id }]
  if (/^network:(ha_)?router/.test(owner)) return [{ type: 'router', id }]
  return [{ type: id.startsWith('lb-') ? 'load_balancer' : 'device', id: id.replace(/^lb-/, '') }]
}

/** Whether the port's device is a server that is gone or going. */
export async function isLeftOver(session: Session, port: JsonObject): Promise<boolean> {
  const [device] = deviceOf(port)
  if (device?.type !== 'server' || port.project_id !== session.cloud.projectId) return false
  const server = await session.cloud.api('compute', session).read('servers', device.id)
  return !server || textOf(server.status).endsWith('DELETED') || server['OS-EXT-STS:task_state'] === 'deleting'
}

export async function portObstacle(session: Session, port: JsonObject): Promise<Obstacle> {
  const found = obstacle(session, { type: 'port', id: idOf(port) }, ...deviceOf(port))
  return (await isLeftOver(session, port)) ? { ...found, patienceMillis: NOVA_CLEAN_UP_MILLIS } : found
}

/** Neutron removes these by itself. */
const SERVICE_PORT_OWNERS = new Set(['network:dhcp', 'network:distributed', 'network:router_gateway'])

/** The ports that match a filter. */
export async function portObstacles(session: Session, query: Record<string, string>): Promise<Obstacle[]> {
  const ports = await neutron(session).list(['ports'], 'ports', { query })
  const users = ports.filter((port) => !SERVICE_PORT_OWNERS.has(textOf(port.device_owner)))
  return Promise.all(users.map((port) => portObstacle(session, port)))
}

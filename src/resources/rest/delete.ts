import { type Blocker, Failure } from '../../engine/model/failure.ts'
import { poll } from '../../engine/resource/poll.ts'
import { hasStatus } from '../cloud/cloud-failure.ts'
import type { CallContext } from '../common/hook-context.ts'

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
  /** The statuses with which the cloud refuses. By default, 409. */
  readonly refusals?: readonly number[]
  /** Asked when the cloud refuses. */
  users?(): Promise<readonly Obstacle[]>
}

interface Refusal {
  readonly message: string
  readonly requestId?: string
  readonly obstacles: readonly Obstacle[]
}

/** Waits only for obstacles that are on their way out, and never touches one. */
export async function remove(session: CallContext, removal: Removal): Promise<void> {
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
    if (!hasStatus(error, ...(removal.refusals ?? [409]))) throw error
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

export function isOwn(session: CallContext, blockers: readonly Blocker[]): boolean {
  return blockers.some(({ id }) => session.peer(id) !== undefined)
}

/** Those of these objects that the stack does not know. */
export function strangers(session: CallContext, blockers: readonly Blocker[]): Obstacle[] {
  return blockers.filter((blocker) => !isOwn(session, [blocker])).map((blocker) => obstacle(session, blocker))
}

export function obstacle(session: CallContext, ...blockers: readonly Blocker[]): Obstacle {
  return { blockers, patienceMillis: isOwn(session, blockers) ? OWN_DELETE_MILLIS : 0 }
}

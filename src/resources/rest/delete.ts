import { type Blocker, Failure } from '../../engine/model/failure.ts'
import { poll } from '../../engine/resource/poll.ts'
import { hasStatus } from '../cloud/cloud-failure.ts'
import type { HookContext } from '../common/hook-context.ts'

/** The stack may be deleting one of its own objects at the same moment, with no dependency to order the two. */
const OWN_DELETE_MILLIS = 10_000
/** How long to retry when no blocker is visible: it has just gone, or belongs to another project. */
const NO_VISIBLE_BLOCKER_MILLIS = 1000
const MAX_BLOCKERS = 20

/** Something that stands in the way of a delete. */
export interface DeleteBlocker {
  /** The object, then the device that holds it. */
  readonly objects: readonly Blocker[]
  /** How long it may take to go by itself. */
  readonly graceMillis: number
}

export interface DeleteRequest {
  /** Such as `network 1234`. */
  readonly what: string
  /** Deletes the object. One that is gone already is a success. */
  request(): Promise<unknown>
  /** What the cloud would silently delete or disconnect along with the object. Checked before each request. */
  cascadeBlockers?(): Promise<readonly DeleteBlocker[]>
  /** The statuses with which the cloud refuses. By default, 409. */
  readonly inUseStatuses?: readonly number[]
  /** Asked when the cloud refuses. */
  blockers?(): Promise<readonly DeleteBlocker[]>
}

interface DeleteRefusal {
  readonly message: string
  readonly requestId?: string
  readonly blockers: readonly DeleteBlocker[]
}

/**
 * Deletes the object. It waits for blockers that may be going away, never deletes one, and otherwise throws an `InUse`
 * failure.
 */
export async function deleteWhenUnused(context: HookContext, deletion: DeleteRequest): Promise<void> {
  let firstRefused: number | undefined
  await poll(context, `${deletion.what} to be deleted`, async () => {
    const refusal = await attempt(deletion)
    if (!refusal) return true
    firstRefused ??= context.clock.now()
    const waits = refusal.blockers.map((blockedBy) => blockedBy.graceMillis)
    const graceMillis = waits.length > 0 ? Math.min(...waits) : NO_VISIBLE_BLOCKER_MILLIS
    if (context.clock.now() - firstRefused >= graceMillis) throw inUse(refusal)
    return false
  })
}

async function attempt(deletion: DeleteRequest): Promise<DeleteRefusal | undefined> {
  const cascadeBlockers = (await deletion.cascadeBlockers?.()) ?? []
  if (cascadeBlockers.length > 0) {
    const names = objectsOf(cascadeBlockers).map(({ type, id }) => `${type} ${id}`)
    return { message: `Deleting ${deletion.what} would also affect ${names.join(', ')}.`, blockers: cascadeBlockers }
  }
  try {
    await deletion.request()
    return undefined
  } catch (error) {
    if (!hasStatus(error, ...(deletion.inUseStatuses ?? [409]))) throw error
    return { message: error.message, requestId: error.details.requestId, blockers: (await deletion.blockers?.()) ?? [] }
  }
}

/** The blocking objects, with those that will not go away first. */
function objectsOf(blockers: readonly DeleteBlocker[]): Blocker[] {
  const objects = blockers.toSorted((a, b) => a.graceMillis - b.graceMillis).flatMap((each) => each.objects)
  return [...new Map(objects.map((object) => [object.id, object])).values()].slice(0, MAX_BLOCKERS)
}

function inUse({ message, requestId, blockers }: DeleteRefusal): Failure {
  const hint =
    blockers.length > 0
      ? 'Delete or detach what blocks it; the stack leaves those objects alone.'
      : 'What uses it is not visible to this project. Ask whoever it is shared with, or an administrator.'
  return new Failure('InUse', message, { requestId, hint, blockedBy: objectsOf(blockers) })
}

export function isOwn(context: HookContext, blockers: readonly Blocker[]): boolean {
  return blockers.some(({ id }) => context.peer(id) !== undefined)
}

/** Blockers for those of these objects that are not part of this stack. */
export function foreignBlockers(context: HookContext, blockers: readonly Blocker[]): DeleteBlocker[] {
  return blockers.filter((blocker) => !isOwn(context, [blocker])).map((blocker) => blockedBy(context, blocker))
}

export function blockedBy(context: HookContext, ...objects: readonly Blocker[]): DeleteBlocker {
  return { objects, graceMillis: isOwn(context, objects) ? OWN_DELETE_MILLIS : 0 }
}

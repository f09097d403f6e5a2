import { type Blocker, Failure } from '../../engine/model/failure.ts'
import { poll } from '../../engine/resource/poll.ts'
import { hasStatus } from '../cloud/cloud-failure.ts'
import { type HookContext, plainTerms } from '../common/hook-context.ts'
import { objectsNamedIn } from './named-objects.ts'

/** The stack may be deleting one of its own objects at the same moment, with no dependency to order the two. */
export const OWN_DELETE_MILLIS = 10_000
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
  readonly hint: string
}

const HINTS = {
  found: 'Delete or detach what blocks it; the stack leaves those objects alone.',
  named: 'Delete or detach what the message names. If this project cannot see that, ask whoever it is shared with.',
  unnamed: 'Delete or detach what the message says still uses it.',
  hidden: 'Nothing that this project can see was found to use it. Ask whoever it is shared with, or an administrator.',
}

/**
 * Deletes the object. It waits for blockers that may be going away, never deletes one, and otherwise throws an `InUse`
 * failure.
 */
export async function deleteWhenUnused(context: HookContext, deletion: DeleteRequest): Promise<void> {
  let firstRefused: number | undefined
  await poll(context, `${deletion.what} to be deleted`, async () => {
    const refusal = await attempt(context, deletion)
    if (!refusal) return true
    firstRefused ??= context.clock.now()
    const waits = refusal.blockers.map((blockedBy) => blockedBy.graceMillis)
    const graceMillis = waits.length > 0 ? Math.min(...waits) : NO_VISIBLE_BLOCKER_MILLIS
    if (context.clock.now() - firstRefused >= graceMillis) throw inUse(refusal)
    return false
  })
}

async function attempt(context: HookContext, deletion: DeleteRequest): Promise<DeleteRefusal | undefined> {
  const cascadeBlockers = (await deletion.cascadeBlockers?.()) ?? []
  if (cascadeBlockers.length > 0) {
    const names = objectsOf(cascadeBlockers).map(({ type, id }) => `${type} ${id}`)
    const message = `Deleting ${deletion.what} would also affect ${names.join(', ')}.`
    return { message, blockers: cascadeBlockers, hint: HINTS.found }
  }
  try {
    await deletion.request()
    return undefined
  } catch (error) {
    if (!hasStatus(error, ...(deletion.inUseStatuses ?? [409]))) throw error
    const { message, details } = error
    return { message, requestId: details.requestId, ...(await explain(context, deletion, message)) }
  }
}

async function explain(
  context: HookContext,
  deletion: DeleteRequest,
  message: string,
): Promise<Pick<DeleteRefusal, 'blockers' | 'hint'>> {
  const found = await deletion.blockers?.().catch(ignoreUnlistable)
  if (found?.length) return { blockers: found, hint: HINTS.found }
  // A message also names the object itself, and what it belongs to.
  const known = JSON.stringify([deletion.what, context.id, plainTerms(context.terms)])
  const named = objectsNamedIn(message)
    .filter(({ id }) => !known.includes(id))
    .map((object) => ({
      objects: [object],
      graceMillis: isOwn(context, [object]) ? OWN_DELETE_MILLIS : NO_VISIBLE_BLOCKER_MILLIS,
    }))
  if (named.length > 0) return { blockers: named, hint: HINTS.named }
  return { blockers: [], hint: found ? HINTS.hidden : HINTS.unnamed }
}

/** A list that policy forbids, or that the cloud does not have, must not hide why the delete was refused. */
export function ignoreUnlistable(error: unknown): [] {
  if (!hasStatus(error, 400, 403, 404)) throw error
  return []
}

/** The blocking objects, with those that will not go away first. */
function objectsOf(blockers: readonly DeleteBlocker[]): Blocker[] {
  const objects = blockers.toSorted((a, b) => a.graceMillis - b.graceMillis).flatMap((each) => each.objects)
  return [...new Map(objects.map((object) => [object.id, object])).values()].slice(0, MAX_BLOCKERS)
}

function inUse({ message, requestId, blockers, hint }: DeleteRefusal): Failure {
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

import type { OperationContext } from '../context/operation-context.ts'
import { checkTakeovers } from '../context/other-owners.ts'
import type { Outputs } from '../format/documents.ts'
import { walkOptionsOf } from '../graph/walk-options.ts'
import type { StackRecord } from '../machine/stack-record.ts'
import { deleteLateCreates, deleteLostRequests } from '../steps/lost-requests.ts'
import { mark, needsMarking } from '../steps/marking.ts'
import type { Validated } from '../validate/validate.ts'
import { ApplyVisitor } from './apply-visitor.ts'
import { deleteAll } from './delete-all.ts'
import { readOutputs } from './outputs.ts'

/** Deletes every resource. Gives the outputs, which are none, or undefined if it did not get to the end. */
export async function convergeToEmpty(context: OperationContext): Promise<Outputs | undefined> {
  const { state } = context
  const total = Math.max(state.current().length, state.record.progress.total)
  context.progress.read = (): StackRecord['progress'] => ({ done: total - state.current().length, total })
  // What a late request made may be in the way.
  await deleteLostRequests(context)
  if (!(await deleteAll(context, state.all())) || context.failures.first) return undefined
  return { values: new Map(), errors: new Map() }
}

/**
 * The one algorithm: makes all that the revision wants, and only then deletes all else. Gives the outputs, or undefined
 * if it did not get to the end.
 */
export async function converge(
  context: OperationContext,
  target: Pick<Validated, 'stack' | 'resources'>,
): Promise<Outputs | undefined> {
  const { state, operation } = context
  const visitor = new ApplyVisitor(context, { ...walkOptionsOf(context, operation), planning: false })
  const { walk } = visitor
  context.progress.read = (): StackRecord['progress'] => ({
    done: walk.done.size + walk.skipped.size,
    total: Math.max(walk.size, target.resources),
  })
  // Another stack may have passed the same check in the same moment. Now each can see what the other is about to adopt.
  const adopting = (operation.takeovers ?? []).filter(({ id }) => state.withId(id).length === 0)
  await context.activity.retry('', context.cancellation.draining, () => checkTakeovers(context, adopting, false))
  // A duplicate that landed late may hold something that this revision needs.
  await deleteAllLateCreates(context)
  const root = walk.root(target.stack)
  if (!(await walk.visit(root))) return undefined
  await markMoved(context)
  if (!(await deleteAll(context, visitor.leftovers()))) return undefined
  await deleteAllLateCreates(context)
  return readOutputs(context, root)
}

/** A marker that cannot be written now fails nothing: the old one stays valid, and the stack tries again when it is idle. */
async function markMoved(context: OperationContext): Promise<void> {
  const moved = context.state.all().filter((each) => each.earlierMarkers && needsMarking(context, each))
  if (moved.length === 0) return
  await context.state.flush()
  await Promise.allSettled(moved.map((instance) => mark(context, instance)))
}

async function deleteAllLateCreates(context: OperationContext): Promise<void> {
  const { cancellation } = context
  const uncertain = context.state.all().filter(({ lateCreate }) => lateCreate)
  await Promise.all(
    uncertain.map((instance) =>
      context.activity.retry(instance.path, cancellation.draining, () => deleteLateCreates(context, instance)),
    ),
  )
  await deleteLostRequests(context)
}

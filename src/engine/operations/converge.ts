import type { StackDefinition } from '../../hot/core/definition.ts'
import type { OperationContext } from '../context/operation-context.ts'
import { checkTakeovers } from '../context/other-owners.ts'
import type { Mode } from '../graph/decide.ts'
import type { WalkOptions } from '../graph/evaluate-resource.ts'
import { FoundObjects } from '../graph/found-objects.ts'
import { claims, type Operation, type StackRecord } from '../machine/stack-record.ts'
import type { Outputs } from '../state/state.ts'
import { deleteLateCreates, sweepLostRequests } from '../steps/lost-requests.ts'
import { ApplyVisitor } from './apply-visitor.ts'
import { deleteAll } from './delete-all.ts'
import { readOutputs } from './outputs.ts'

export interface Target {
  readonly stack: StackDefinition
  /** How many resources it is expected to have. */
  readonly resources: number
}

type Heading = Pick<Operation, 'kind' | 'revision' | 'adopt' | 'heritage' | 'marks' | 'drift'>

export function walkOptionsOf(
  { state: { record }, digest }: { readonly state: { readonly record: StackRecord }; readonly digest: string },
  { kind, revision, adopt, heritage, marks = [], drift }: Heading,
): Omit<WalkOptions, 'planning'> {
  const back: Mode = revision === record.applied && kind === 'rollback' ? 'undo' : 'rewind'
  const modes: Partial<Record<Operation['kind'], Mode>> = {
    create: 'forward',
    update: 'forward',
    mend: 'steady',
    scale: 'repair',
    repair: 'repair',
    // Going back would release adopted objects, which a delete does not.
    delete: 'forward',
  }
  return {
    mode: modes[kind] ?? back,
    adopt: new Map(adopt),
    heritage: new Map(heritage),
    marks,
    drift: drift && new Map(drift),
    recovery: claims(record, kind) ? new FoundObjects(digest, record.found?.objects ?? []) : undefined,
  }
}

/**
 * The one algorithm: makes all that the target wants, and only then removes all else. No target means nothing is wanted.
 * Gives the outputs, or undefined if it did not get to the end.
 */
export async function converge(context: OperationContext, target: Target | undefined): Promise<Outputs | undefined> {
  const { operation } = context
  const { state } = context
  if (!target) {
    const total = Math.max(state.current().length, state.record.progress.total)
    context.progress.read = (): StackRecord['progress'] => ({ done: total - state.current().length, total })
    // What a late request made may be in the way.
    await sweepLostRequests(context)
    if (!(await deleteAll(context, state.all())) || context.failures.first) return undefined
    return { values: new Map(), errors: new Map() }
  }
  const visitor = new ApplyVisitor(context, { ...walkOptionsOf(context, operation), planning: false })
  const { walk } = visitor
  context.progress.read = (): StackRecord['progress'] => ({
    done: walk.done.size,
    total: Math.max(walk.nodes.size, target.resources),
  })
  // Another stack may have passed the same check in the same moment. Now each can see what the other is about to adopt.
  const adopting = (operation.takeovers ?? []).filter(({ id }) => state.withId(id).length === 0)
  await context.activity.retry('', context.cancellation.draining, () => checkTakeovers(context, adopting, false))
  // A duplicate that landed late may hold something that this revision needs.
  await deleteAllLateCreates(context)
  const root = walk.root(target.stack)
  if (!(await walk.visit(root)) || !(await deleteAll(context, visitor.leftovers()))) return undefined
  await deleteAllLateCreates(context)
  return readOutputs(context, root)
}

async function deleteAllLateCreates(context: OperationContext): Promise<void> {
  const { cancellation } = context
  const uncertain = context.state.all().filter(({ doubt }) => doubt)
  await Promise.all(
    uncertain.map((instance) =>
      context.activity.retry(instance.path, cancellation.draining, () => deleteLateCreates(context, instance)),
    ),
  )
  await sweepLostRequests(context)
}

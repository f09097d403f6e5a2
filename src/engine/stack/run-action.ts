import type { StackDefinition } from '../../hot/core/definition.ts'
import type { Cancellation } from '../context/cancellation.ts'
import { holdsCloudObjects, login } from '../context/connect.ts'
import { createJobContext, type JobContext } from '../context/job-context.ts'
import { createOperationContext } from '../context/operation-context.ts'
import type { Action, JobBlock, PendingOperation } from '../machine/action.ts'
import { appliesInput, revisionOf, targetOf } from '../machine/operation.ts'
import { CANCELLED, DELETING } from '../machine/phase.ts'
import { operationOf } from '../machine/stack-record.ts'
import type { Connection, Policy } from '../model/desired-state.ts'
import { reportFailure } from '../model/failure-report.ts'
import { Failure } from '../model/failure.ts'
import { prepareMoves } from '../moves/prepare-moves.ts'
import { findDrift } from '../operations/drift.ts'
import { describeSnapshot } from '../operations/snapshots.ts'
import { authorise } from '../plan/approval.ts'
import { waitToSettle } from '../plan/settling.ts'
import { unmatchedIgnoreRules } from '../validate/check-ignore-rules.ts'
import { abandonStack, dropStack, forget, noteOtherOwners } from './abandonment.ts'
import { useEventSinks } from './event-sinks.ts'
import type { LiveStack } from './facts.ts'
import { preflight } from './preflight.ts'
import { rollsBack, runOperation } from './run-operation.ts'
import { failOperation, startOperation } from './transitions.ts'

/** A GitOps tool that reverts a split may prune the taker before it applies the giver. */
const REVERT_MILLIS = 10_000

/** Does what `next` has chosen. Gives the reason if it cannot be done now. */
export async function runAction(
  stack: LiveStack,
  action: Action,
  cancellation: Cancellation,
): Promise<JobBlock | void> {
  const { context, resync, desired } = stack
  const connected = (): Promise<JobContext> => connect(stack, cancellation)
  switch (action.kind) {
    case 'fence':
      await context.state.writer.fence()
      stack.inherited = false
      return undefined
    case 'finish-cancel':
      return failOperation(context, reportFailure(new Failure('Cancelled', CANCELLED)))
    case 'finish-moves':
      return stack.moves.finish().finally(() => resync.recheckMarkers())
    case 'start':
      return start(stack, await connected(), action)
    case 'start-delete':
      return startDelete(stack, createJobContext(context, undefined, cancellation), action.needsApproval)
    case 'run':
      return run(stack, cancellation)
    case 'abandon':
      return abandonStack(context, action.because)
    case 'forget':
      return connected()
        .then(forget)
        .catch((error: unknown) => {
          if (!action.force || cancellation.signal.aborted) throw error
          dropStack(context, 'Forgotten by force, with markers left on its objects')
        })
    case 'login':
      return void (await connected())
    case 'update-markers':
      return resync.updateMarkers(connected)
    case 'check-drift':
      return resync.checkDrift(desired, connected, cancellation.signal)
    case 'delete-late-creates':
      return resync.deleteLateCreates(connected)
  }
}

async function connect({ context, desired }: LiveStack, cancellation: Cancellation): Promise<JobContext> {
  const needless = desired.deleting && !holdsCloudObjects(context)
  const logIn = (): Promise<Connection | undefined> => login(context, desired.cloud, cancellation.signal)
  // A last search for what a late request made is no reason to hold a delete back.
  const searching = needless && context.state.record.lostRequests?.length
  const connection = needless ? (searching ? await logIn().catch(() => undefined) : undefined) : await logIn()
  const job = createJobContext(context, connection, cancellation)
  await noteOtherOwners(job)
  return job
}

/** An update that was asked to compare also puts back what differs in the cloud. */
async function withDrift(job: JobContext, operation: PendingOperation): Promise<PendingOperation> {
  const { spec } = operation
  if (!appliesInput(spec) || job.state.record.pending.update !== 'compare') return operation
  return { ...operation, spec: { ...spec, drift: (await findDrift(job)).correctable } }
}

async function start(
  { revisions, resync, desired }: LiveStack,
  job: JobContext,
  { operation: pending, policy }: Action & { kind: 'start' },
): Promise<JobBlock | void> {
  const { state } = job
  const operation = await withDrift(job, pending)
  const { spec } = operation
  const input = revisions.current
  const target = targetOf(spec)
  const definition = (): StackDefinition | undefined =>
    target?.kind === 'revision' ? revisions.compile(target.revision).stack : undefined
  const moves = await prepareMoves(job, spec, desired.policy, definition)
  if (moves.block) return moves.block
  const { context } = moves
  const compiled = target && revisions.compileTarget(target)
  const validated = compiled === 'empty' ? undefined : compiled
  const lostState = validated && appliesInput(spec) ? await preflight(context, spec, validated) : undefined
  if (lostState) return lostState
  const { block, ...grant } = compiled ? await authorise(context, spec, compiled, policy) : {}
  if (block) return block
  const unsettled = validated && appliesInput(spec) && (await waitToSettle(context, spec, validated, desired.settlesAt))
  if (unsettled) return unsettled
  context.signals.signal.throwIfAborted()
  // The store writes the record last, so the revision can share a write with the operation that names it.
  if (input && input.revision === revisionOf(spec)) state.addRevision(input.revision, input.text)
  if (spec.kind === 'snapshot')
    state.dispatch({ kind: 'snapshot-begun', snapshot: describeSnapshot(job, spec.snapshot) })
  if (validated?.typeTree && appliesInput(spec)) {
    for (const message of unmatchedIgnoreRules(validated.typeTree, context.ignoredChanges.rules))
      state.addEvent('', 'ENTRY_UNUSED', message, true)
  }
  if (target) resync.forget(spec.kind)
  if (validated) useEventSinks(state, validated.eventSinks)
  moves.begin()
  return startOperation(job, operation, grant, validated?.stack.description)
}

async function startDelete(stack: LiveStack, context: JobContext, needsApproval: boolean): Promise<JobBlock | void> {
  const { policy, deletion } = stack.desired
  const spec = { kind: 'delete' } as const
  const moves = await prepareMoves(context, spec, { moved: [] }, () => undefined)
  if (moves.block) return moves.block
  const now = context.clock.now()
  const left = (stack.deletingSince ??= now) + REVERT_MILLIS - now
  if (moves.dropsTaken && deletion?.trackedBy !== undefined && left > 0) {
    const message = 'The stack has resources from another one, so it waits briefly for the rest of the commit'
    return { readiness: { kind: 'working', reason: 'Progressing', message }, retry: [left, left] }
  }
  const { block } = needsApproval ? await authorise(moves.context, spec, 'empty', policy) : {}
  if (block) return block
  moves.begin()
  return startOperation(context, { spec, reason: DELETING }, {})
}

async function run(stack: LiveStack, cancellation: Cancellation): Promise<JobBlock | void> {
  const { state } = stack.context
  const job = await connect(stack, cancellation).catch((error: unknown) => {
    if (!state.record.pending.force || cancellation.signal.aborted) throw error
  })
  if (!job) return dropStack(stack.context, 'Deleted by force, without reaching the cloud')
  const operation = operationOf(state.record)
  if (!operation) return undefined
  const policy = (): Policy => stack.desired.policy
  const willRollBack = (): boolean => rollsBack(operation, policy()) && state.record.pointOfNoReturn === undefined
  stack.operation = createOperationContext(job, operation, cancellation, willRollBack)
  return runOperation(stack.operation, stack.revisions, policy).finally(() => (stack.operation = undefined))
}

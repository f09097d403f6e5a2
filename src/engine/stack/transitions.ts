import { lookupDigest } from '../context/lookups.ts'
import type { StackContext } from '../context/stack-context.ts'
import type { Outputs } from '../format/documents.ts'
import { describeFound, describeLostValues } from '../graph/found-objects.ts'
import type { PendingOperation } from '../machine/action.ts'
import { apply } from '../machine/apply.ts'
import { appliesInput, type Grant, type OperationSpec } from '../machine/operation.ts'
import { CANCELLED } from '../machine/phase.ts'
import type { RecordEvent } from '../machine/record-event.ts'
import { adoptionKey, isClaiming, operationOf } from '../machine/stack-record.ts'
import type { FailureReport } from '../model/stack-status.ts'
import { deferredDrift, mergeDrift } from '../operations/drift.ts'
import type { State } from '../state/state.ts'
import { adoptEntryKey } from '../steps/adopt.ts'
import type { Validated } from '../validate/validate.ts'
import { parameterDigest } from './revisions.ts'

type Stack = Pick<StackContext, 'state' | 'clock'>

/** Dispatches an event that may change the stack's status, and announces the new one. */
export function transition(state: State, event: RecordEvent): void {
  const before = state.record
  state.dispatch(event)
  const { status = '', reason = '' } = state.record
  if (status !== before.status || reason !== before.reason) state.addEvent('', status, reason, true)
}

/** A mark that outlived a cancel or a rollback would have an unrelated revision replace the resource. */
export function withdrawMarks(state: State): void {
  const keys = state.record.unhealthy
  const paths = new Set(keys.flatMap((key) => state.byKey(key)?.path ?? []))
  for (const path of paths) state.addEvent(path, 'CHECK_COMPLETE', 'no longer marked unhealthy', true)
  state.dispatch({ kind: 'marked-healthy', keys })
}

/** `description` is that of the template, for an operation that goes to the user's input. */
export function startOperation(
  { state, clock }: Stack,
  { spec, reason, inputKey }: PendingOperation,
  grant: Grant,
  description?: string,
): void {
  if (inputKey !== undefined) state.dispatch({ kind: 'input-accepted', key: inputKey, description })
  if (spec.kind === 'rollback') withdrawMarks(state)
  transition(state, { kind: 'operation-started', spec, grant, reason, time: clock.now() })
}

/** The cloud now matches the operation's target. Call only once the instances are durable. */
export function recordApplied(
  { state }: Stack,
  spec: OperationSpec,
  target: Validated | 'empty',
  outputs: Outputs,
): void {
  if (isClaiming(state.record, spec)) noteClaim(state)
  const { adopted, unhealthy, drift } = state.record
  const revision = target === 'empty' ? undefined : target
  const input = appliesInput(spec) ? spec : undefined
  const used = [
    ...(input?.adopt ?? []).map(([path, id]) => adoptionKey(path, id)),
    ...(input?.adoptData ?? []).map((entry) => adoptEntryKey(state, entry)),
  ]
  const deferred = deferredDrift(state)
  state.dispatch({
    kind: 'target-reached',
    resources: state.current().length,
    description: revision?.stack.description,
    immutable:
      revision?.stack.immutableParameters.map((name) => [name, parameterDigest(state, revision.stack, name)]) ?? [],
    verified: [...new Set(revision?.lookups.map((lookup) => lookupDigest(state, lookup)))],
    adopted: used.length > 0 ? [...adopted, ...used] : adopted,
    unhealthy: unhealthy.filter((key) => state.byKey(key)),
    drift: deferred.length > 0 ? mergeDrift(drift ?? [], deferred) : drift,
  })
  state.setOutputs(outputs)
}

function noteClaim(state: State): void {
  const { objects = [], lostValues = [] } = state.record.found ?? {}
  const others = objects.filter(({ id }) => state.withId(id).length === 0)
  if (lostValues.length > 0) state.dispatch({ kind: 'note-added', note: describeLostValues(lostValues) })
  if (others.length === 0) return
  state.dispatch({
    kind: 'note-added',
    note: `the template has no place for ${describeFound(others)}, which stay as they are`,
  })
}

/** Ends the running operation, which failed or was cancelled, and the work of its resources. */
export function failOperation({ state, clock }: Stack, failure: FailureReport): void {
  const { kind, cancelled } = operationOf(state.record) ?? {}
  const stoppedBy =
    failure.category === 'Timeout' || !failure.path ? failure.message : `stopped, because ${failure.path} failed`
  for (const instance of state.all()) {
    if (instance.status === 'IN_PROGRESS') {
      state.touch(Object.assign(instance, { status: 'FAILED', reason: cancelled ? CANCELLED : stoppedBy }))
    }
    if (kind === 'scale' && !cancelled && instance.rescale) state.touch(Object.assign(instance, { rescale: undefined }))
  }
  const event = { kind: 'operation-failed', failure, time: clock.now() } as const
  const { queue } = apply(state.record, event).pending
  for (const { snapshot } of state.record.pending.queue.filter((request) => !queue.includes(request))) {
    state.addEvent(
      '',
      'SNAPSHOT_FAILED',
      `snapshot "${snapshot}" was not taken, because the operation before it failed`,
      true,
    )
  }
  transition(state, event)
}

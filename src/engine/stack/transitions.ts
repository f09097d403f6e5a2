import type { StackDefinition } from '../../hot/core/definition.ts'
import { reveal } from '../../hot/value/value.ts'
import { lookupDigest } from '../context/lookups.ts'
import type { StackContext } from '../context/stack-context.ts'
import { describeFound, describeLostValues } from '../graph/found-objects.ts'
import { summarise } from '../model/failure-report.ts'
import type { FailureReport } from '../model/stack-status.ts'
import { encode } from '../model/term-codec.ts'
import { deferredDrift, mergeDrift } from '../operations/drift.ts'
import type { Progress } from '../machine/instance.ts'
import { actionOf, claims, converges, type Hold, type Operation } from '../machine/stack-record.ts'
import type { Outputs, State } from '../state/state.ts'
import { adoptEntryKey, adoptionKey } from '../steps/adopt.ts'
import type { Compiled } from './revisions.ts'

type Shop = Pick<StackContext, 'state' | 'clock'>

const NOTES_SHOWN = 10

export function setStatus(state: State, { kind }: Pick<Operation, 'kind'>, progress: Progress, reason: string): void {
  const status = `${actionOf(kind)}_${progress}`
  if (state.record.status !== status || state.record.reason !== reason) state.addEvent('', status, reason, true)
  Object.assign(state.record, { status, reason })
  state.touchRecord()
}

/** A mark that outlived a cancel or a rollback would have an unrelated revision replace the resource. */
export function withdrawMarks(state: State): void {
  const { record } = state
  const paths = new Set(record.marks.flatMap((key) => state.byKey(key)?.path ?? []))
  for (const path of paths) state.addEvent(path, 'CHECK_COMPLETE', 'no longer marked unhealthy', true)
  record.marks = []
  record.pending.mend = undefined
}

export type OperationSpec = Omit<Operation, 'waiting' | 'cleared' | 'notes'>

/** Makes an operation the current one, in place of any other. */
export function open({ state }: Shop, opening: OperationSpec, reason: string): void {
  const { record } = state
  const { kind } = opening
  record.serial++
  if (record.operation?.tookBack) record.takenBack = true
  record.operation = { ...opening, waiting: [], cleared: [], notes: [] }
  record.setback = undefined
  if (kind === 'scale' && record.unscaled && !record.rollbackTo) record.hold = undefined
  if (converges(kind)) Object.assign(record, { clean: false, unscaled: undefined })
  if (converges(kind) && kind !== 'scale' && kind !== 'repair') record.plan = undefined
  if (kind === 'create' || kind === 'update' || kind === 'restore' || kind === 'delete') {
    Object.assign(record, { hold: undefined, rollbackTo: undefined })
  }
  if (kind === 'rollback') withdrawMarks(state)
  if (kind === 'rollback') record.rollbackTo = { revision: opening.revision }
  else if (!record.hold) record.failure = undefined
  setStatus(state, opening, 'IN_PROGRESS', reason)
}

export function parameterDigest(state: State, stack: StackDefinition, name: string): string {
  return state.digest(JSON.stringify(encode(reveal(stack.parameters.get(name) ?? null))))
}

/** The cloud now matches the operation's revision. Call only once the instances are durable. */
export function arrive({ state }: Shop, operation: Operation, target: Compiled | undefined, outputs: Outputs): void {
  const { record } = state
  const stack = target?.stack
  if (operation.revision !== record.applied)
    record.previous = operation.kind === 'rollback' ? undefined : record.applied
  const total = state.current().length
  const adopted = (operation.adopt ?? []).map(([path, id]) => adoptionKey(path, id))
  Object.assign(record, {
    applied: operation.revision,
    clean: true,
    pointOfNoReturn: undefined,
    completedSerial: record.serial,
    progress: { done: total, total },
    immutable: stack?.immutableParameters.map((name) => [name, parameterDigest(state, stack, name)]) ?? [],
    verified: [...new Set(target?.lookups.map((lookup) => lookupDigest(state, lookup)))],
    adopted: [...record.adopted, ...adopted, ...(operation.heritage ?? []).map((entry) => adoptEntryKey(state, entry))],
    marks: record.marks.filter((key) => state.byKey(key)),
    power: record.power === 'Running' ? 'Running' : 'Mixed',
    powerAttempted: undefined,
  })
  const unattended = operation.kind === 'scale' || operation.kind === 'repair' || operation.automatic
  if (!unattended || operation.tookBack) record.takenBack = operation.tookBack
  if (!unattended) record.reread = undefined
  if (claims(record, operation.kind)) concludeClaim(state, operation)
  const deferred = deferredDrift(state)
  if (deferred.length > 0) record.drift = mergeDrift(record.drift ?? [], deferred)
  state.setOutputs(outputs)
}

function concludeClaim(state: State, { notes }: Operation): void {
  const { objects = [], lostValues = [] } = state.record.found ?? {}
  const others = objects.filter(({ id }) => state.withId(id).length === 0)
  if (lostValues.length > 0) notes.push(describeLostValues(lostValues))
  if (others.length > 0) notes.push(`the template has no place for ${describeFound(others)}, which stay as they are`)
  Object.assign(state.record, { found: undefined, recovery: undefined, takenBack: true })
}

const DONE: Readonly<Record<Operation['kind'], string>> = {
  create: 'All resources are created',
  update: 'All resources are up to date',
  mend: 'The unhealthy resources are replaced',
  repair: 'Drift is corrected',
  scale: 'Scaling is complete',
  rollback: 'Rolled back',
  restore: 'The snapshot is restored',
  delete: 'All resources are deleted',
  suspend: 'The stack is suspended',
  resume: 'The stack is resumed',
  snapshot: 'The snapshot is taken',
  'delete-snapshot': 'The snapshot is deleted',
}

/** `desired` is the revision of the user's input, where that is known. */
export function succeed({ state, clock }: Shop, operation: Operation, desired: string | undefined): void {
  const { record } = state
  const { kind, notes, automatic = false } = operation
  const cause = kind === 'rollback' && record.failure ? ` after: ${summarise(record.failure)}` : ''
  const more = notes.length > NOTES_SHOWN ? [`and ${notes.length - NOTES_SHOWN} more`] : []
  const message = [DONE[kind] + cause, ...notes.slice(0, NOTES_SHOWN), ...more].join('; ')
  if (kind === 'rollback' || (kind === 'restore' && operation.revision !== desired)) {
    record.hold = {
      reason: 'RolledBack',
      message,
      since: clock.now(),
      retryable: automatic && record.hold?.retryable !== false,
    }
  }
  if (!record.hold) record.failure = undefined
  if (kind === 'suspend' || kind === 'resume') record.power = kind === 'suspend' ? 'Suspended' : 'Running'
  if (kind === 'delete') record.released = true
  record.operation = undefined
  setStatus(state, operation, 'COMPLETE', message)
}

function dropQueuedSnapshots(state: State): void {
  const { pending } = state.record
  const dropped = pending.queue.filter(({ kind }) => kind === 'snapshot')
  pending.queue = pending.queue.filter((entry) => !dropped.includes(entry))
  for (const { snapshot } of dropped) {
    state.addEvent(
      '',
      'SNAPSHOT_FAILED',
      `snapshot "${snapshot}" was not taken, because the operation before it failed`,
      true,
    )
  }
}

/** Ends an operation that failed or was cancelled. What it left under way is picked up by the next one. */
export function stall({ state, clock }: Shop, operation: Operation, failure: FailureReport): void {
  const { record } = state
  const { kind } = operation
  const cancelled = operation.cancelled === true
  const message = cancelled ? 'Cancelled on request' : summarise(failure)
  for (const instance of state.all()) {
    if (instance.status !== 'IN_PROGRESS') continue
    const location = failure.category === 'Timeout' || cancelled || !failure.path
    const reason = location ? (cancelled ? message : failure.message) : `stopped, because ${failure.path} failed`
    Object.assign(instance, { status: 'FAILED', reason })
    state.touch(instance)
  }
  const requested = kind === 'rollback' ? !operation.automatic : operation.snapshot !== undefined
  // A failure on top of a cancel or a requested rollback must not become the way to undo it.
  const retryable = !cancelled && !requested && !(converges(kind) && record.hold?.retryable === false)
  const hold: Hold = { reason: cancelled ? 'Cancelled' : 'Failed', message, since: clock.now(), retryable }
  if (converges(kind)) record.hold = hold
  else record.setback = hold
  if (kind === 'scale' && !cancelled) {
    record.unscaled = true
    for (const group of state.all().filter(({ rescale }) => rescale))
      state.touch(Object.assign(group, { rescale: undefined }))
  }
  const snapshot = record.snapshots.find(({ name }) => name === operation.snapshot)
  if (snapshot && kind !== 'restore') snapshot.status = kind === 'snapshot' ? 'FAILED' : 'DELETE_FAILED'
  if (converges(kind)) dropQueuedSnapshots(state)
  record.failure ??= failure
  record.takenBack ||= operation.tookBack
  record.operation = undefined
  setStatus(state, operation, 'FAILED', message)
}

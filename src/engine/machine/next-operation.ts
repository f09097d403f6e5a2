import type { DesiredState } from '../model/desired-state.ts'
import type { JobBlock, PendingOperation } from './action.ts'
import type { StackFacts } from './facts.ts'
import { appliesInput, converges, type InputSpec, subjectOf } from './operation.ts'
import type { InputName } from './record-event.ts'
import { adoptionKey, isConverged, operationOf, type StackRecord, stallOf } from './stack-record.ts'

/** When `spec.retryInterval` next lets a failed stack try again. */
export function retryTime(record: StackRecord, { policy }: DesiredState): number | undefined {
  const stall = stallOf(record) ?? record.maintenanceStall
  const interval = policy.retryIntervalMillis
  return stall?.retryable && interval !== undefined && !operationOf(record) ? stall.since + interval : undefined
}

function isRetryDue(record: StackRecord, desired: DesiredState, now: number): boolean {
  return (retryTime(record, desired) ?? Infinity) <= now
}

/** Whether the input is to be applied: it is new, or something asks for it again. */
function wantsInput(record: StackRecord, desired: DesiredState, { input, now }: StackFacts): boolean {
  const { pending } = record
  if (!input) return false
  if (input.key !== record.attempted) return true
  if (pending.rollback) return false
  const due = stallOf(record) !== undefined && isRetryDue(record, desired, now)
  return pending.retry === true || due || (pending.replaceUnhealthy === true && resumesForUnhealthy(record))
}

/** Why the input cannot be applied. Input that nothing asks for is not validated. */
export function inputBlockOf(record: StackRecord, desired: DesiredState, facts: StackFacts): JobBlock | undefined {
  if (desired.notReady || !facts.input) return undefined
  return desired.policy.dryRun || wantsInput(record, desired, facts) ? facts.inputBlock() : undefined
}

/** Marking a resource unhealthy resumes an unfinished update, unless a person has stopped it or it is going back. */
export function resumesForUnhealthy(record: StackRecord): boolean {
  const operation = operationOf(record)
  if (operation) return appliesInput(operation)
  return !isConverged(record) && stallOf(record)?.reason === 'Failed' && !record.rollbackTo
}

/** The operations that would change the stack's resources, the most urgent first. Only new input replaces a running one. */
export function nextChanges(record: StackRecord, desired: DesiredState, facts: StackFacts): PendingOperation[] {
  const running = operationOf(record)
  const { dryRun } = desired.policy
  if (running && (dryRun || !converges(running) || running.kind === 'restore')) return []
  const input = desired.notReady || inputBlockOf(record, desired, facts) ? undefined : facts.input
  const wanted = input && wantsInput(record, desired, facts) ? toInput(record, desired, input, facts) : undefined
  // The second runs while the first waits for a person or for the cloud. There is room for only one plan.
  const planned = wanted !== undefined && (dryRun || record.plan?.subject === subjectOf(wanted.spec))
  const other = running ? undefined : ((planned ? undefined : requested(record)) ?? unattended(record, desired, facts))
  const changes = [wanted, other].filter((each) => each !== undefined)
  return changes.length === 0 && dryRun && input ? [toInput(record, desired, input, facts)] : changes
}

/** The create or update that goes to the user's input. */
export function toInput(
  record: StackRecord,
  { policy }: DesiredState,
  { revision, key }: InputName,
  facts: Pick<StackFacts, 'unusedAdoptData'>,
): PendingOperation & { readonly spec: InputSpec } {
  const kind = record.serial === 0 ? 'create' : 'update'
  const used = new Set(record.adopted)
  const adopt = [...policy.adopt].filter(([path, id]) => !used.has(adoptionKey(path, id)))
  return {
    spec: {
      kind,
      revision,
      adopt,
      adoptData: facts.unusedAdoptData(),
      unhealthy: record.unhealthy,
      ...(record.pending.update && { requested: true }),
    },
    reason: `${kind === 'create' ? 'Creating' : 'Updating to'} revision ${revision}`,
    inputKey: key,
  }
}

function requested(record: StackRecord): PendingOperation | undefined {
  const { pending, applied, unhealthy } = record
  if (pending.rollback) {
    const reason = pending.rollback.automatic ? 'Rolling back after a failure' : 'Rolling back on request'
    return { spec: { kind: 'rollback', ...pending.rollback }, reason }
  }
  const [first] = pending.queue
  const snapshot = record.snapshots.find(({ name }) => first?.kind === 'restore' && name === first.snapshot)
  if (snapshot) {
    const { name, revision } = snapshot
    return { spec: { kind: 'restore', revision, snapshot: name }, reason: `Restoring snapshot "${name}"` }
  }
  if (!pending.replaceUnhealthy || !isConverged(record) || applied === undefined) return undefined
  return {
    spec: { kind: 'replace-unhealthy', revision: applied, unhealthy },
    reason: 'Replacing what is marked unhealthy',
  }
}

function unattended(record: StackRecord, { policy }: DesiredState, facts: StackFacts): PendingOperation | undefined {
  const { applied: revision, convergence } = record
  if (policy.dryRun || revision === undefined || convergence === 'partial') return undefined
  // After a failed attempt to scale, the next signal may try again: the revision is still the applied one.
  if (facts.wantsScaling()) return { spec: { kind: 'scale', revision }, reason: 'Scaling on a signal' }
  if (policy.drift.mode !== 'Correct' || facts.correctable.length === 0 || !isConverged(record)) return undefined
  return { spec: { kind: 'correct-drift', revision, drift: facts.correctable }, reason: 'Correcting drift' }
}

/** The next operation that leaves the stack's resources and their properties as they are. */
export function nextMaintenance(record: StackRecord, desired: DesiredState, now: number): PendingOperation | undefined {
  const { power, powerAttempted, applied } = record
  const { powerState, dryRun } = desired.policy
  if (operationOf(record) || dryRun) return undefined
  const due = record.maintenanceStall !== undefined && isRetryDue(record, desired, now)
  if (power !== powerState && (powerAttempted !== powerState || due) && applied !== undefined) {
    return powerState === 'Running'
      ? { spec: { kind: 'resume' }, reason: 'Resuming' }
      : { spec: { kind: 'suspend' }, reason: 'Suspending' }
  }
  const [first] = record.pending.queue
  if (!first) return undefined
  const { kind, snapshot } = first
  switch (kind) {
    case 'snapshot':
      if (applied === undefined || !isConverged(record)) return undefined
      return { spec: { kind, snapshot }, reason: `Taking snapshot "${snapshot}"` }
    case 'delete-snapshot':
      return { spec: { kind, snapshot }, reason: `Deleting snapshot "${snapshot}"` }
    case 'restore':
      return undefined
  }
}

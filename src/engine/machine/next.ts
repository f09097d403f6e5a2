import type { DesiredState } from '../model/desired-state.ts'
import {
  type Action,
  type BlockedAction,
  isBackground,
  isSameAction,
  type JobBlock,
  type PendingOperation,
} from './action.ts'
import { decideDeletion, type DeletionDecision } from './deletion-policy.ts'
import type { StackFacts } from './facts.ts'
import { inputBlockOf, nextChanges, nextMaintenance } from './next-operation.ts'
import { subjectOf } from './operation.ts'
import { operationOf, type StackRecord } from './stack-record.ts'

/** What the stack has tried, and is doing now. */
export interface Attempts {
  readonly running: Action | undefined
  readonly blocked: readonly BlockedAction[]
}

export interface Next {
  /** What should be running. Undefined if there is nothing to do. */
  readonly action: Action | undefined
  /** Why something more urgent is not running. */
  readonly block: JobBlock | undefined
  /** All that is wanted, the most urgent first. */
  readonly wanted: readonly Action[]
}

type Wanted = Pick<Next, 'wanted'> & Partial<Pick<Next, 'block'>>

/** What a stack does next. It is pure, and is asked again whenever anything has changed. */
export function next(
  record: StackRecord,
  desired: DesiredState,
  facts: StackFacts,
  { running, blocked }: Attempts,
): Next {
  const { wanted, block: inputBlock } = wantedActions(record, desired, facts)
  const foreground = running && !isBackground(running) ? running : undefined
  let block = inputBlock
  for (const action of wanted) {
    const earlier = blocked.find((each) => isSameAction(each.action, action))
    if (!earlier) return { action, block, wanted }
    if (!isBackground(action)) block ??= earlier.block
    // Trying again is no reason to interrupt other work.
    if (earlier.until <= facts.now && (!foreground || isSameAction(foreground, action)))
      return { action, block, wanted }
    // A drift check still runs, so that a request for one is answered.
    if (!earlier.block.yields) return { action: wanted.find(({ kind }) => kind === 'check-drift'), block, wanted }
  }
  return { action: undefined, block, wanted }
}

function wantedActions(record: StackRecord, desired: DesiredState, facts: StackFacts): Wanted {
  switch (record.phase.kind) {
    case 'deleted':
    case 'abandoned':
      return { wanted: [] }
    case 'running':
    case 'stalled':
    case 'idle':
      if (facts.inherited) return { wanted: [{ kind: 'fence' }] }
      if (operationOf(record)?.cancelled) return { wanted: [{ kind: 'finish-cancel' }] }
      if (facts.hasUnfinishedMoves()) return { wanted: [{ kind: 'finish-moves' }] }
      return desired.deleting ? { wanted: whileDeleting(record, desired, facts) } : whileLive(record, desired, facts)
  }
}

function whileLive(record: StackRecord, desired: DesiredState, facts: StackFacts): Wanted {
  const { paused } = desired.policy
  // Without its credentials nothing can be done, and `notReady` says why.
  if (desired.notReady && !desired.cloud && record.cloud) return { wanted: [] }
  const changes = paused ? [] : nextChanges(record, desired, facts)
  const maintenance = paused ? undefined : nextMaintenance(record, desired, facts.now)
  // A snapshot is there to guard the change that comes after it, and a suspended server cannot be changed.
  const first = maintenance?.spec.kind === 'resume' || maintenance?.spec.kind === 'snapshot'
  const operations = first ? [maintenance, ...changes] : [...changes, maintenance].filter((each) => each !== undefined)
  const wanted = operations.map((operation) => start(record, desired, facts, operation))
  if (operationOf(record)) wanted.push(run(record, facts))
  if (record.serial > 0 && record.credentials !== desired.cloud?.credentials) {
    wanted.push({ kind: 'login', credentials: facts.credentials })
  }
  return { wanted: [...wanted, ...facts.backgroundActions()], block: inputBlockOf(record, desired, facts) }
}

function whileDeleting(record: StackRecord, desired: DesiredState, facts: StackFacts): Action[] {
  const { notReady, policy, deletion } = desired
  if (deletion?.abandonBecause !== undefined) return [{ kind: 'abandon', because: deletion.abandonBecause }]
  const force = record.pending.force === true
  const decision = deletionOf(record, desired, facts)
  const begun = operationOf(record)?.kind === 'delete'
  const needsCredentials = !desired.cloud && facts.holdsCloudObjects()
  const waitsForOthers = notReady?.reason === 'DependencyNotReady' || notReady?.reason === 'DependencyCycle'
  const usesCloud = deletion?.forget === true || decision.kind !== 'abandon'
  if (policy.paused || (notReady && !force && (waitsForOthers || (needsCredentials && usesCloud)))) {
    // A try that is under way goes on.
    return begun && record.status !== 'DELETE_FAILED' && !needsCredentials ? [run(record, facts)] : []
  }
  if (deletion?.forget) return [{ kind: 'forget', credentials: facts.credentials, force }]
  if (decision.kind === 'abandon') return [decision]
  if (begun) return [run(record, facts)]
  return [
    {
      kind: 'start-delete',
      needsApproval: decision.kind === 'await-approval',
      approved: record.plan?.approved === true,
    },
  ]
}

function deletionOf(record: StackRecord, { policy, deletion }: DesiredState, facts: StackFacts): DeletionDecision {
  return decideDeletion({
    ...policy,
    ...deletion,
    ...(record.pending.abandon && { deletionPolicy: 'Abandon' }),
    holdsData: operationOf(record)?.kind !== 'delete' && facts.holdsData(),
  })
}

function start(
  record: StackRecord,
  desired: DesiredState,
  { credentials }: StackFacts,
  operation: PendingOperation,
): Action {
  const { dryRun, requireApproval } = desired.policy
  const { serial, recovery, plan } = record
  const replaces = operationOf(record)?.kind
  const approved = plan?.approved === true
  return {
    kind: 'start',
    operation,
    credentials,
    policy: { dryRun, requireApproval },
    serial,
    replaces,
    approved,
    recovery,
  }
}

function run(record: StackRecord, { credentials }: StackFacts): Action {
  // A try at deleting that is under way may have looked before the cause of the retry was fixed.
  const retry = operationOf(record)?.kind === 'delete' ? record.answers.retry?.value : undefined
  return { kind: 'run', serial: record.serial, credentials, force: record.pending.force === true, retry }
}

/** The subjects of the changes that are waiting to begin, which are all that a plan can be for. */
export function pendingSubjects(record: StackRecord, desired: DesiredState, facts: StackFacts): string[] {
  if (!desired.deleting) return nextChanges(record, desired, facts).map(({ spec }) => subjectOf(spec))
  return deletionOf(record, desired, facts).kind === 'await-approval' ? [subjectOf({ kind: 'delete' })] : []
}

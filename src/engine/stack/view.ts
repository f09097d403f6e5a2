import type { StackContext } from '../context/stack-context.ts'
import { hasEnded, operationOf, type StackRecord } from '../machine/stack-record.ts'
import { type RequestName, REQUESTS } from '../model/desired-state.ts'
import type { Answer, StackView } from '../model/stack-status.ts'
import { resourceRows } from '../state/resource-status.ts'
import type { LiveStack } from './facts.ts'
import { readinessOf } from './readiness.ts'
import type { Scheduler } from './scheduler.ts'

/** What is shown only once it has been stored. */
export interface Durable {
  readonly exists: boolean
  readonly released: boolean
  readonly abandoned: boolean
  /** The stored state still names the HeatStack that had it before. */
  readonly takingBack?: boolean
  readonly answers: ReadonlyMap<RequestName, Answer>
  readonly handledSignals: readonly string[]
}

/** What will be durable once this record has been written. `handledSignals` are the ids of the signals that it has acted on. */
export function durableOf(record: StackRecord, handledSignals: readonly string[]): Durable {
  const { answers, phase } = record
  return {
    exists: true,
    handledSignals,
    released: hasEnded(record),
    abandoned: phase.kind === 'abandoned',
    answers: new Map(REQUESTS.flatMap((name) => (answers[name] ? [[name, answers[name]]] : []))),
  }
}

/** `live` and `scheduler` are undefined until the stack has been given a desired state. Secrets are not masked yet. */
export function viewOf(
  { state, clock }: StackContext,
  durable: Durable,
  live: LiveStack | undefined,
  scheduler: Pick<Scheduler, 'block' | 'busy'> | undefined,
): StackView {
  const { record } = state
  const context = live?.operation
  const now = clock.now()
  const desired = durable.takingBack ? undefined : live?.desired
  const { readiness, failure } = readinessOf({
    state,
    desired,
    block: scheduler?.block,
    busy: scheduler?.busy === true,
    context,
    now,
  })
  // A stack that is given no input, and no reason for that, is to stay as it is.
  const kept = desired && !desired.input && !desired.notReady && !desired.deleting ? record.applied : undefined
  return {
    generation: live?.desired.generation,
    readiness,
    failure,
    stackId: durable.exists ? record.stackId : undefined,
    cloud: record.cloud,
    revision: { desired: live?.revisions.current?.revision ?? kept, applied: record.applied },
    stackStatus: record.status,
    stackStatusReason: record.reason,
    progress: context?.progress.read() ?? record.progress,
    outputs: state.outputs?.values,
    outputErrors: state.outputs?.errors ?? new Map(),
    resources: resourceRows(state, context?.activity.waits, now),
    events: [...state.events.recent],
    plan: record.plan && { id: record.plan.id, changes: record.plan.changes },
    drift: record.drift,
    requests: durable.answers,
    hooks: operationOf(record)?.waiting ?? [],
    snapshots: record.snapshots.map(({ name, time, status }) => ({ name, time, status })),
    handledSignals: durable.handledSignals,
    released: durable.released,
    abandoned: durable.abandoned,
  }
}

import type { Desire, Obstacle } from '../model/desired-state.ts'
import type { Effort } from '../context/operation-context.ts'
import { reportFailure } from '../model/failure-report.ts'
import { Failure } from '../model/failure.ts'
import type { Block } from './job.ts'
import { retryTime } from './next-operation.ts'
import type { State } from '../state/state.ts'
import type { FailureReport, Situation } from '../model/stack-status.ts'

/** A wait shows in status once it has lasted this long. */
export const LONG_WAIT = 10_000

export interface Standing {
  readonly situation: Situation
  readonly failure?: FailureReport
}

export interface Present<C> {
  readonly state: State
  readonly desire: Desire<C> | undefined
  /** Why the most urgent job is not running. */
  readonly block: Block | undefined
  readonly busy: boolean
  readonly effort: Effort<C> | undefined
  readonly now: number
}

/** The one place that decides which row of the table of conditions a stack is in. */
export function standingOf<C>(present: Present<C>): Standing {
  const { state, desire, block, busy } = present
  const { head } = state
  const { failure } = head
  const working = (message: string): Standing => ({
    situation: { kind: 'working', reason: 'Progressing', message },
    failure,
  })
  const { trouble } = state.journal
  if (trouble !== undefined) return retrying(`The stack's state cannot be written: ${trouble}`, failure)
  if (!desire || head.released) return working(head.reason ?? 'Starting')
  const obstacle = desire.obstacle && obstructed(desire.obstacle)
  if (obstacle?.situation.kind === 'holding') return obstacle
  if (block && !(busy && desire.obstacle)) return { situation: block.situation, failure: block.failure ?? failure }
  if (busy) return { situation: progressing(present), failure }
  if (desire.policy.paused) {
    return {
      situation: { kind: 'needs-person', reason: 'Paused', message: 'spec.paused is set, so nothing starts' },
      failure,
    }
  }
  if (obstacle) return { situation: obstacle.situation, failure: obstacle.failure ?? failure }
  const stalled = head.setback ?? head.hold
  if (!stalled) return { situation: { kind: 'done', reason: 'Succeeded', message: head.reason ?? '' } }
  const again = retryTime(head, desire)
  if (again === undefined)
    return { situation: { kind: 'holding', reason: stalled.reason, message: stalled.message }, failure }
  return retrying(`${stalled.message} (next try at ${new Date(again).toISOString()})`, failure)
}

function retrying(message: string, failure: FailureReport | undefined): Standing {
  return { situation: { kind: 'working', reason: 'ProgressingWithRetry', message }, failure }
}

function obstructed({ reason, message, category }: Obstacle): Standing {
  const kind = reason === 'Invalid' ? (category ?? 'Template') : category
  const failure = kind && reportFailure(new Failure(kind, message))
  if (reason === 'Invalid' || reason === 'DependencyCycle')
    return { situation: { kind: 'holding', reason, message }, failure }
  return { situation: { kind: 'working', reason, message }, failure }
}

function progressing<C>({ state: { head }, effort, now }: Present<C>): Situation {
  const { operation } = head
  if (operation?.waiting.length && !operation.cancelled && !effort?.failure) {
    const hooks = operation.waiting.slice(0, 5).map(({ path, hook }) => `${hook} of ${path}`)
    return {
      kind: 'needs-person',
      reason: 'AwaitingHook',
      message: `Set heatstack.dev/clear-hook to pass ${hooks.join(', ')}`,
    }
  }
  const message = (operation ? head.reason : undefined) ?? 'Checking the input'
  if (!effort) return { kind: 'working', reason: 'Progressing', message }
  const { run } = effort
  for (const [path, trouble] of run.troubles) {
    return { kind: 'working', reason: 'ProgressingWithRetry', message: `${path}: ${trouble.message}` }
  }
  const [longest] = [...run.waits]
    .filter(([, { since }]) => now - since >= LONG_WAIT)
    .toSorted(([, a], [, b]) => a.since - b.since)
  const wait = longest ? `; ${longest[0]} is waiting for ${longest[1].what}` : ''
  return { kind: 'working', reason: 'Progressing', message: message + wait }
}

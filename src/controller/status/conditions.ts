import type { DriftRow, Readiness } from '../../engine/model/stack-status.ts'
import type { Condition, Status } from '../../api/status.ts'
import { clip, timestamp } from '../../api/clip.ts'

const MESSAGE_LENGTH = 4096
/** A long cause is cut at different lengths in different fields. */
const CAUSE_PREFIX = 200

export interface ConditionInput {
  readonly generation: number
  readonly readiness: Readiness
  /** Undefined until the first comparison. */
  readonly drift: readonly Pick<DriftRow, 'path'>[] | undefined
  readonly failure?: Status['failure']
}

type BareCondition = Pick<Condition, 'type' | 'status' | 'reason' | 'message'>

function drifted(drift: NonNullable<ConditionInput['drift']>): BareCondition {
  if (drift.length === 0) {
    return { type: 'Drifted', status: 'False', reason: 'InSync', message: 'The cloud matches the template.' }
  }
  const paths = drift.slice(0, 5).map(({ path }) => path)
  const more = drift.length > paths.length ? ` and ${drift.length - paths.length} more` : ''
  const message = `The cloud differs from the template: ${paths.join(', ')}${more}.`
  return { type: 'Drifted', status: 'True', reason: 'DriftDetected', message }
}

/**
 * `kubectl describe` prints fields in alphabetical order, so `failure` comes after 50 events and only the conditions are
 * on the first screen. A failure outlives its operation, so it is added only to a message that is about it.
 */
function withSourceAndHint(message: string, failure: Status['failure']): string {
  if (!failure || !message.includes(failure.message.slice(0, CAUSE_PREFIX))) return message
  const { source, hint } = failure
  const line = source && `${source.file}:${source.line}`
  const parts = [line && !message.includes(line) && `Template: ${line}.`, hint && `Hint: ${hint}`].filter(Boolean)
  if (parts.length === 0) return message
  const cause = clip(message, MESSAGE_LENGTH - parts.join(' ').length - 2)
  return [/[.?!]$/.test(cause) ? cause : `${cause}.`, ...parts].join(' ')
}

/** By the rules of kstatus: Ready is always there, and Reconciling and Stalled only while they are true. */
export function conditions(
  { generation, readiness, drift, failure }: ConditionInput,
  previous: readonly Condition[],
  now: number,
): Condition[] {
  const { kind, reason, message } = readiness
  const all: BareCondition[] = [{ type: 'Ready', status: kind === 'done' ? 'True' : 'False', reason, message }]
  const explained = withSourceAndHint(message, failure)
  if (kind === 'working') all.push({ type: 'Reconciling', status: 'True', reason, message: explained })
  if (kind === 'stalled') all.push({ type: 'Stalled', status: 'True', reason, message: explained })
  if (drift) all.push(drifted(drift))
  return all.map((condition) => ({
    ...condition,
    message: clip(condition.message, MESSAGE_LENGTH),
    observedGeneration: generation,
    lastTransitionTime:
      previous.find(({ type, status }) => type === condition.type && status === condition.status)?.lastTransitionTime ??
      timestamp(now),
  }))
}

import type { DriftRow, Readiness } from '../../engine/model/stack-status.ts'
import type { Condition } from '../../api/status.ts'
import { clip, timestamp } from '../../api/clip.ts'

const MESSAGE_LENGTH = 4096

export interface ConditionInput {
  readonly generation: number
  readonly readiness: Readiness
  /** Undefined until the first comparison. */
  readonly drift: readonly Pick<DriftRow, 'path'>[] | undefined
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

/** By the rules of kstatus: Ready is always there, and Reconciling and Stalled only while they are true. */
export function conditions(
  { generation, readiness, drift }: ConditionInput,
  previous: readonly Condition[],
  now: number,
): Condition[] {
  const { kind, reason, message } = readiness
  const all: BareCondition[] = [{ type: 'Ready', status: kind === 'done' ? 'True' : 'False', reason, message }]
  if (kind === 'working') all.push({ type: 'Reconciling', status: 'True', reason, message })
  if (kind === 'stalled') all.push({ type: 'Stalled', status: 'True', reason, message })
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

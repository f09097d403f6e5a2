import type { ResourceData, PeerResource } from '../../../engine/resource/context.ts'
import type { SignalResult } from '../../../engine/resource/resource-type.ts'
import { fromPlain } from '../../../hot/value/plain.ts'
import { TemplateError } from '../../../hot/core/template-error.ts'
import { isDict, type Term, type Value } from '../../../hot/value/value.ts'
import { digest, type ScaleRequest, scaleRequestIn, type GroupState, groupStateIn } from './scaling-data.ts'
import { adjustedSize, type Adjustment } from './scaling-rules.ts'

export interface ScalingRule extends Adjustment {
  /** The group's id. */
  readonly group: string
  readonly cooldown?: number
}

const NON_ALARM_STATES = new Set(['ok', 'resolved', 'insufficient data'])

/** Aodh sends `current`, Alertmanager `status`, and Heat also reads `state`. */
function nonAlarmState(body: Value): string | undefined {
  if (!isDict(body)) return undefined
  const states = ['current', 'state', 'status'].map((key) => body.get(key)).filter((state) => typeof state === 'string')
  return states.map((state) => state.toLowerCase()).find((state) => NON_ALARM_STATES.has(state))
}

/** The group's own cooldown follows every change of it; a policy's follows the scaling that it caused, if that worked. */
function cooldownEnd(
  { completedAt, terms }: PeerResource,
  groupState: GroupState,
  request: ScaleRequest | undefined,
): number {
  if (completedAt === undefined) return -Infinity
  const after = (time: number, seconds: number): number => (seconds > 0 ? time + seconds * 1000 : -Infinity)
  const own = after(completedAt, groupState.cooldown)
  if (!request || request.time > completedAt) return own
  return Math.max(own, after(request.properties === digest(terms) ? completedAt : request.time, request.cooldown))
}

function healthySize(group: PeerResource, groupState: GroupState): number {
  const healthy = new Set(group.members().flatMap(({ name, failed }) => (failed ? [] : [name])))
  return groupState.members.filter((name) => healthy.has(name)).length
}

const ignored = (reason: string): SignalResult => ({ message: `Not scaling: ${reason}` })

/** What one call of a policy's URL does to its group. */
export function scaleOnSignal(policy: ResourceData, rule: ScalingRule, body: Value, time: number): SignalResult {
  const state = nonAlarmState(body)
  if (state !== undefined) return ignored(`the alarm's state is "${state}"`)
  const group = policy.peer(rule.group)
  const groupState = groupStateIn(group?.data)
  if (!group || !groupState) return ignored(`the stack has no scaling group with the id "${rule.group}"`)
  if (group.busy) return ignored(`${group.path} is changing already`)
  const current = healthySize(group, groupState)
  const size = adjustedSize(current, rule, groupState)
  if (!Number.isInteger(size)) return ignored(`${size} is not a whole number of members`)
  if (size === current && size === groupState.members.length) {
    return ignored(`${group.path} stays at ${size}, within its bounds of ${groupState.min} and ${groupState.max}`)
  }
  const last = scaleRequestIn(group.scaled)
  const wait = cooldownEnd(group, groupState, last) - time
  if (wait > 0) return ignored(`${group.path} is in its cooldown for another ${Math.ceil(wait / 1000)} s`)
  const serial = (last?.serial ?? 0) + 1
  const request: ScaleRequest = { serial, size, time, cooldown: rule.cooldown ?? 0, properties: digest(group.terms) }
  return {
    message: `Scaling ${group.path} from ${current} to ${size}`,
    scale: { id: group.id, notes: { order: fromPlain(request) } },
  }
}

/** The URL stays as it was first given out, so that a new --signal-url does not replace what was built from it. */
export function keepUrl({ data, address }: ResourceData): Record<string, Term> {
  const url = data.get('url') ?? address?.url
  return url === undefined ? {} : { url }
}

export function policyUrl(policy: ResourceData): Term {
  const { url } = keepUrl(policy)
  if (url !== undefined) return url
  throw TemplateError.at(undefined, 'a scaling policy has a URL only if the operator is started with --signal-url')
}

import type { ResourceData, PeerResource, SignalResult } from '../../../engine/resource/resource-type.ts'
import { fromPlain } from '../../../hot/value/plain.ts'
import { TemplateError } from '../../../hot/core/template-error.ts'
import { isDict, type Term, type Value } from '../../../hot/value/value.ts'
import { digest, type Order, orderIn, type Roster, rosterIn } from './scaling-data.ts'
import { adjusted, type Adjustment } from './scaling-rules.ts'

export interface Rule extends Adjustment {
  /** The group's id. */
  readonly group: string
  readonly cooldown?: number
}

const CALM = new Set(['ok', 'resolved', 'insufficient data'])

/** Aodh sends `current`, Alertmanager `status`, and Heat also reads `state`. */
function calm(body: Value): string | undefined {
  if (!isDict(body)) return undefined
  const states = ['current', 'state', 'status'].map((key) => body.get(key)).filter((state) => typeof state === 'string')
  return states.map((state) => state.toLowerCase()).find((state) => CALM.has(state))
}

/** The group's own cooldown follows every change of it; a policy's follows the scaling that it caused, if that worked. */
function cooldownEnd({ completedAt, terms }: PeerResource, roster: Roster, order: Order | undefined): number {
  if (completedAt === undefined) return -Infinity
  const after = (time: number, seconds: number): number => (seconds > 0 ? time + seconds * 1000 : -Infinity)
  const own = after(completedAt, roster.cooldown)
  if (!order || order.time > completedAt) return own
  return Math.max(own, after(order.properties === digest(terms) ? completedAt : order.time, order.cooldown))
}

function healthySize(group: PeerResource, roster: Roster): number {
  const healthy = new Set(group.members().flatMap(({ name, failed }) => (failed ? [] : [name])))
  return roster.members.filter((name) => healthy.has(name)).length
}

const ignored = (reason: string): SignalResult => ({ message: `Not scaling: ${reason}` })

/** What one call of a policy's URL does to its group. */
export function scaleOnSignal(known: ResourceData, rule: Rule, body: Value, time: number): SignalResult {
  const state = calm(body)
  if (state !== undefined) return ignored(`the alarm's state is "${state}"`)
  const group = known.peer(rule.group)
  const roster = rosterIn(group?.data)
  if (!group || !roster) return ignored(`the stack has no scaling group with the id "${rule.group}"`)
  if (group.busy) return ignored(`${group.path} is changing already`)
  const current = healthySize(group, roster)
  const size = adjusted(current, rule, roster)
  if (!Number.isInteger(size)) return ignored(`${size} is not a whole number of members`)
  if (size === current && size === roster.members.length) {
    return ignored(`${group.path} stays at ${size}, within its bounds of ${roster.min} and ${roster.max}`)
  }
  const last = orderIn(group.scaled)
  const wait = cooldownEnd(group, roster, last) - time
  if (wait > 0) return ignored(`${group.path} is in its cooldown for another ${Math.ceil(wait / 1000)} s`)
  const serial = (last?.serial ?? 0) + 1
  const order: Order = { serial, size, time, cooldown: rule.cooldown ?? 0, properties: digest(group.terms) }
  return {
    message: `Scaling ${group.path} from ${current} to ${size}`,
    scale: { id: group.id, notes: { order: fromPlain(order) } },
  }
}

/** The URL stays as it was first given out, so that a new --signal-url does not replace what was built from it. */
export function keepUrl({ data, address }: ResourceData): Record<string, Term> {
  const url = data.get('url') ?? address?.url
  return url === undefined ? {} : { url }
}

export function policyUrl(known: ResourceData): Term {
  const { url } = keepUrl(known)
  if (url !== undefined) return url
  throw TemplateError.at(undefined, 'a scaling policy has a URL only if the operator is started with --signal-url')
}

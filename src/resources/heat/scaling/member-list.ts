import type { Expanding } from '../../../engine/resource/expansion.ts'
import { checkMemberLimit } from '../groups/members.ts'
import { digest, scaleRequestIn, type GroupState, groupStateIn } from './scaling-data.ts'
import { clamp } from './scaling-rules.ts'

/** What the template says of a group's size. A part that is not known yet is undefined. */
export interface Sizing {
  readonly min: number | undefined
  readonly max: number | undefined
  readonly desired?: number
  readonly cooldown?: number
  /** The property to blame for a group that is too large. */
  readonly property: string
}

type Group = Pick<Expanding, 'definition' | 'previous' | 'adoptData' | 'room' | 'reserve' | 'sample'>

const LETTERS = 'abcdefghijklmnopqrstuvwxyz234567'

/** Looks like Heat's random names, but a plan and its execution agree on it. */
export function memberName(group: string, seed: string): string {
  const bytes = Buffer.from(digest([group, seed]), 'hex').subarray(0, 12)
  return Array.from(bytes, (byte) => LETTERS[byte % LETTERS.length]).join('')
}

/** The size stays as it is until a signal comes or the template's own changes. As in Heat, a desired 0 means none. */
function wantedSize({ previous }: Group, desired: number, before: GroupState | undefined): number {
  if (!before || (desired > 0 && desired !== before.desired)) return desired
  const request = scaleRequestIn(previous?.scaled)
  return request && request.serial !== before.obeyed ? request.size : before.members.length
}

/** Failed members go first, then the oldest. */
function membersKept({ previous }: Group, members: readonly string[], size: number): string[] {
  const healthy = new Set(previous?.members.filter(({ failed }) => !failed).map(({ name }) => name))
  const byRemovalOrder = members.toSorted((a, b) => Number(healthy.has(a)) - Number(healthy.has(b)))
  const removed = new Set(byRemovalOrder.slice(0, Math.max(0, members.length - size)))
  return members.filter((name) => !removed.has(name))
}

/** A member that an unfinished operation dropped, and has not deleted yet, is taken back before a new one is made. */
function membersTakenBack({ previous, definition }: Group, before: GroupState, wanted: number): string[] {
  if (wanted <= 0) return []
  const current = new Set(before.members)
  const dropped = new Set(previous?.members.flatMap(({ name, failed }) => (failed || current.has(name) ? [] : [name])))
  const names: string[] = []
  if (dropped.size === 0) return names
  for (let serial = before.named - 1; serial >= 0 && names.length < wanted; serial--) {
    const name = memberName(definition.name, String(serial))
    if (dropped.has(name)) names.unshift(name)
  }
  return names
}

/** An adopted group stays at the size that it had been scaled to. */
function adoptedState({ adoptData }: Group, { desired = 0 }: Sizing): GroupState | undefined {
  const members = adoptData?.members && [...adoptData.members]
  return members && { members, named: 0, min: 0, max: members.length, desired, cooldown: 0, obeyed: 0 }
}

/** The group's state with its current members, and how many members a validation sample leaves out. */
export function nextGroupState(group: Group, sizing: Sizing): { groupState: GroupState; unsampled: number } {
  const { definition, previous } = group
  const before = groupStateIn(previous?.data) ?? adoptedState(group, sizing)
  const { desired = 0, cooldown = 0, min = before?.min ?? 1, max = before?.max ?? Math.max(min, desired) } = sizing
  const size = clamp({ min, max }, wantedSize(group, desired, before))
  checkMemberLimit(group, size, sizing.property)
  const kept = membersKept(group, before?.members ?? [], size)
  const members = [...(before ? membersTakenBack(group, before, size - kept.length) : []), ...kept]
  let named = before?.named ?? 0
  // Adopted or recovered members may have names that this group has not generated yet.
  const used = new Set(before?.members)
  while (members.length < Math.min(size, group.sample ?? size)) {
    const name = memberName(definition.name, `${named++}`)
    if (!used.has(name)) members.push(name)
  }
  const obeyed = scaleRequestIn(previous?.scaled)?.serial ?? 0
  return { groupState: { members, named, min, max, desired, cooldown, obeyed }, unsampled: size - members.length }
}

export function withOldestReplaced(group: string, state: GroupState, count: number): GroupState {
  const members = state.members.slice(count)
  let { named } = state
  while (members.length < state.members.length) {
    const name = memberName(group, `${named++}`)
    if (!state.members.includes(name)) members.push(name)
  }
  return { ...state, members, named }
}

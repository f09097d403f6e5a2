import type { Json, JsonObject } from '../../../hot/value/plain.ts'
import { objectsIn } from '../../../openstack/http/fields.ts'
import { idOf, textOf } from '../../../resources/rest/response.ts'
import { type Draft, pick } from './template-builder.ts'
import { isMarked } from './inventory.ts'

const FIELDS = [
  'description',
  'direction',
  'ethertype',
  'protocol',
  'port_range_min',
  'port_range_max',
  'remote_ip_prefix',
]

/** Neutron makes this group in every project, and lets no member delete it. */
export function isDefault(group: JsonObject): boolean {
  return group.name === 'default'
}

export function groupReference(draft: Draft, id: Json | undefined): Json | undefined {
  const stock = draft.all('security_groups').find(isDefault)
  return stock && stock.id === id ? 'default' : draft.refer(id, 'security group')
}

function admitsAllOut(rule: JsonObject): boolean {
  return rule.direction === 'egress' && !rule.protocol && !rule.remote_ip_prefix && !rule.remote_group_id
}

function summary(rule: JsonObject): string {
  return [rule.direction, rule.protocol ?? 'any', rule.port_range_min].filter(Boolean).map(textOrNumber).join('_')
}

function textOrNumber(value: Json | undefined): string {
  return typeof value === 'number' ? `${value}` : textOf(value)
}

function rulesOf(draft: Draft, group: JsonObject): JsonObject[] {
  return objectsIn(group.security_group_rules)
    .filter((rule) => !draft.inventory.owned.has(idOf(rule)) && !isMarked(rule))
    .toSorted((a, b) => `${summary(a)} ${textOf(a.ethertype)}`.localeCompare(`${summary(b)} ${textOf(b.ethertype)}`))
    .filter((rule) => {
      if (rule.remote_address_group_id) draft.warnings.push(`rule ${idOf(rule)} is left out: HOT has no address groups`)
      return !rule.remote_address_group_id
    })
}

function describeSeparately(draft: Draft, group: JsonObject, rule: JsonObject): void {
  const properties = {
    security_group: groupReference(draft, group.id),
    ...pick(rule, ...FIELDS),
    remote_group: groupReference(draft, rule.remote_group_id),
  }
  const name = `${draft.nameOf(group.id) || 'default'}_${summary(rule).replaceAll('-', '_')}`
  draft.link(name, idOf(rule), { type: 'OS::Neutron::SecurityGroupRule', properties })
}

/** A rule of its own must name a protocol. */
function describeDefault(draft: Draft, group: JsonObject): void {
  for (const rule of rulesOf(draft, group)) {
    if (rule.protocol) describeSeparately(draft, group, rule)
    else if (!admitsAllOut(rule) && rule.remote_group_id !== group.id) {
      draft.warnings.push(`rule ${idOf(rule)} of the default group is left out: HOT cannot add one for every protocol`)
    }
  }
}

/** The rules that would make groups depend on each other in a circle. Those that cannot stand alone get first choice. */
function circular(rules: readonly JsonObject[]): Set<JsonObject> {
  const needs = new Map<Json | undefined, Json[]>()
  const reaches = (from: Json, to: Json | undefined, seen = new Set<Json>()): boolean =>
    from === to || (!seen.has(from) && (needs.get(from) ?? []).some((next) => reaches(next, to, seen.add(from))))
  const closing = new Set<JsonObject>()
  for (const rule of rules.toSorted((a, b) => Number(Boolean(a.protocol)) - Number(Boolean(b.protocol)))) {
    const { security_group_id: group, remote_group_id: remote } = rule
    if (!remote || remote === group) continue
    if (reaches(remote, group)) closing.add(rule)
    else needs.set(group, [...(needs.get(group) ?? []), remote])
  }
  return closing
}

function inline(draft: Draft, rule: JsonObject, closesCircle: boolean): JsonObject {
  const { security_group_id: group, remote_group_id: remote } = rule
  const fields = pick(rule, ...FIELDS)
  if (!remote) return fields
  if (remote === group) return { ...fields, remote_mode: 'remote_group_id' }
  if (closesCircle) {
    const [one, other] = [draft.nameOf(group), draft.nameOf(remote)]
    draft.warnings.push(
      `${one} and ${other} admit every protocol from each other; HOT cannot link both ways, so one is a parameter`,
    )
  }
  const target = closesCircle ? draft.parameter('security group', textOf(remote)) : groupReference(draft, remote)
  return { ...fields, remote_mode: 'remote_group_id', remote_group_id: target }
}

export function describeSecurityGroups(draft: Draft): void {
  const groups = new Map(draft.chosen('security_groups').map((group) => [group, rulesOf(draft, group)]))
  const closing = circular([...groups.values()].flat())
  for (const [group, rules] of groups) {
    const apart = rules.filter((rule) => closing.has(rule) && rule.protocol)
    const within = rules.filter((rule) => !apart.includes(rule))
    const egress = within.filter(({ direction }) => direction === 'egress')
    const asNew = egress.length === 2 && egress.every((rule) => admitsAllOut(rule) && !rule.description)
    if (egress.length === 0) {
      draft.warnings.push(`${draft.nameOf(group.id)} has no egress rule, which in HOT means that all traffic may leave`)
    }
    draft.describe(group, 'OS::Neutron::SecurityGroup', {
      ...pick(group, 'name', 'description'),
      stateful: group.stateful === false ? false : undefined,
      rules: within
        .filter((rule) => !asNew || !egress.includes(rule))
        .map((rule) => inline(draft, rule, closing.has(rule))),
    })
    for (const rule of apart) describeSeparately(draft, group, rule)
  }
  for (const group of draft.all('security_groups').filter(isDefault)) describeDefault(draft, group)
}

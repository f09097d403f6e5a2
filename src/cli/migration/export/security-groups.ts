import type { Json, JsonObject } from '../../../hot/value/plain.ts'
import { objectsIn } from '../../../openstack/http/fields.ts'
import { idOf, textOf } from '../../../resources/common/response.ts'
import { type TemplateBuilder, pick } from './template-builder.ts'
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

export function groupReference(builder: TemplateBuilder, id: Json | undefined): Json | undefined {
  const defaultGroup = builder.all('security_groups').find(isDefault)
  return defaultGroup && defaultGroup.id === id ? 'default' : builder.reference(id, 'security group')
}

function allowsAllEgress(rule: JsonObject): boolean {
  return rule.direction === 'egress' && !rule.protocol && !rule.remote_ip_prefix && !rule.remote_group_id
}

function summary(rule: JsonObject): string {
  return [rule.direction, rule.protocol ?? 'any', rule.port_range_min].filter(Boolean).map(textOrNumber).join('_')
}

function textOrNumber(value: Json | undefined): string {
  return typeof value === 'number' ? `${value}` : textOf(value)
}

function rulesOf(builder: TemplateBuilder, group: JsonObject): JsonObject[] {
  return objectsIn(group.security_group_rules)
    .filter((rule) => !builder.inventory.owned.has(idOf(rule)) && !isMarked(rule))
    .toSorted((a, b) => `${summary(a)} ${textOf(a.ethertype)}`.localeCompare(`${summary(b)} ${textOf(b.ethertype)}`))
    .filter((rule) => {
      if (rule.remote_address_group_id)
        builder.warnings.push(`rule ${idOf(rule)} is left out: HOT has no address groups`)
      return !rule.remote_address_group_id
    })
}

function describeSeparately(builder: TemplateBuilder, group: JsonObject, rule: JsonObject): void {
  const properties = {
    security_group: groupReference(builder, group.id),
    ...pick(rule, ...FIELDS),
    remote_group: groupReference(builder, rule.remote_group_id),
  }
  const name = `${builder.nameOf(group.id) || 'default'}_${summary(rule).replaceAll('-', '_')}`
  builder.addUnreferenced(name, idOf(rule), { type: 'OS::Neutron::SecurityGroupRule', properties })
}

/** The default group's rules become OS::Neutron::SecurityGroupRule resources, which need a protocol. */
function describeDefault(builder: TemplateBuilder, group: JsonObject): void {
  for (const rule of rulesOf(builder, group)) {
    if (rule.protocol) describeSeparately(builder, group, rule)
    else if (!allowsAllEgress(rule) && rule.remote_group_id !== group.id) {
      builder.warnings.push(
        `rule ${idOf(rule)} of the default group is left out: HOT cannot add one for every protocol`,
      )
    }
  }
}

/** The rules that would close a dependency cycle between groups. Rules without a protocol must stay inline, so they go first. */
function rulesClosingCycles(rules: readonly JsonObject[]): Set<JsonObject> {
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

function inline(builder: TemplateBuilder, rule: JsonObject, closesCycle: boolean): JsonObject {
  const { security_group_id: group, remote_group_id: remote } = rule
  const fields = pick(rule, ...FIELDS)
  if (!remote) return fields
  if (remote === group) return { ...fields, remote_mode: 'remote_group_id' }
  if (closesCycle) {
    const [one, other] = [builder.nameOf(group), builder.nameOf(remote)]
    builder.warnings.push(
      `${one} and ${other} admit every protocol from each other; HOT cannot link both ways, so one is a parameter`,
    )
  }
  const target = closesCycle ? builder.parameter('security group', textOf(remote)) : groupReference(builder, remote)
  return { ...fields, remote_mode: 'remote_group_id', remote_group_id: target }
}

export function describeSecurityGroups(builder: TemplateBuilder): void {
  const groups = new Map(builder.included('security_groups').map((group) => [group, rulesOf(builder, group)]))
  const closing = rulesClosingCycles([...groups.values()].flat())
  for (const [group, rules] of groups) {
    const separate = rules.filter((rule) => closing.has(rule) && rule.protocol)
    const inlined = rules.filter((rule) => !separate.includes(rule))
    const egress = inlined.filter(({ direction }) => direction === 'egress')
    const hasDefaultEgress = egress.length === 2 && egress.every((rule) => allowsAllEgress(rule) && !rule.description)
    if (egress.length === 0) {
      builder.warnings.push(
        `${builder.nameOf(group.id)} has no egress rule, which in HOT means that all traffic may leave`,
      )
    }
    builder.describe(group, 'OS::Neutron::SecurityGroup', {
      ...pick(group, 'name', 'description'),
      stateful: group.stateful === false ? false : undefined,
      rules: inlined
        .filter((rule) => !hasDefaultEgress || !egress.includes(rule))
        .map((rule) => inline(builder, rule, closing.has(rule))),
    })
    for (const rule of separate) describeSeparately(builder, group, rule)
  }
  for (const group of builder.all('security_groups').filter(isDefault)) describeDefault(builder, group)
}

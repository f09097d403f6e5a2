import type { Json, JsonObject } from '../../../hot/value/plain.ts'
import { objectsIn } from '../../../openstack/http/fields.ts'
import { hasStatus } from '../../cloud/cloud-failure.ts'
import { unmarkText } from '../../common/marker.ts'
import { idOf, textOf } from '../../common/response.ts'
import { defaultRules, recordDefaultRules } from './default-rules.ts'
import { ruleKey } from './rule-identity.ts'
import type { HookContext } from '../../common/hook-context.ts'
import { neutron } from '../../clients/neutron/api.ts'

const RULES = 'security-group-rules'

/** One item of a group's `rules` as Neutron takes it. */
export function ruleFields(rule: JsonObject, group: string): JsonObject {
  const { direction, ethertype, port_range_min, port_range_max } = rule
  const text = (field: string): Json | undefined => rule[field] || undefined
  const remote =
    rule.remote_mode === 'remote_group_id'
      ? { remote_group_id: rule.remote_group_id || group }
      : { remote_ip_prefix: text('remote_ip_prefix') }
  const common = { direction, ethertype, port_range_min, port_range_max }
  return {
    security_group_id: group,
    ...common,
    protocol: text('protocol'),
    description: text('description'),
    ...remote,
  }
}

/** As in Heat, stating any egress rule drops the default ones, and of two equal rules the first counts. */
function wantedRules(context: HookContext, stated: readonly JsonObject[]): Map<string, JsonObject> {
  const ownEgress = stated.some((rule) => rule.direction === 'egress')
  const defaults = defaultRules(context).filter((rule) => !ownEgress || rule.direction !== 'egress')
  const rules = [...stated.map((rule) => ruleFields(rule, context.id)), ...defaults]
  return new Map(rules.map((rule) => [ruleKey(rule), rule] as const).toReversed())
}

/** An OS::Neutron::SecurityGroupRule, of this stack or another, which is not the group's to remove. */
function isResource(context: HookContext, rule: JsonObject): boolean {
  const description = textOf(rule.description)
  return unmarkText(description) !== description || context.peer(idOf(rule)) !== undefined
}

interface Difference {
  readonly missing: readonly JsonObject[]
  readonly surplus: readonly JsonObject[]
  /** Rules cannot be edited, so these must be deleted before the equal rules in `missing` can be created. */
  readonly misdescribed: readonly JsonObject[]
}

export function ruleDifference(context: HookContext, stated: readonly JsonObject[], group: JsonObject): Difference {
  const wanted = wantedRules(context, stated)
  const present = objectsIn(group.security_group_rules)
  const inline = present.filter((rule) => !isResource(context, rule))
  const misdescribed = inline.filter((rule) => {
    const sameRule = wanted.get(ruleKey(rule))
    return (
      sameRule &&
      textOf(sameRule.description) !== textOf(rule.description) &&
      (sameRule.description || !context.foreign)
    )
  })
  const held = new Set(present.filter((rule) => !misdescribed.includes(rule)).map(ruleKey))
  return {
    missing: [...wanted].flatMap(([key, rule]) => (held.has(key) ? [] : [rule])).toReversed(),
    surplus: inline.filter((rule) => !wanted.has(ruleKey(rule))),
    misdescribed,
  }
}

/** Rules that stay are never touched, and new ones come before old ones go, so traffic is not interrupted. */
export async function applyRules(
  context: HookContext,
  stated: readonly JsonObject[],
  group: JsonObject,
): Promise<void> {
  await recordDefaultRules(context, group)
  const { missing, surplus, misdescribed } = ruleDifference(context, stated, group)
  const drop = (rules: readonly JsonObject[]): Promise<unknown> =>
    Promise.all(rules.map((rule) => neutron(context).delete([RULES, idOf(rule)])))
  await drop(misdescribed)
  const duplicates = await addRules(context, missing)
  await drop(surplus.filter((rule) => !duplicates.some((duplicate) => isAbout(duplicate, rule))))
}

/** Whether a refusal is about this rule. Neutron gives the id; a cloud that does not may mean any rule like it. */
function isAbout({ asked, message }: DuplicateRule, rule: JsonObject): boolean {
  if (/[\da-f]{8}-[\da-f]{4}-/.test(message)) return message.includes(idOf(rule))
  return asked.direction === rule.direction && asked.ethertype === rule.ethertype
}

/** A rule that the cloud says it has already. */
interface DuplicateRule {
  readonly asked: JsonObject
  readonly message: string
}

/** One request for all, which Neutron refuses as a whole if any one exists. */
export async function addRules(context: HookContext, rules: readonly JsonObject[]): Promise<DuplicateRule[]> {
  const [first, ...more] = rules
  if (!first) return []
  try {
    await neutron(context).post([RULES], { security_group_rules: rules }, { idempotent: true })
    return []
  } catch (error) {
    if (!hasStatus(error, 409) || !/RuleExists|Duplicate/.test(error.code ?? '')) throw error
    if (more.length === 0) return [{ asked: first, message: error.message }]
    const duplicates: DuplicateRule[] = []
    for (const rule of rules) duplicates.push(...(await addRules(context, [rule])))
    return duplicates
  }
}

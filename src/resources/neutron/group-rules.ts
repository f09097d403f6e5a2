import type { Json, JsonObject } from '../../hot/plain.ts'
import { objectsIn } from '../../openstack/fields.ts'
import { hasStatus } from '../cloud-failure.ts'
import { unmarkText } from '../marker.ts'
import { idOf, textOf } from '../rest/response.ts'
import { ruleKey } from './rule-identity.ts'
import { note, saveNote, type Session } from '../rest/notes.ts'
import { neutron } from './session.ts'

/** The rules that the cloud gave the group when it was new. */
const DEFAULTS = 'defaults'
const STOCK_DEFAULTS = ['IPv4', 'IPv6'].map((ethertype) => ({ direction: 'egress', ethertype }))
const RULES = 'security-group-rules'

/** One item of a group's `rules`, or a live rule, as Neutron takes it. */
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
function wantedRules(session: Session, stated: readonly JsonObject[]): Map<string, JsonObject> {
  const ownEgress = stated.some((rule) => rule.direction === 'egress')
  const defaults = objectsIn(note(session, DEFAULTS) ?? STOCK_DEFAULTS)
  const rules = [...stated, ...defaults.filter((rule) => !ownEgress || rule.direction !== 'egress')]
  return new Map(
    rules
      .map((rule) => ruleFields(rule, session.id))
      .map((rule) => [ruleKey(rule), rule] as const)
      .toReversed(),
  )
}

/** An OS::Neutron::SecurityGroupRule, of this stack or another, which is not the group's to remove. */
function isResource(session: Session, rule: JsonObject): boolean {
  const description = textOf(rule.description)
  return unmarkText(description) !== description || session.peer(idOf(rule)) !== undefined
}

interface Difference {
  readonly missing: readonly JsonObject[]
  readonly surplus: readonly JsonObject[]
  /** Rules cannot be edited, so these go before their namesakes in `missing` can come. */
  readonly misdescribed: readonly JsonObject[]
}

export function ruleDifference(session: Session, stated: readonly JsonObject[], group: JsonObject): Difference {
  const wanted = wantedRules(session, stated)
  const present = objectsIn(group.security_group_rules)
  const inline = present.filter((rule) => !isResource(session, rule))
  const misdescribed = inline.filter((rule) => {
    const twin = wanted.get(ruleKey(rule))
    return twin && textOf(twin.description) !== textOf(rule.description) && (twin.description || !session.foreign)
  })
  const held = new Set(present.filter((rule) => !misdescribed.includes(rule)).map(ruleKey))
  return {
    missing: [...wanted].flatMap(([key, rule]) => (held.has(key) ? [] : [rule])).toReversed(),
    surplus: inline.filter((rule) => !wanted.has(ruleKey(rule))),
    misdescribed,
  }
}

/** Rules that stay are never touched, and new ones come before old ones go, so traffic is not interrupted. */
export async function applyRules(session: Session, stated: readonly JsonObject[], group: JsonObject): Promise<void> {
  if (!session.foreign && note(session, DEFAULTS) === undefined) await noteDefaults(session, group)
  const { missing, surplus, misdescribed } = ruleDifference(session, stated, group)
  const drop = (rules: readonly JsonObject[]): Promise<unknown> =>
    Promise.all(rules.map((rule) => neutron(session).delete([RULES, idOf(rule)])))
  await drop(misdescribed)
  await addRules(session, missing)
  await drop(surplus)
}

async function noteDefaults(session: Session, group: JsonObject): Promise<void> {
  const defaults = objectsIn(group.security_group_rules).map((rule) => {
    const remote_mode = rule.remote_group_id ? 'remote_group_id' : undefined
    return { ...ruleFields({ ...rule, remote_mode }, session.id), remote_mode }
  })
  await saveNote(session, DEFAULTS, defaults)
}

/** One request for all, which Neutron refuses as a whole if any one exists. */
export async function addRules(session: Session, rules: readonly JsonObject[]): Promise<void> {
  if (rules.length === 0) return
  try {
    await neutron(session).post([RULES], { security_group_rules: rules }, { idempotent: true })
  } catch (error) {
    if (!hasStatus(error, 409) || !/RuleExists|Duplicate/.test(error.code ?? '')) throw error
    if (rules.length > 1) for (const rule of rules) await addRules(session, [rule])
  }
}

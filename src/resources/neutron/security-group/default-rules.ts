import { fromPlain, type JsonObject } from '../../../hot/value/plain.ts'
import type { Term } from '../../../hot/value/value.ts'
import { objectsIn } from '../../../openstack/http/fields.ts'
import { hasStatus } from '../../cloud/cloud-failure.ts'
import type { HookContext } from '../../common/hook-context.ts'
import { readData, saveData } from '../../common/resource-data.ts'
import { ruleKey } from './rule-identity.ts'
import { neutron } from '../../clients/neutron/api.ts'

/** The rules that the cloud gave the group when it was new. */
const DEFAULTS = 'defaults'
const STOCK_DEFAULTS = ['IPv4', 'IPv6'].map((ethertype) => ({ direction: 'egress', ethertype }))

/**
 * The fields that do not affect which traffic a rule allows. State format 1 stored `remote_mode` with the default
 * rules.
 */
const BOOKKEEPING = new Set([
  'belongs_to_default_sg',
  'created_at',
  'id',
  'normalized_cidr',
  'project_id',
  'remote_mode',
  'revision_number',
  'standard_attr_id',
  'tags',
  'tenant_id',
  'updated_at',
  'used_in_default_sg',
  'used_in_non_default_sg',
])

/** The request that makes the same rule. A field that is not known here may be what limits it, so it stays. */
function requestFor(rule: JsonObject, group: string): JsonObject {
  const fields = Object.entries(rule).filter(([field, value]) => !BOOKKEEPING.has(field) && (value ?? '') !== '')
  return { ...Object.fromEntries(fields), security_group_id: group }
}

export function defaultRules(context: HookContext): JsonObject[] {
  return objectsIn(readData(context, DEFAULTS) ?? STOCK_DEFAULTS).map((rule) => requestFor(rule, context.id))
}

/** For a group that the stack has just made. */
export async function recordDefaultRules(context: HookContext, group: JsonObject): Promise<void> {
  if (context.foreign || readData(context, DEFAULTS) !== undefined) return
  const defaults = objectsIn(group.security_group_rules).map((rule) => requestFor(rule, context.id))
  await saveData(context, DEFAULTS, defaults)
}

/** What a new group would get today. Administrators can choose since 2023.2. */
async function presentDefaults(context: HookContext): Promise<JsonObject[]> {
  const api = neutron(context)
  if (!(await api.supports('security-groups-default-rules'))) return STOCK_DEFAULTS
  try {
    const all = await api.list(['default-security-group-rules'], 'default_security_group_rules', { shared: true })
    return all
      .filter((rule) => rule.used_in_non_default_sg)
      .map((rule) => (rule.remote_group_id === 'PARENT' ? { ...rule, remote_group_id: context.id } : rule))
  } catch (error) {
    if (!hasStatus(error, 403)) throw error
    return STOCK_DEFAULTS
  }
}

/**
 * The data for an adopted group. A rule with an address group counts as a default, since no template can ask for one. A
 * default ingress rule that the group lacks is never added.
 */
export async function adoptedDefaultRules(context: HookContext): Promise<Record<string, Term>> {
  const [group, defaults] = await Promise.all([
    neutron(context).read('security-groups', context.id),
    presentDefaults(context),
  ])
  const keys = new Set(defaults.map(ruleKey))
  const held = objectsIn(group?.security_group_rules).filter(
    (rule) => rule.remote_address_group_id || keys.has(ruleKey(rule)),
  )
  const rules = [...held, ...defaults.filter((rule) => rule.direction === 'egress')]
  return { [DEFAULTS]: fromPlain(rules.map((rule) => requestFor(rule, context.id))) }
}

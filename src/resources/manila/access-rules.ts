import { Failure } from '../../engine/model/failure.ts'
import { poll } from '../../engine/resource/poll.ts'
import type { Schema } from '../../engine/resource/schema.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { objectsIn } from '../../openstack/http/fields.ts'
import { canonicalAddress } from '../common/addresses.ts'
import type { SeparateProperty } from '../rest/declaration.ts'
import { plainTerms, type HookContext } from '../common/hook-context.ts'
import { textOf } from '../common/response.ts'
import { deadline } from '../clients/deadline.ts'
import { manila } from './client.ts'
import { shareStatus, waitForIdleShare } from './share-status.ts'

/** A rule stays queued for good if the share's back end is down when it is asked for. */
const MAX_RULE_MINUTES = 10

function shareAction(context: HookContext, body: JsonObject, idempotent = false): Promise<JsonObject> {
  return manila(context).post(['shares', context.id, 'action'], body, { idempotent })
}

async function current(context: HookContext): Promise<JsonObject[]> {
  const api = manila(context)
  if (await api.supports('2.45'))
    return api.list(['share-access-rules'], 'access_list', { query: { share_id: context.id } })
  return objectsIn((await shareAction(context, { access_list: null }, true)).access_list)
}

function keyOf({ access_type, access_to, access_level }: JsonObject): string {
  return `${textOf(access_level) || 'rw'} access for ${textOf(access_type)} ${canonicalAddress(textOf(access_to))}`
}

function wanted(context: HookContext): Map<string, JsonObject> {
  return new Map(objectsIn(plainTerms(context.terms).access_rules).map((rule) => [keyOf(rule), rule]))
}

function waitForRules(context: HookContext): Promise<JsonObject[]> {
  const isOverdue = deadline(context, MAX_RULE_MINUTES * 60_000)
  return poll(context, `the access rules of share ${context.id} to take effect`, async () => {
    const rules = await current(context)
    const pending = rules.find(({ state }) => state !== 'active' && state !== 'error')
    if (!pending) return rules
    if (!isOverdue()) return false
    const message = `The ${keyOf(pending)} to share ${context.id} is still ${textOf(pending.state)} after ${MAX_RULE_MINUTES} minutes. The share's status is ${await shareStatus(context)}.`
    throw new Failure('Rejected', message, {
      property: 'access_rules',
      hint: "The share's back end may be down. Tell the cloud's operator, then retry.",
    })
  })
}

/** A client has one rule at most, so its old one must be gone before its new one is asked for. */
async function apply(context: HookContext): Promise<void> {
  const rules = wanted(context)
  await waitForIdleShare(context)
  const before = await waitForRules(context)
  const kept = before.filter((rule) => rule.state === 'active' && rules.has(keyOf(rule)))
  const unwanted = before.filter((rule) => !kept.includes(rule))
  for (const { id } of unwanted) await shareAction(context, { deny_access: { access_id: id } })
  if (unwanted.length > 0) await waitForRules(context)
  for (const rule of kept) rules.delete(keyOf(rule))
  for (const { access_level, ...rule } of rules.values()) {
    await shareAction(context, { allow_access: { ...rule, access_level: access_level || 'rw' } })
  }
  if (rules.size + unwanted.length === 0) return
  const failed = (await waitForRules(context)).filter(({ state }) => state === 'error').map(keyOf)
  if (failed.length === 0) return
  throw new Failure('Rejected', `Manila could not change the ${failed.join(', ')} to share ${context.id}.`, {
    property: 'access_rules',
    hint: "Check that the share's protocol and back end support that type and level of access.",
  })
}

export const accessRules = {
  apply,
  async isApplied(context: HookContext): Promise<boolean> {
    const [rules, live] = [wanted(context), await current(context)]
    return live.length === rules.size && live.every((rule) => rule.state !== 'error' && rules.has(keyOf(rule)))
  },
  actual: async (context: HookContext): Promise<string[]> => (await current(context)).map(keyOf),
} satisfies SeparateProperty<Schema>

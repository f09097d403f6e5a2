import { Failure } from '../../engine/model/failure.ts'
import { poll } from '../../engine/resource/poll.ts'
import type { Schema } from '../../engine/resource/schema.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { objectsIn } from '../../openstack/http/fields.ts'
import { canonical } from '../common/addresses.ts'
import type { SeparateProperty } from '../rest/declaration.ts'
import { plainTerms, type CallContext } from '../common/hook-context.ts'
import { textOf } from '../common/response.ts'
import { manila } from './client.ts'

function act(session: CallContext, body: JsonObject, idempotent = false): Promise<JsonObject> {
  return manila(session).post(['shares', session.id, 'action'], body, { idempotent })
}

async function current(session: CallContext): Promise<JsonObject[]> {
  const api = manila(session)
  if (await api.supports('2.45'))
    return api.list(['share-access-rules'], 'access_list', { query: { share_id: session.id } })
  return objectsIn((await act(session, { access_list: null }, true)).access_list)
}

function keyOf({ access_type, access_to, access_level }: JsonObject): string {
  return `${textOf(access_level) || 'rw'} access for ${textOf(access_type)} ${canonical(textOf(access_to))}`
}

function wanted(session: CallContext): Map<string, JsonObject> {
  return new Map(objectsIn(plainTerms(session.terms).access_rules).map((rule) => [keyOf(rule), rule]))
}

function settled(session: CallContext): Promise<JsonObject[]> {
  return poll(session, `the access rules of share ${session.id} to take effect`, async () => {
    const rules = await current(session)
    return rules.every(({ state }) => state === 'active' || state === 'error') && rules
  })
}

/** A client has one rule at most, so its old one must be gone before its new one is asked for. */
async function apply(session: CallContext): Promise<void> {
  const rules = wanted(session)
  const before = await settled(session)
  const kept = before.filter((rule) => rule.state === 'active' && rules.has(keyOf(rule)))
  const unwanted = before.filter((rule) => !kept.includes(rule))
  for (const { id } of unwanted) await act(session, { deny_access: { access_id: id } })
  if (unwanted.length > 0) await settled(session)
  for (const rule of kept) rules.delete(keyOf(rule))
  for (const { access_level, ...rule } of rules.values()) {
    await act(session, { allow_access: { ...rule, access_level: access_level || 'rw' } })
  }
  if (rules.size + unwanted.length === 0) return
  const failed = (await settled(session)).filter(({ state }) => state === 'error').map(keyOf)
  if (failed.length === 0) return
  throw new Failure('Rejected', `Manila could not change the ${failed.join(', ')} to share ${session.id}.`, {
    property: 'access_rules',
    hint: "Check that the share's protocol and back end support that type and level of access.",
  })
}

export const accessRules = {
  apply,
  async holds(session: CallContext): Promise<boolean> {
    const [rules, live] = [wanted(session), await current(session)]
    return live.length === rules.size && live.every((rule) => rule.state !== 'error' && rules.has(keyOf(rule)))
  },
} satisfies SeparateProperty<Schema>

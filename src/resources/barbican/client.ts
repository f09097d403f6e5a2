import { Failure } from '../../engine/model/failure.ts'
import { poll } from '../../engine/resource/poll.ts'
import type { Health } from '../../engine/resource/resource-type.ts'
import type { Json, JsonObject } from '../../hot/value/plain.ts'
import { Secret } from '../../hot/value/value.ts'
import { objectIn } from '../../openstack/http/fields.ts'
import type { Api } from '../cloud/cloud.ts'
import type { HookContext } from '../common/hook-context.ts'
import { textOf } from '../common/response.ts'

export type ItemKind = 'secret' | 'container' | 'order'

export function barbican(context: HookContext): Api {
  return context.cloud.api('key-manager', context)
}

/** Barbican's objects are known by URL. Requests go to the catalog's endpoint, whatever host that URL names. */
export function pathOf(kind: ItemKind, url: Json | undefined): string[] {
  return [`${kind}s`, textOf(url).replace(/\/$/, '').split('/').at(-1) ?? '']
}

export function urlOf(kind: ItemKind, item: JsonObject): string {
  return textOf(item[`${kind}_ref`])
}

export async function createItem(context: HookContext, kind: ItemKind, fields: JsonObject): Promise<string> {
  const url = urlOf(kind, await barbican(context).post([`${kind}s`], fields))
  if (url !== '') return url
  throw new Failure('Transport', `The answer to creating a Barbican ${kind} has no URL.`, { uncertain: true })
}

export function fetchItem(
  context: HookContext,
  kind: ItemKind,
  url: Json | undefined = context.id,
): Promise<JsonObject | undefined> {
  return barbican(context).find(pathOf(kind, url))
}

export function listItems(
  context: HookContext,
  kind: ItemKind,
  query: Record<string, string> = {},
): Promise<JsonObject[]> {
  return barbican(context).list([`${kind}s`], `${kind}s`, { query: { ...query, limit: 100 } })
}

export async function deleteItem(
  context: HookContext,
  kind: ItemKind,
  url: Json | undefined = context.id,
): Promise<void> {
  await barbican(context).delete(pathOf(kind, url))
}

export function healthOf(live: JsonObject | undefined): Health {
  if (!live) return { kind: 'missing' }
  if (live.status !== 'ERROR') return { kind: 'ok' }
  return { kind: 'unhealthy', reason: `Barbican: ${textOf(live.error_reason) || 'its status is ERROR'}` }
}

export async function waitUntilActive(context: HookContext, kind: ItemKind): Promise<void> {
  const health = await poll(context, `${kind} ${context.id} to be ready`, async () => {
    const live = await barbican(context).get(pathOf(kind, context.id))
    return live.status !== 'PENDING' && healthOf(live)
  })
  if (health.kind === 'unhealthy') throw new Failure('Rejected', health.reason)
}

/** Null for a secret that has none yet. */
export async function payloadOf(context: HookContext, url: Json | undefined): Promise<Secret | null> {
  const path = pathOf('secret', url)
  const accept = textOf(objectIn((await barbican(context).get(path)).content_types).default)
  if (accept === '') return null
  const { text } = await barbican(context).raw('GET', [...path, 'payload'], { headers: { accept } })
  if (!text.includes('\uFFFD')) return new Secret(text)
  throw new Failure('Template', 'The payload is binary, and an attribute can only hold text.', {
    hint: "Pass the secret's URL to whatever needs it.",
  })
}

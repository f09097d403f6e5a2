import { type Blocker, Failure } from '../../engine/model/failure.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { objectsIn } from '../../openstack/http/fields.ts'
import { hasStatus } from '../cloud/cloud-failure.ts'
import type { HookContext } from '../common/hook-context.ts'
import { textOf } from '../common/response.ts'
import { barbican, pathOf } from './client.ts'

/** Barbican would delete an object from under the services that have registered as using it. */
function refuseIfUsed(what: string, blockedBy: readonly Blocker[]): void {
  if (blockedBy.length === 0) return
  throw new Failure('InUse', `The ${what} has consumers.`, {
    blockedBy,
    hint: 'Make them stop using it, or remove them from its consumers.',
  })
}

export function requireUnusedContainer(url: string, live: JsonObject): void {
  const consumers = objectsIn(live.consumers).map(({ name, URL }) => ({ type: textOf(name), id: textOf(URL) }))
  refuseIfUsed(`container ${url}`, consumers)
}

/** A secret shows its consumers only from microversion 1.1 on, but their own URL needs none. */
export async function requireUnusedSecret(context: HookContext, url: string): Promise<void> {
  const page = await barbican(context)
    .find([...pathOf('secret', url), 'consumers'], { query: { limit: 20 } })
    .catch((error: unknown) => {
      // Older releases have no such URL.
      if (!hasStatus(error, 405)) throw error
      return undefined
    })
  const consumers = objectsIn(page?.consumers).map(({ resource_type, resource_id }) => ({
    type: textOf(resource_type),
    id: textOf(resource_id),
  }))
  refuseIfUsed(`secret ${url}`, consumers)
}

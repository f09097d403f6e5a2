import { Failure } from '../../engine/model/failure.ts'
import { poll } from '../../engine/resource/poll.ts'
import { objectsIn } from '../../openstack/http/fields.ts'
import { hasStatus } from '../cloud/cloud-failure.ts'
import type { Api } from '../cloud/cloud.ts'
import type { HookContext } from '../common/hook-context.ts'
import { textOf } from '../common/response.ts'

const PAGE = 1000
const MAX_BLOCKERS = 20

async function objectNames(api: Api, container: string, limit: number, after?: string): Promise<string[]> {
  const page = await api.find([container], { query: { format: 'json', limit, marker: after } })
  return objectsIn(page?.items).map(({ name }) => textOf(name))
}

async function purge(api: Api, container: string): Promise<void> {
  let names = await objectNames(api, container, PAGE)
  for (; names.length > 0; names = await objectNames(api, container, PAGE, names.at(-1))) {
    await Promise.all(names.map((name) => api.delete([container, name])))
  }
}

async function requireEmpty(api: Api, container: string): Promise<void> {
  const names = await objectNames(api, container, MAX_BLOCKERS)
  if (names.length === 0) return
  throw new Failure('InUse', `The container "${container}" is not empty.`, {
    hint: 'Empty it, or set PurgeOnDelete before deleting it.',
    blockedBy: names.map((id) => ({ type: 'object', id })),
  })
}

/** Swift's listings lag, so it may refuse for a while to delete a container that looks empty. */
export async function deleteContainer(context: HookContext, purging: boolean): Promise<void> {
  const api = context.cloud.api('object-store', context)
  await poll(context, `container ${context.id} to be empty`, async () => {
    await (purging ? purge : requireEmpty)(api, context.id)
    try {
      await api.delete([context.id])
      return true
    } catch (error) {
      if (!hasStatus(error, 409)) throw error
      return false
    }
  })
}

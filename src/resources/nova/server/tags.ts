import { z } from 'zod'
import { nova, requireMicroversion, requireServer, retryWhileBusy, type Server } from '../../clients/nova.ts'
import { readData } from '../../common/resource-data.ts'
import type { ServerContext } from './schema.ts'

/** Data key: the tags that updates have set. One that was interrupted may have set tags that no template has now. */
const OWN_TAGS = 'ownTags'

/** Tags that others add are not drift. */
export function lacksTags({ properties: { tags = [] } }: ServerContext, server: Server): boolean {
  return tags.some((tag) => !server.tags.includes(tag))
}

/** Sets the wanted tags, and removes those that the template had before. All others stay. */
export async function applyTags(context: ServerContext, server: Server, before: readonly string[] = []): Promise<void> {
  const { id, properties } = context
  const wanted = properties.tags ?? []
  const own = [...new Set([...(readData(context, OWN_TAGS, z.array(z.string())) ?? []), ...before, ...wanted])]
  if (own.some((tag) => !before.includes(tag))) await context.save({ [OWN_TAGS]: own })
  if (own.some((tag) => wanted.includes(tag) !== server.tags.includes(tag))) {
    await requireMicroversion(nova(context), '2.26', 'tags')
    // A tag may end in `.json`, so not every one can be set or deleted by its URL.
    await retryWhileBusy(context, id, async () => {
      const others = (await requireServer(context, id)).tags.filter((tag) => !own.includes(tag))
      await nova(context).put(['servers', id, 'tags'], { tags: [...others, ...wanted] })
    })
  }
  if (context.data.has(OWN_TAGS)) await context.save({ [OWN_TAGS]: wanted })
}

import { fromPlain, type JsonObject } from '../../hot/value/plain.ts'
import type { Term } from '../../hot/value/value.ts'
import { isSameName } from '../common/recovery.ts'
import type { CallContext } from '../common/hook-context.ts'
import { note } from '../common/resource-data.ts'
import { textOf, textsOf } from '../common/response.ts'
import { type Kind, listItems, urlOf } from './client.ts'

const EARLIER = 'earlier'
/** The user who sends the request, since the stack's credentials may change before its answer is searched for. */
const CREATOR = 'creator'

/** Barbican's filter is a pattern, in which a backslash escapes and an underscore is any character. */
function patternOf(name: string): string {
  return name.trim().replaceAll('\\', '_')
}

async function namesakes(session: CallContext, kind: Kind, name: string): Promise<JsonObject[]> {
  const found = await listItems(session, kind, { name: patternOf(name) })
  const creator = note(session, CREATOR) ?? session.cloud.userId
  const isGenerated = name === session.physicalName
  return found.filter((item) => item.name === name.trim() && (isGenerated || item.creator_id === creator))
}

/** Whoever made them, and whatever the random parts of a default name were. */
export async function formerNamesakes(session: CallContext, kind: Kind, name: string): Promise<JsonObject[]> {
  const pattern = name === session.physicalName ? name.replaceAll(/[\da-f]{12}/g, '%') : name
  const found = await listItems(session, kind, { name: patternOf(pattern) })
  return found.filter((item) => isSameName(session, name.trim(), textOf(item.name)))
}

/** For an object with no room for a marker: notes which of its name were there before the request. */
export async function noteNamesakes(session: CallContext, kind: Kind, name: string): Promise<Record<string, Term>> {
  const earlier = (await namesakes(session, kind, name)).map((item) => urlOf(kind, item))
  return { [EARLIER]: fromPlain(earlier), [CREATOR]: session.cloud.userId }
}

/**
 * The first object since then with this name, this user and these contents. Once the resource has its own, another
 * such object may be a stranger's, so it is never offered for deletion. A generated name ends in the key's last
 * digits, so every new object with that name is the resource's own.
 */
export async function findNewNamesake(
  session: CallContext,
  kind: Kind,
  name: string,
  isAlike: (item: JsonObject) => Promise<boolean> | boolean,
): Promise<string[]> {
  const earlier = textsOf(note(session, EARLIER))
  if (name === session.physicalName && !session.foreign) {
    const urls = (await namesakes(session, kind, name)).map((item) => urlOf(kind, item))
    return urls.filter((url) => !earlier.includes(url))
  }
  if (session.id !== '') return [session.id]
  for (const item of await namesakes(session, kind, name)) {
    const url = urlOf(kind, item)
    if (!earlier.includes(url) && !session.peer(url) && (await isAlike(item))) return [url]
  }
  return []
}

import { fromPlain, type JsonObject } from '../../hot/plain.ts'
import type { Term } from '../../hot/value.ts'
import { note, type Session } from '../rest/notes.ts'
import { textsOf } from '../rest/response.ts'
import { type Kind, listItems, urlOf } from './vault.ts'

const EARLIER = 'earlier'

async function namesakes(session: Session, kind: Kind, name: string): Promise<JsonObject[]> {
  // The filter is a pattern, in which a backslash escapes and an underscore is any character.
  const found = await listItems(session, kind, { name: name.trim().replaceAll('\\', '_') })
  return found.filter((item) => item.name === name.trim() && item.creator_id === session.cloud.userId)
}

/** For an object with no room for a marker: notes which of its name were there before the request. */
export async function noteNamesakes(session: Session, kind: Kind, name: string): Promise<Record<string, Term>> {
  return { [EARLIER]: fromPlain((await namesakes(session, kind, name)).map((item) => urlOf(kind, item))) }
}

/**
 * The first object since then with this name, this user and these contents. Once the resource has its own, another
 * such object may be a stranger's, so it is never offered for deletion. A generated name ends in the marker's last
 * digits, so every new object with that name is the resource's own.
 */
export async function findNewNamesake(
  session: Session,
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

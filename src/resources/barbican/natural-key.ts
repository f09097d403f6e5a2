import { fromPlain, type JsonObject } from '../../hot/value/plain.ts'
import type { Term } from '../../hot/value/value.ts'
import { isSameName } from '../common/recovery.ts'
import type { HookContext } from '../common/hook-context.ts'
import { readData } from '../common/resource-data.ts'
import { textOf, textsOf } from '../common/response.ts'
import { type ItemKind, listItems, urlOf } from './client.ts'

const EXISTING_BEFORE = 'earlier'
/** The user who sends the request, since the stack's credentials may change before its answer is searched for. */
const CREATOR = 'creator'

/** Barbican's filter is a pattern, in which a backslash escapes and an underscore is any character. */
function patternOf(name: string): string {
  return name.trim().replaceAll('\\', '_')
}

async function findByName(context: HookContext, kind: ItemKind, name: string): Promise<JsonObject[]> {
  const found = await listItems(context, kind, { name: patternOf(name) })
  const creator = readData(context, CREATOR) ?? context.cloud.userId
  const isGenerated = name === context.physicalName
  return found.filter((item) => item.name === name.trim() && (isGenerated || item.creator_id === creator))
}

/** Finds objects of this name from any user. The random parts of a generated name may differ. */
export async function findByNamePattern(context: HookContext, kind: ItemKind, name: string): Promise<JsonObject[]> {
  const pattern = name === context.physicalName ? name.replaceAll(/[\da-f]{12}/g, '%') : name
  const found = await listItems(context, kind, { name: patternOf(pattern) })
  return found.filter((item) => isSameName(context, name.trim(), textOf(item.name)))
}

/**
 * For an object that cannot carry a marker: returns data that lists the objects which had its name before the create.
 */
export async function recordExistingByName(
  context: HookContext,
  kind: ItemKind,
  name: string,
): Promise<Record<string, Term>> {
  const earlier = (await findByName(context, kind, name)).map((item) => urlOf(kind, item))
  return { [EXISTING_BEFORE]: fromPlain(earlier), [CREATOR]: context.cloud.userId }
}

type IsAlike = (item: JsonObject) => Promise<boolean> | boolean

/** A generated name ends in the last digits of the resource's key, so every new object with that name is its own. */
function isGeneratedName(context: HookContext, name: string): boolean {
  return name === context.physicalName && !context.foreign
}

async function listNew(context: HookContext, kind: ItemKind, name: string): Promise<JsonObject[]> {
  const earlier = textsOf(readData(context, EXISTING_BEFORE))
  return (await findByName(context, kind, name)).filter((item) => !earlier.includes(urlOf(kind, item)))
}

/** The other objects created since then with this name, user and contents, if the name is the user's. */
export async function findLookalikes(
  context: HookContext,
  kind: ItemKind,
  name: string,
  isAlike: IsAlike,
): Promise<string[]> {
  const urls: string[] = []
  for (const item of isGeneratedName(context, name) ? [] : await listNew(context, kind, name)) {
    const url = urlOf(kind, item)
    if (url !== context.id && !context.peer(url) && (await isAlike(item))) urls.push(url)
  }
  return urls
}

/**
 * Finds the first object created since then with this name, user and contents. Once the resource has an id, another
 * such object may be someone else's, so it is never returned as a duplicate unless its name is a generated one.
 */
export async function findNewByName(
  context: HookContext,
  kind: ItemKind,
  name: string,
  isAlike: IsAlike,
): Promise<string[]> {
  if (isGeneratedName(context, name)) return (await listNew(context, kind, name)).map((item) => urlOf(kind, item))
  if (context.id !== '') return [context.id]
  return (await findLookalikes(context, kind, name, isAlike)).slice(0, 1)
}

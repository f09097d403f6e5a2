import type { JsonObject } from '../../hot/value/plain.ts'
import { OpenStackError } from '../http/error.ts'
import { objectIn, objectsIn, textIn } from '../http/fields.ts'

export type Query = Readonly<Record<string, string | number | boolean | readonly string[] | undefined>>

const MAX_PAGES = 10_000
const MAX_ITEMS = 500_000

function nextLink(page: JsonObject, key: string): string | undefined {
  // Cinder names some lists' links after one item: `volume_types` has `volume_type_links`. Trove's are just `links`.
  const links = objectsIn(page[`${key}_links`] ?? page[`${key.replace(/s$/, '')}_links`] ?? page.links)
  return textIn(links.find(({ rel }) => rel === 'next')?.href) ?? textIn(page.next) ?? textIn(objectIn(page.links).next)
}

/** Only the place in the list is taken from a link: it may be relative, name an internal host or drop a filter. */
function position(link: string): Query {
  const parameters = new URLSearchParams(link.split('?').slice(1).join('?'))
  const single = [...parameters].filter(([name]) => parameters.getAll(name).length === 1)
  return Object.fromEntries(single)
}

/** The items under `key`, a page at a time. A list that cannot be read to its end is an error, never a short list. */
export async function* pages(
  title: string,
  key: string,
  query: Query,
  get: (query: Query) => Promise<JsonObject>,
): AsyncGenerator<JsonObject[]> {
  // A URL cannot say "one of none": without the parameter, everything would match.
  if (Object.values(query).some((value) => Array.isArray(value) && value.length === 0)) return
  const followed = new Set<string>()
  let count = 0
  for (let next = query; ;) {
    const page = await get(next)
    if (!Array.isArray(page[key])) throw new OpenStackError('malformed', `${title} answered without a list of ${key}`)
    const items = objectsIn(page[key])
    yield items
    const link = nextLink(page, key)
    if (link === undefined || (items.length === 0 && followed.has(link))) return
    count += items.length
    if (followed.has(link) || followed.size >= MAX_PAGES || count > MAX_ITEMS) {
      throw new OpenStackError('malformed', `${title}'s list of ${key} has no end`)
    }
    followed.add(link)
    next = { ...query, ...position(link) }
  }
}

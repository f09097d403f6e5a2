import { parseMarker } from '../../engine/model/marker.ts'
import type { MarkedObject } from '../../engine/resource/resource-type.ts'
import type { Json, JsonObject } from '../../hot/value/plain.ts'
import { objectIn, textIn } from '../../openstack/http/fields.ts'
import { isArray } from './response.ts'

/** The marker's key in an object's metadata. Nova allows no slash in a key. */
export const MARKER_KEY = 'heatstack:marker'

/** OpenStack's limit for a description, in characters. */
const LONGEST_TEXT = 255
const MARKER_TEXT = / ?\[heatstack:[\w-]+\]/g

function markerText(marker: string): string {
  return `[heatstack:${marker}]`
}

/** Python counts code points. */
function characters(text: string): string[] {
  return Array.from(text)
}

function roomBeside(marker: string, longest: number): number {
  return longest - markerText(marker).length - 1
}

/** Whether `markText` keeps all of the text. */
export function fitsBesideMarker(text: string | undefined, marker: string, longest = LONGEST_TEXT): boolean {
  return characters(text ?? '').length <= roomBeside(marker, longest)
}

/** A description that ends in the marker. Text that leaves no room is cut, to be set in full once the id is known. */
export function markText(text: string | undefined, marker: string, longest = LONGEST_TEXT): string {
  if (!text) return markerText(marker)
  return `${characters(text).slice(0, roomBeside(marker, longest)).join('')} ${markerText(marker)}`
}

/** The description of an object whose id is known: all of the user's text, and the marker if there is room. */
export function keepMarker(text: string | undefined, marker: string, longest = LONGEST_TEXT): string {
  return text !== undefined && !fitsBesideMarker(text, marker, longest) ? text : markText(text, marker, longest)
}

/** The marker in a description, whichever stack's it is. */
export function markerIn(text: Json | undefined): string | undefined {
  return typeof text === 'string' ? /.*\[heatstack:([\w-]+)\]/s.exec(text)?.[1] : undefined
}

/** Whether two markers, or a marker and a key, are of the same object. */
export function hasKey(found: Json | undefined, marker: string): boolean {
  return typeof found === 'string' && parseMarker(found).key === parseMarker(marker).key
}

export function carriesMarker(text: Json | undefined, marker: string): boolean {
  return hasKey(markerIn(text), marker)
}

/** Of the objects with one key, oldest first, those that are named otherwise than the original are users' copies. */
export function withoutCopies(marked: readonly (MarkedObject & { readonly name: string })[]): MarkedObject[] {
  return [...Map.groupBy(marked, ({ marker }) => parseMarker(marker).key)].flatMap(([key, alike]) => {
    const original = alike.find(({ name }) => name.endsWith(key.slice(-12))) ?? alike[0]
    return alike.filter(({ name }) => name === original?.name).map(({ id, marker }) => ({ id, marker }))
  })
}

/** A live description with this marker in the place of any other, or with none. Unchanged if there is no room. */
export function replaceMarker(text: string, marker: string | undefined, longest = LONGEST_TEXT): string {
  const plain = unmarkText(text)
  if (marker === undefined) return plain
  return fitsBesideMarker(plain, marker, longest) ? markText(plain, marker, longest) : text
}

/** Removes any stack's marker. */
export function unmarkText(text: string): string {
  return text.replace(MARKER_TEXT, '')
}

export function markerTag(marker: string): string {
  return `heatstack:${marker}`
}

export function isMarkerTag(tag: Json): boolean {
  return typeof tag === 'string' && /^heatstack:[\w-]+$/.test(tag)
}

export function markerInTags(tags: Json | undefined): string | undefined {
  const tag = tags !== undefined && isArray(tags) ? tags.findLast(isMarkerTag) : undefined
  return typeof tag === 'string' ? tag.slice(markerTag('').length) : undefined
}

export function markerInMetadata(metadata: Json | undefined): string | undefined {
  return textIn(objectIn(metadata)[MARKER_KEY])
}

export function markMetadata(metadata: JsonObject | undefined, marker: string): JsonObject {
  return { ...metadata, [MARKER_KEY]: marker }
}

/** A response without any stack's markers, in descriptions, tags and metadata at any depth. */
export function unmarked(object: JsonObject): JsonObject {
  const entries = Object.entries(object).filter(([key]) => key !== MARKER_KEY)
  return Object.fromEntries(entries.map(([key, value]) => [key, unmarkedField(key, value)]))
}

function unmarkedField(key: string, value: Json | undefined): Json | undefined {
  if (typeof value === 'string') return key.endsWith('description') ? unmarkText(value) : value
  if (typeof value !== 'object' || value === null) return value
  if (!isArray(value)) return unmarked(value)
  return value.filter((item) => key !== 'tags' || !isMarkerTag(item)).map((item) => unmarkedField(key, item) ?? null)
}

import { marksSamePath, parseMarker } from '../../engine/model/marker.ts'
import type { MarkedObject, Markers } from '../../engine/resource/resource-type.ts'
import type { Schema } from '../../engine/resource/schema.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { objectIn, textIn } from '../../openstack/http/fields.ts'
import { hasStatus } from '../cloud/cloud-failure.ts'
import type { Cloud } from '../cloud/cloud.ts'
import type { HookContext } from '../common/hook-context.ts'
import { textOf } from '../common/response.ts'
import { barbican, fetchItem, pathOf, urlOf } from './client.ts'

/** In metadata: the marker from the creating request no longer counts. */
const UNMARKED = 'none'
/** A list does not show metadata, so this many objects that may be anyone's are asked for theirs. */
const MAX_METADATA_READS = 16

/**
 * Nothing in a creating request can be edited later, and only a secret's metadata can. So a marker in metadata
 * overrides the one that the object was made with.
 */
export interface BarbicanMarking {
  readonly kind: 'secret' | 'order'
  /** Barbican allows no colon in it. */
  readonly metadataKey: string
  /** The marker from the creating request. */
  original(item: JsonObject): string | undefined
  /** The URL of the secret whose metadata speaks for the item. Empty if there is none. */
  secretOf(context: HookContext, item: JsonObject): Promise<string> | string
  /** The filter for the items that may have a marker. */
  readonly query?: Readonly<Record<string, string>>
}

async function overrideOf(marking: BarbicanMarking, context: HookContext, secret: string): Promise<string | undefined> {
  if (secret === '') return undefined
  try {
    const found = await barbican(context).find([...pathOf('secret', secret), 'metadata'])
    return textIn(objectIn(found?.metadata)[marking.metadataKey])
  } catch (error) {
    // A list also shows the secrets that another user of the project keeps private.
    if (!hasStatus(error, 403)) throw error
    return undefined
  }
}

async function markerOf(marking: BarbicanMarking, context: HookContext, item: JsonObject): Promise<string | undefined> {
  const override = await overrideOf(marking, context, await marking.secretOf(context, item))
  return override === UNMARKED ? undefined : (override ?? marking.original(item))
}

export async function writeMarker(
  marking: BarbicanMarking,
  context: HookContext,
  marker: string | undefined,
): Promise<void> {
  const item = await fetchItem(context, marking.kind)
  const secret = item ? await marking.secretOf(context, item) : ''
  if (!item || secret === '') return
  const [api, key, path] = [barbican(context), marking.metadataKey, [...pathOf('secret', secret), 'metadata']]
  const value = marker === marking.original(item) ? undefined : (marker ?? UNMARKED)
  const present = await overrideOf(marking, context, secret)
  if (value === present) return
  try {
    if (value === undefined) await api.delete([...path, key])
    else if (present === undefined) await api.post(path, { key, value })
    else await api.put([...path, key], { key, value })
  } catch (error) {
    if (!hasStatus(error, 403, 404)) throw error
  }
}

async function list(marking: BarbicanMarking, context: HookContext): Promise<MarkedObject[]> {
  const { kind, query } = marking
  const items = await barbican(context).list([`${kind}s`], `${kind}s`, {
    query: { ...query, limit: 100 },
    shared: true,
  })
  const stackOf = (item: JsonObject): string | undefined => parseMarker(marking.original(item) ?? '').stack
  const { stack } = parseMarker(context.marker)
  const unmarkedNewest = items
    .filter((item) => stackOf(item) === undefined)
    .toSorted((a, b) => textOf(b.created).localeCompare(textOf(a.created)))
    .slice(0, MAX_METADATA_READS)
  const found = items.map(async (item) => {
    const readsMetadata = unmarkedNewest.includes(item) || (stack !== undefined && stackOf(item) === stack)
    const marker = readsMetadata ? await markerOf(marking, context, item) : marking.original(item)
    return marker === undefined ? [] : [{ id: urlOf(kind, item), marker }]
  })
  return (await Promise.all(found)).flat()
}

export function barbicanMarkers<S extends Schema>(marking: BarbicanMarking): Markers<Cloud, S> {
  return {
    async read(context) {
      const item = await fetchItem(context, marking.kind)
      return item && markerOf(marking, context, item)
    },
    write: (context, marker) => writeMarker(marking, context, marker),
    list: (context) => list(marking, context),
  }
}

/** Of these items, the one that was marked for this resource. */
export async function findMarked(
  marking: BarbicanMarking,
  context: HookContext,
  items: readonly JsonObject[],
): Promise<string | undefined> {
  for (const item of items) {
    if (marksSamePath((await markerOf(marking, context, item)) ?? '', context.marker)) return urlOf(marking.kind, item)
  }
  return undefined
}

import { z } from 'zod'
import type { ResourceContext } from '../../engine/resource/context.ts'
import type { Difference } from '../../engine/resource/resource-type.ts'
import { dumps } from '../../hot/value/json.ts'
import type { Dict } from '../../hot/value/value.ts'
import { readData } from './resource-data.ts'

export type Metadata = Readonly<Record<string, string>>

/** Data key: the keys that updates have set. One that was interrupted may have set keys that no template has now. */
const OWN_KEYS = 'metadataKeys'

/** Nova and Cinder store only strings, so anything else becomes JSON. */
export function serialise(metadata: Dict): Metadata {
  return Object.fromEntries(
    [...metadata].map(([key, value]) => [key, typeof value === 'string' ? value : dumps(value)]),
  )
}

/** Only the keys that the template states can drift. The cloud, its back ends and other tools rightly add their own. */
export function metadataDifference(wanted: Dict, actual: Metadata): Difference | false {
  if (Object.entries(serialise(wanted)).every(([key, value]) => actual[key] === value)) return false
  return { actual: Object.fromEntries(Object.entries(actual).filter(([key]) => wanted.has(key))) }
}

export function withoutKeys(metadata: Metadata, keys: readonly string[]): Metadata {
  return Object.fromEntries(Object.entries(metadata).filter(([key]) => !keys.includes(key)))
}

/** One object's metadata. */
export interface MetadataStore {
  read(): Promise<Metadata>
  merge(metadata: Metadata): Promise<unknown>
  replace(metadata: Metadata): Promise<unknown>
}

/** Sets the wanted keys, and removes those that the template had before. All others stay. */
export async function updateMetadata(
  context: ResourceContext<unknown>,
  store: MetadataStore,
  before: Dict,
  wanted: Dict,
): Promise<void> {
  const own = [
    ...new Set([...(readData(context, OWN_KEYS, z.array(z.string())) ?? []), ...before.keys(), ...wanted.keys()]),
  ]
  if (own.some((key) => !before.has(key))) await context.save({ [OWN_KEYS]: own })
  const live = own.length > wanted.size ? await store.read() : {}
  const surplus = own.filter((key) => !wanted.has(key) && Object.hasOwn(live, key))
  // A key may have a slash or end in `.json`, so not every one can be deleted by its URL.
  if (surplus.length > 0) await store.replace({ ...withoutKeys(live, surplus), ...serialise(wanted) })
  else if (wanted.size > 0) await store.merge(serialise(wanted))
  if (context.data.has(OWN_KEYS) && own.length > wanted.size) await context.save({ [OWN_KEYS]: [...wanted.keys()] })
}

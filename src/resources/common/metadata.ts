import { z } from 'zod'
import type { ResourceContext, ResourceData } from '../../engine/resource/resource-type.ts'
import { dumps } from '../../hot/value/json.ts'
import type { Dict } from '../../hot/value/value.ts'
import { MARKER_KEY } from './marker.ts'
import { readData } from './resource-data.ts'

export type Metadata = Readonly<Record<string, string>>

/** Keys that Cinder sets at any time in a volume's life, and the marker. */
const RESERVED = new Set([MARKER_KEY, 'readonly', 'attached_mode', 'src_backup_id'])

/** Nova and Cinder store only strings, so anything else becomes JSON. */
export function serialise(metadata: Dict): Metadata {
  return Object.fromEntries(
    [...metadata].map(([key, value]) => [key, typeof value === 'string' ? value : dumps(value)]),
  )
}

/** Some backends add keys of their own to a new object. Those are neither drift nor ours to remove. */
export async function recordCloudKeys(
  context: ResourceContext<unknown>,
  wanted: Dict,
  actual: Metadata,
): Promise<void> {
  const cloudKeys = Object.keys(actual).filter((key) => !wanted.has(key) && !RESERVED.has(key))
  if (cloudKeys.length > 0) await context.save({ cloudKeys })
}

/** What the object's metadata should be: the template's, beside the keys that are not the template's business. */
export function intendedMetadata(resource: ResourceData, wanted: Dict, actual: Metadata): Metadata {
  const cloudKeys = readData(resource, 'cloudKeys', z.array(z.string())) ?? []
  const kept = Object.entries(actual).filter(([key]) => RESERVED.has(key) || cloudKeys.includes(key))
  return { ...Object.fromEntries(kept), ...serialise(wanted) }
}

export function metadataDiffers(resource: ResourceData, wanted: Dict, actual: Metadata): boolean {
  const intended = Object.entries(intendedMetadata(resource, wanted, actual))
  return intended.length !== Object.keys(actual).length || intended.some(([key, value]) => actual[key] !== value)
}

/** The object's metadata without the keys that are not the template's business. */
export function statedMetadata(resource: ResourceData, actual: Metadata): Metadata {
  const others = intendedMetadata(resource, new Map(), actual)
  return Object.fromEntries(Object.entries(actual).filter(([key]) => !Object.hasOwn(others, key)))
}

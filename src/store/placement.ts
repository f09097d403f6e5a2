import { OUTPUTS_DOCUMENT } from '../engine/model/state-store.ts'
import { isPiece, type Entry, pieceKeys } from './entries.ts'
import type { Segment } from './segment.ts'

/** How far a segment is filled, before compression. */
export interface FillLimits {
  /** By documents that are new to it, which leaves those in it room to grow. */
  readonly fill: number
  /** By the documents in it. */
  readonly full: number
}

export const ORDINARY_FILL: FillLimits = { fill: 384 * 1024, full: 768 * 1024 }
/** Under a Secret's 1 MiB whatever the content. */
export const RESERVE_FILL: FillLimits = { fill: 960 * 1024, full: 960 * 1024 }

/** The new contents of the segments that change, by index. An index may be one of a segment that is yet to be made. */
export type Edits = Map<number, Map<string, Entry>>

/** The segment that holds the true copy of a document. */
function segmentIndexOf(segments: readonly Segment[], key: string): number | undefined {
  let holder: number | undefined
  let newest = -1
  for (const [index, { entries }] of segments.entries()) {
    const version = entries.get(key)?.version ?? -1
    if (version > newest) [holder, newest] = [index, version]
  }
  return holder
}

export function findEntry(segments: readonly Segment[], key: string): Entry | undefined {
  return segments[segmentIndexOf(segments, key) ?? -1]?.entries.get(key)
}

export function documentEntries(segments: readonly Segment[]): Entry[] {
  return segments.flatMap(({ entries }, index) =>
    [...entries.values()].filter(({ key }) => !isPiece(key) && segmentIndexOf(segments, key) === index),
  )
}

/**
 * A document stays where it is while it fits, and a new one goes to the first segment with room, so documents made
 * together change together. One that moves leaves its old copy for `garbage` to find: a crash then loses neither.
 * The outputs are always in the first segment, so that a reader need not look for a newer copy in the others.
 */
export function place(
  segments: readonly Segment[],
  changes: ReadonlyMap<string, Entry | undefined>,
  { fill, full }: FillLimits,
): { edits: Edits; hasGarbage: boolean } {
  const sizes = segments.map((segment) => segment.bytes)
  const edits: Edits = new Map()
  let hasGarbage = false
  const edit = (index: number, key: string, entry: Entry | undefined): void => {
    const entries = edits.get(index) ?? new Map(segments[index]?.entries)
    sizes[index] = (sizes[index] ?? 0) + (entry?.bytes ?? 0) - (entries.get(key)?.bytes ?? 0)
    if (entry) entries.set(key, entry)
    else entries.delete(key)
    edits.set(index, entries)
  }
  for (const [key, entry] of changes) {
    const holder = segmentIndexOf(segments, key) ?? -1
    const old = segments[holder]?.entries.get(key)
    const length = entry?.bytes ?? 0
    if (old?.pieces) hasGarbage = true
    if (entry && key === OUTPUTS_DOCUMENT) {
      edit(0, key, entry)
      if (holder > 0) hasGarbage = true
    } else if (old && (length <= old.bytes || (sizes[holder] ?? 0) - old.bytes + length <= full))
      edit(holder, key, entry)
    else if (entry) {
      const room = sizes.findIndex((size) => size === 0 || size + length <= fill)
      edit(room < 0 ? sizes.length : room, key, entry)
      if (old) hasGarbage = true
    }
  }
  return { edits, hasGarbage }
}

/** Removes the copies that documents left when they moved, and pieces that no document names. */
export function garbage(segments: readonly Segment[]): Edits {
  const documents = documentEntries(segments)
  const pieces = documents.flatMap(pieceKeys).map((key) => findEntry(segments, key))
  const live = new Set([...documents, ...pieces])
  const edits: Edits = new Map()
  for (const [index, { entries }] of segments.entries()) {
    const kept = new Map([...entries].filter(([, entry]) => live.has(entry)))
    if (kept.size < entries.size) edits.set(index, kept)
  }
  return edits
}

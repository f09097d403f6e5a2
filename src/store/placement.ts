import { isPiece, type Line, pieceKeys } from './entries.ts'
import type { Segment } from './segment.ts'

/** How far a shard is filled, before compression. */
export interface Room {
  /** By documents that are new to it, which leaves those in it room to grow. */
  readonly fill: number
  /** By the documents in it. */
  readonly full: number
}

export const ORDINARY_ROOM: Room = { fill: 384 * 1024, full: 768 * 1024 }
/** Under a Secret's 1 MiB whatever the content. */
export const RESERVE_ROOM: Room = { fill: 960 * 1024, full: 960 * 1024 }

/** The new contents of the shards that change, by index. An index may be one of a shard that is yet to be made. */
export type Edits = Map<number, Map<string, Line>>

/** The shard that holds the true copy of a document. */
export function homeOf(shards: readonly Segment[], key: string): number | undefined {
  let home: number | undefined
  let newest = -1
  for (const [index, { lines }] of shards.entries()) {
    const version = lines.get(key)?.version ?? -1
    if (version > newest) [home, newest] = [index, version]
  }
  return home
}

export function findLine(shards: readonly Segment[], key: string): Line | undefined {
  return shards[homeOf(shards, key) ?? -1]?.lines.get(key)
}

export function documentLines(shards: readonly Segment[]): Line[] {
  return shards.flatMap(({ lines }, index) =>
    [...lines.values()].filter(({ key }) => !isPiece(key) && homeOf(shards, key) === index),
  )
}

/**
 * A document stays where it is while it fits, and a new one goes to the first shard with room, so documents made
 * together change together. One that moves leaves its old copy for `litter` to find: a crash then loses neither.
 */
export function place(
  shards: readonly Segment[],
  changes: ReadonlyMap<string, Line | undefined>,
  { fill, full }: Room,
): { edits: Edits; littered: boolean } {
  const sizes = shards.map((shard) => shard.bytes)
  const edits: Edits = new Map()
  let littered = false
  const edit = (index: number, key: string, line: Line | undefined): void => {
    const lines = edits.get(index) ?? new Map(shards[index]?.lines)
    sizes[index] = (sizes[index] ?? 0) + (line?.bytes ?? 0) - (lines.get(key)?.bytes ?? 0)
    if (line) lines.set(key, line)
    else lines.delete(key)
    edits.set(index, lines)
  }
  for (const [key, line] of changes) {
    const home = homeOf(shards, key) ?? -1
    const old = shards[home]?.lines.get(key)
    const length = line?.bytes ?? 0
    if (old?.pieces) littered = true
    if (old && (length <= old.bytes || (sizes[home] ?? 0) - old.bytes + length <= full)) edit(home, key, line)
    else if (line) {
      const room = sizes.findIndex((size) => size === 0 || size + length <= fill)
      edit(room < 0 ? sizes.length : room, key, line)
      if (old) littered = true
    }
  }
  return { edits, littered }
}

/** Removes the copies that documents left when they moved, and pieces that no document names. */
export function garbage(shards: readonly Segment[]): Edits {
  const documents = documentLines(shards)
  const pieces = documents.flatMap(pieceKeys).map((key) => findLine(shards, key))
  const live = new Set([...documents, ...pieces])
  const edits: Edits = new Map()
  for (const [index, { lines }] of shards.entries()) {
    const kept = new Map([...lines].filter(([, line]) => live.has(line)))
    if (kept.size < lines.size) edits.set(index, kept)
  }
  return edits
}

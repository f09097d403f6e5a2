import { createHash } from 'node:crypto'

/** A project's stacks are checked in up to this many batches per interval. More would share fewer list calls. */
const MAX_BATCHES = 10
const MIN_MILLIS_BETWEEN_BATCHES = 60_000
/** The stacks of a batch may have to be loaded first, so they do not all ask at the same moment. */
const MAX_GATHER_MILLIS = 2500
const GATHER_SHARE_OF_INTERVAL = 1 / 20

function hashBelow(text: string, bound: number): number {
  return createHash('sha256').update(text).digest().readUIntBE(0, 6) % bound
}

/**
 * When a stack is next compared with the cloud: at its own point of each interval, once half an interval has passed since
 * `checkedAt`. Stacks of one project share a few such points, so that their reads can share list calls.
 */
export function nextCheckTime(
  { digest, projectId = digest }: { readonly digest: string; readonly projectId?: string },
  intervalMillis: number,
  checkedAt: number,
): number {
  const batches = Math.max(1, Math.min(MAX_BATCHES, Math.floor(intervalMillis / MIN_MILLIS_BETWEEN_BATCHES)))
  const batchOffset = Math.floor((hashBelow(digest, batches) * intervalMillis) / batches)
  const offset = hashBelow(`project ${projectId}`, intervalMillis) + batchOffset
  return offset + Math.ceil((checkedAt + intervalMillis / 2 - offset) / intervalMillis) * intervalMillis
}

/** How long a read of a scheduled check waits for those of other stacks. */
export function gatherMillisOf(intervalMillis: number): number {
  return Math.min(MAX_GATHER_MILLIS, intervalMillis * GATHER_SHARE_OF_INTERVAL)
}

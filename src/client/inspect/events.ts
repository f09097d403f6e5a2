import type { EventRow } from './stack-details.ts'

/** Status has only the latest events. Returns those that a later status has beyond an earlier one. */
export function newEvents(before: readonly EventRow[], after: readonly EventRow[]): EventRow[] {
  const key = ({ time, path, status, reason }: EventRow): string => JSON.stringify([time, path, status, reason])
  const [old, now] = [before.map(key), after.map(key)]
  let overlap = Math.min(old.length, now.length)
  while (overlap > 0 && !old.slice(-overlap).every((each, index) => each === now[index])) overlap--
  return after.slice(overlap)
}

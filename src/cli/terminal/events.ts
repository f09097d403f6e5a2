import type { EventRow } from '../../client/inspect/stack-details.ts'
import { hangingIndent } from './layout.ts'
import { oneLine, colorize, statusStyle } from './style.ts'

/** Status holds a window that slides over the events: gives those that `after` has beyond `before`. */
export function newEvents(before: readonly EventRow[], after: readonly EventRow[]): EventRow[] {
  const key = ({ time, path, status, reason }: EventRow): string => JSON.stringify([time, path, status, reason])
  const [old, now] = [before.map(key), after.map(key)]
  let overlap = Math.min(old.length, now.length)
  while (overlap > 0 && !old.slice(-overlap).every((each, index) => each === now[index])) overlap--
  return after.slice(overlap)
}

export function eventLines(stack: string, { time, path, status, reason }: EventRow, width: number): string[] {
  const text = [`[${oneLine(path ?? stack)}]`, status, oneLine(reason ?? '')].join(' ')
  const when = width === Infinity ? time : time.slice(5, 19).replace('T', ' ')
  return hangingIndent(`${when} `, text, width).map((line) =>
    line.replace(status, colorize(statusStyle(status), status)),
  )
}

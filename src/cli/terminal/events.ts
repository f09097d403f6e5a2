import type { EventRow } from '../../client/inspect/stack-details.ts'
import { hangingIndent } from './layout.ts'
import { oneLine, colorize, statusStyle } from './style.ts'

export function eventLines(stack: string, { time, path, status, reason }: EventRow, width: number): string[] {
  const text = [`[${oneLine(path ?? stack)}]`, status, oneLine(reason ?? '')].join(' ')
  const when = width === Infinity ? time : time.slice(5, 19).replace('T', ' ')
  return hangingIndent(`${when} `, text, width).map((line) =>
    line.replace(status, colorize(statusStyle(status), status)),
  )
}

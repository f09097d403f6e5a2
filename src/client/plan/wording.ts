import { diff } from 'node:util'
import { serialize } from '../text/serialize.ts'
import type { Change } from './report.ts'

/** The diff's memory grows with the square of the number of lines. */
const LINES_COMPARED = 2000

/** What a change is about: a path, or for a move both of them. */
export function subjectOf({ path, from, fromStack, toStack }: Change): string {
  if (from === undefined) return path
  const inStack = (stack: string | undefined): string => (stack === undefined ? '' : ` in HeatStack ${stack}`)
  return `${from}${inStack(fromStack)} -> ${path}${inStack(toStack)}`
}

export function summary(changes: readonly Change[]): string {
  if (changes.length === 0) return 'No resource changes.'
  const counts = [...Map.groupBy(changes, ({ action }) => action)].map(
    ([action, all]) => `${all.length} to ${action.toLowerCase()}`,
  )
  const losses = changes.filter(({ losesData }) => losesData).length
  return `Plan: ${counts.join(', ')}.${losses > 0 ? ` ${losses} would lose data.` : ''}`
}

export function warningsOf({ losesData, physicalId = 'it', reason, irreversible, early }: Change): string[] {
  const loss = `DATA LOSS: what is stored on ${physicalId} is destroyed${reason ? `; ${reason}` : ''}.`
  const why = early ? 'the old object is deleted before the rest has succeeded' : 'a rollback cannot undo this'
  return [...(losesData ? [loss] : []), ...(irreversible ? [`IRREVERSIBLE: ${why}.`] : [])]
}

function linesOf(value: unknown): string[] {
  if (value === undefined) return []
  return (typeof value === 'string' ? value : serialize(value, 'yaml')).replace(/\n$/, '').split('\n')
}

/** Each line of two values, with 1 if only the old value has it and -1 if only the new one. Undefined if they are too long. */
export function lineEdits(before: unknown, after: unknown): (readonly [side: -1 | 0 | 1, text: string])[] | undefined {
  const [left, right] = [linesOf(before), linesOf(after)]
  return left.length + right.length > LINES_COMPARED ? undefined : diff(left, right)
}

import { diff } from 'node:util'
import type { Change, Difference, PlanReport } from '../../client/plan/report.ts'
import { listObjects } from '../../client/text/list-objects.ts'
import { serialize } from '../../client/text/serialize.ts'
import { formatMoveEntry, type MoveEntry } from '../../engine/model/moves.ts'
import { hangingIndent } from './layout.ts'
import { asText } from './present.ts'
import { oneLine, colorize, type Style } from './style.ts'

const LINES_SHOWN = 20
/** The diff's memory grows with the square of the number of lines. */
const LINES_COMPARED = 2000
const SHORT_VALUE = 100

const ACTION_STYLES = new Map<string, readonly [sign: string, style: Style]>([
  ['Create', ['+', 'green']],
  ['Adopt', ['<', 'cyan']],
  ['Move', ['>', 'cyan']],
  ['Update', ['~', 'yellow']],
  ['Rebuild', ['!', 'red']],
  ['Replace', ['!', 'red']],
  ['Delete', ['-', 'red']],
])

export function planLines(
  { inputs, changes, needsApproval, warnings, leftOut }: PlanReport,
  width: number,
  suggestedMoves: readonly MoveEntry[] = [],
): string[] {
  const paragraphs = [
    inputs.length > 0 ? hangingIndent('Changed input: ', inputs.join(', '), width) : [],
    changeLines(changes ?? [], width),
    suggestionLines([...(changes ?? []).flatMap(({ moved }) => moved ?? []), ...suggestedMoves]),
    [
      ...warnings.flatMap((text) => hangingIndent(`${colorize('red', 'WARNING')} `, text, width)),
      ...leftOut.flatMap((text) => hangingIndent('Left out: ', text, width)),
      ...(changes
        ? hangingIndent('', summary(changes) + (needsApproval ? ' It needs approval.' : ''), width).map((line) =>
            colorize('bold', line),
          )
        : []),
    ],
  ]
  return paragraphs.filter(({ length }) => length > 0).flatMap((lines, index) => (index > 0 ? ['', ...lines] : lines))
}

/** The entries are not wrapped, so that they can be copied. */
function suggestionLines(entries: readonly MoveEntry[]): string[] {
  const lines = [...new Set(entries.map(formatMoveEntry))].map((entry) => `    - ${oneLine(entry)}`)
  return lines.length > 0
    ? ["To keep what has only been renamed, add this to the HeatStack's spec:", '  moved:', ...lines]
    : []
}

/** What a change is about: a path, or for a move both of them. */
function subjectOf({ path, from, fromStack, toStack }: Change): string {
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

/** A sentence to append to a question. Empty if no data is lost. */
export function describeLosses(changes: readonly Change[]): string {
  const lost = changes.filter(({ losesData }) => losesData)
  return lost.length > 0 ? ` DATA LOSS: ${listObjects(lost)}.` : ''
}

export function changeLines(changes: readonly Change[], width: number): string[] {
  return changes.flatMap((change) => {
    const { action, type, properties = [], differences } = change
    const [sign, style] = ACTION_STYLES.get(action) ?? ['?', 'yellow']
    const verb = `${sign} ${(style === 'red' ? action.toUpperCase() : action.toLowerCase()).padEnd(7)} `
    const forces = (property: string): string =>
      style === 'red' && properties.includes(property)
        ? ` (forces the ${action === 'Rebuild' ? 'rebuild' : 'replacement'})`
        : ''
    const details = differences
      ? differences.flatMap((each) => differenceLines(each, forces(each.property), width))
      : properties.flatMap((property) => hangingIndent('    ', property + forces(property), width))
    return [
      ...hangingIndent(colorize(style, verb), `${oneLine(subjectOf(change))} (${oneLine(type)})`, width),
      ...details,
      ...(change.conditional
        ? hangingIndent('    ', 'Only if a value that is not known until applied turns out so.', width)
        : []),
      ...(change.reason && !change.losesData ? hangingIndent('    ', `Reason: ${oneLine(change.reason)}.`, width) : []),
      ...warningsOf(change).flatMap((text) => hangingIndent('    ', text, width).map((line) => colorize('red', line))),
    ]
  })
}

function warningsOf({ losesData, physicalId = 'it', reason, irreversible, early }: Change): string[] {
  const loss = `DATA LOSS: what is stored on ${physicalId} is destroyed${reason ? `; ${reason}` : ''}.`
  const why = early ? 'the old object is deleted before the rest has succeeded' : 'a rollback cannot undo this'
  return [...(losesData ? [oneLine(loss)] : []), ...(irreversible ? [`IRREVERSIBLE: ${why}.`] : [])]
}

function differenceLines({ property, before, after }: Difference, remark: string, width: number): string[] {
  const [old = '', now = ''] = [before, after].map((value) =>
    value === undefined ? '(not set)' : asText(value) || "''",
  )
  if (![old, now].some((text) => text.includes('\n') || text.length > SHORT_VALUE)) {
    return hangingIndent('    ', `${oneLine(property)}: ${old} -> ${now}${remark}`, width)
  }
  const [left = [], right = []] = [before, after].map(linesOf)
  const tooLong = left.length + right.length > LINES_COMPARED
  // `util.diff` gives 1 for a line that only its first argument has.
  const edits = tooLong ? [] : diff(left, right).filter(([side]) => side !== 0)
  const lines = edits.slice(0, LINES_SHOWN).flatMap(([side, text]) => {
    return hangingIndent(side === 1 ? '      - ' : '      + ', text, width).map((line) =>
      colorize(side === 1 ? 'red' : 'green', line),
    )
  })
  const more = tooLong
    ? 'too long to compare'
    : edits.length > LINES_SHOWN && `and ${edits.length - LINES_SHOWN} more lines`
  return [
    ...hangingIndent('    ', `${oneLine(property)}:${remark}`, width),
    ...lines,
    ...(more ? [`      ${more}`] : []),
  ]
}

function linesOf(value: unknown): string[] {
  if (value === undefined) return []
  return (typeof value === 'string' ? value : serialize(value, 'yaml')).replace(/\n$/, '').split('\n')
}

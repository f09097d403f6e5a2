import type { Change, Difference, PlanReport } from '../../client/plan/report.ts'
import { listObjects } from '../../client/text/list-objects.ts'
import { lineEdits, subjectOf, summary, warningsOf } from '../../client/plan/wording.ts'
import { formatMoveEntry, type MoveEntry } from '../../engine/model/moves.ts'
import { hangingIndent } from './layout.ts'
import { asText } from './present.ts'
import { oneLine, colorize, type Style } from './style.ts'

const LINES_SHOWN = 20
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
      ...warningsOf(change).flatMap((text) =>
        hangingIndent('    ', oneLine(text), width).map((line) => colorize('red', line)),
      ),
    ]
  })
}

function differenceLines({ property, before, after }: Difference, remark: string, width: number): string[] {
  const [old = '', now = ''] = [before, after].map((value) =>
    value === undefined ? '(not set)' : asText(value) || "''",
  )
  if (![old, now].some((text) => text.includes('\n') || text.length > SHORT_VALUE)) {
    return hangingIndent('    ', `${oneLine(property)}: ${old} -> ${now}${remark}`, width)
  }
  const compared = lineEdits(before, after)
  const edits = compared?.filter(([side]) => side !== 0) ?? []
  const lines = edits.slice(0, LINES_SHOWN).flatMap(([side, text]) => {
    return hangingIndent(side === 1 ? '      - ' : '      + ', text, width).map((line) =>
      colorize(side === 1 ? 'red' : 'green', line),
    )
  })
  const more = !compared
    ? 'too long to compare'
    : edits.length > LINES_SHOWN && `and ${edits.length - LINES_SHOWN} more lines`
  return [
    ...hangingIndent('    ', `${oneLine(property)}:${remark}`, width),
    ...lines,
    ...(more ? [`      ${more}`] : []),
  ]
}

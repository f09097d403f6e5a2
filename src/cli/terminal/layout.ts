import { wrapText, widthOf } from './measure.ts'
import { sanitize, oneLine, colorize, statusStyle } from './style.ts'

const GAP = '  '
/** A last column of prose that would be narrower than this goes under its row instead. */
const NARROWEST_PROSE = 28

/** A pipe has no width, so each row stays on one line for grep. */
export function terminalWidth(): number {
  return process.stdout.isTTY ? process.stdout.columns || 80 : Infinity
}

export function pad(text: string, width: number): string {
  return text + ' '.repeat(Math.max(0, width - widthOf(text)))
}

export function widest(texts: readonly string[]): number {
  return texts.reduce((most, text) => Math.max(most, widthOf(text)), 0)
}

/** Wraps a text that follows `first`, and indents its further lines by the width of `first`. */
export function hangingIndent(first: string, text: string, width: number): string[] {
  const indent = widthOf(first)
  return wrapText(sanitize(text), width - indent).map((line, i) =>
    ((i === 0 ? first : ' '.repeat(indent)) + line).trimEnd(),
  )
}

/** Cuts off the start, because paths differ most at their end. */
export function shorten(text: string, width: number): string {
  if (widthOf(text) <= width) return text
  const characters = [...text].slice(-width)
  while (characters.length > 0 && widthOf(characters.join('')) >= width) characters.shift()
  return `…${characters.join('')}`
}

export type Field = readonly [label: string, value: string | undefined]

export function fields(all: readonly Field[], width: number, indent = ''): string[] {
  const given = all.flatMap(([label, value]) => (value === undefined ? [] : [{ label: `${oneLine(label)}:`, value }]))
  const labelWidth = Math.min(widest(given.map(({ label }) => label)), width / 3)
  return given.flatMap(({ label, value }) => hangingIndent(indent + pad(label, labelWidth) + GAP, value, width))
}

type Cells = readonly (string | undefined)[]

/** Nothing is cut off. In a narrow terminal the last `movableColumns` go under their row, and the others wrap. */
export function table(head: readonly string[], body: readonly Cells[], width: number, movableColumns = 0): string[] {
  const rows = [head, ...body].map((row) => head.map((_, column) => oneLine(row[column] ?? '')))
  const widths = head.map((_, column) => widest(rows.map((row) => row[column] ?? '')))
  const excess = (): number => widths.reduce((sum, each) => sum + each + GAP.length, -GAP.length) - width
  while (excess() > 0 && widths.length > head.length - movableColumns) {
    const isProse = head[widths.length - 1] === 'REASON'
    if (isProse && (widths.at(-1) ?? 0) - excess() >= NARROWEST_PROSE) widths.push(-excess() + (widths.pop() ?? 0))
    else widths.pop()
  }
  while (excess() > 0 && Math.max(...widths) > 1) {
    const most = Math.max(...widths)
    widths[widths.indexOf(most)] = most - 1
  }
  return rows.flatMap((row, index) => {
    const below = index === 0 ? [] : row.slice(widths.length).filter((text) => text !== '')
    const lines = rowLines(row, widths, head.indexOf('STATUS'))
    return [
      ...lines.map((line) => colorize(index === 0 ? 'bold' : undefined, line)),
      ...below.flatMap((text) => hangingIndent('    ', text, width)).map((line) => colorize('dim', line)),
    ]
  })
}

function rowLines(row: readonly string[], widths: readonly number[], statusColumn: number): string[] {
  const cells = widths.map((width, column) => {
    const text = row[column] ?? ''
    const lines = widthOf(text) > width ? wrapText(text, width) : [text]
    return column === statusColumn ? lines.map((line) => colorize(statusStyle(text), line)) : lines
  })
  return Array.from({ length: Math.max(...cells.map(({ length }) => length)) }, (_, line) =>
    cells
      .map((cell, column) => pad(cell[line] ?? '', widths[column] ?? 0))
      .join(GAP)
      .trimEnd(),
  )
}

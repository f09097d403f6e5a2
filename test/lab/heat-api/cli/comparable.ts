import { DIFFERENCES } from './differences.ts'
import { type Answer, parsed, type Printed } from './terminal.ts'

/** What is generated, and so differs between any two runs. */
const GENERATED: readonly (readonly [RegExp, string])[] = [
  [/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g, '<id>'],
  [/\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?Z?/g, '<time>'],
  [/http:\/\/127\.0\.0\.1:\d+/g, '<host>'],
  [/\/[\w/-]*heatstack-terminal-\w+/g, '/<folder>'],
  [/(?<=\w)-[a-z0-9]{12}\b/g, '-<suffix>'],
]

function steady(text: string): string {
  return GENERATED.reduce((result, [pattern, name]) => result.replaceAll(pattern, name), text)
}

const byText = (a: unknown, b: unknown): number => JSON.stringify(a).localeCompare(JSON.stringify(b))

/** Heat lists resources, outputs and keys in no fixed order. */
function sorted(value: Printed): Printed {
  if (Array.isArray(value)) return value.map(sorted).toSorted(byText)
  if (typeof value === 'string') return /^[[{]/.test(value) && parsed(value) !== value ? sorted(parsed(value)) : value
  if (value === null || typeof value !== 'object') return value
  return Object.fromEntries(
    Object.keys(value)
      .toSorted()
      .map((key) => [key, key === 'lines' ? value[key] : sorted(value[key])]),
  )
}

/** A table's rows, with the lines of one cell joined. */
function rowsOf(text: string): Printed[] {
  const rows: string[][] = []
  for (const line of text.split('\n').filter((each) => each.startsWith('|'))) {
    const cells = line
      .split('|')
      .slice(1, -1)
      .map((cell) => cell.trim())
    rows.push(cells[0] === '' ? rows.pop()!.map((cell, index) => `${cell} ${cells[index]}`.trim()) : cells)
  }
  const [head = [], ...body] = rows
  if (/^(Property|Field)$/.test(head[0] ?? '')) return [Object.fromEntries(body)]
  return body.map((cells) => Object.fromEntries(cells.map((cell, index) => [head[index], cell])))
}

/** An answer as data. Lines outside tables, such as events, keep their order. */
function dataOf(text: string): Printed {
  if (parsed(text) !== text) return sorted(parsed(text))
  const lines = text.split('\n').filter((line) => !/^[|+]|^\s*$/.test(line))
  return { lines: lines.map((line) => line.trim()), rows: sorted(rowsOf(text)) }
}

/** An answer without what is generated, and without what is known to differ from Heat's. */
export function comparable({ command, stdout }: Answer): Printed {
  const applying = DIFFERENCES.filter(([pattern]) => pattern.test(command))
  return sorted(applying.reduce((data, [, , leaveOut]) => leaveOut(data), dataOf(steady(stdout))))
}

import { styleText } from 'node:util'

export type Style = 'red' | 'green' | 'yellow' | 'cyan' | 'bold' | 'dim'

/** Leaves the text alone in a pipe and under NO_COLOR. */
export function colorize(style: Style | undefined, text: string): string {
  return style ? styleText(style, text) : text
}

export function statusStyle(status: string): Style | undefined {
  if (status.endsWith('FAILED')) return 'red'
  if (status.endsWith('IN_PROGRESS') || status === 'ROLLBACK_COMPLETE') return 'yellow'
  return status.endsWith('COMPLETE') ? 'green' : undefined
}

/** Names and reasons come from templates, guests and clouds, so control characters and escape sequences are replaced. */
export function sanitize(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replaceAll('\t', '  ')
    .replaceAll(/(?!\n)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '\ufffd')
}

export function oneLine(text: string): string {
  return sanitize(text).replaceAll(/\s*\n\s*/g, ' ')
}

export function note(message: string, kind: 'note' | 'warning' = 'note'): void {
  printToStderr(`${kind}: ${message}`)
}

export function warn(message: string): void {
  note(message, 'warning')
}

/** Writes to standard error. Long lines are wrapped at spaces, except for commands, which must stay whole to be copied. */
export function printToStderr(message: string): void {
  const { isTTY, columns } = process.stderr
  const lines = sanitize(message).split('\n')
  const reflow = (line: string): string => (line.includes('kubectl ') ? line : breakAtSpaces(line, columns || 80))
  console.error((isTTY ? lines.map(reflow) : lines).join('\n'))
}

/** Leaves a longer word whole, since it may be a path or an id. */
function breakAtSpaces(line: string, width: number): string {
  if (line.length <= width) return line
  const indent = ' '.repeat(line.search(/\S|$/))
  const room = Math.max(1, width - indent.length - 2)
  return indent + (line.match(new RegExp(`\\S.{0,${room - 1}}(?= |$)|\\S+`, 'g')) ?? []).join(`\n${indent}  `)
}

export function printLines(lines: readonly string[]): void {
  if (lines.length > 0) process.stdout.write(`${lines.join('\n')}\n`)
}

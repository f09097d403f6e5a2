const QUOTED = String.raw`"[^"\\]*(?:\\[^][^"\\]*)*"|'[^']*(?:''[^']*)*'`
const PROPERTIES = String.raw`(?:[&!]\S*[ \t]+){0,2}`
/** Indentation, list dashes and a key: all that comes before a value on its line. */
const LEAD = new RegExp(
  String.raw`( *)((?:[-?:](?: +|$))*)(${PROPERTIES}(?:(?:${QUOTED})[ \t]*|[^\s"'[{#|>&!](?:(?![ \t]#).)*?):(?:[ \t]+|$))?(?:[&!]\S*[ \t]*){0,2}`,
  'my',
)
const FLOW_TOKEN = new RegExp(
  String.raw`\s+|#.*|${QUOTED}|[[\]{},:?]|[&!][^\s,[\]{}]*|(?:[^\s,[\]{}:]+|:(?![\s,[\]{}])|\s+(?![\s#]))+`,
  'y',
)

export interface Padded {
  readonly text: string
  /** Spaces added to each line, by line number. */
  readonly padding: ReadonlyMap<number, number>
}

/**
 * PyYAML lets a bracketed or quoted value continue at any indentation, where YAML 1.2 and js-yaml want it deeper than
 * its key. Indenting those lines changes no value. Gives undefined if the text would outgrow `maxLength`.
 */
export function indentContinuations(text: string, maxLength: number): Padded | undefined {
  const padding = new Map<number, number>()
  const lines = text.split('\n')
  let length = text.length
  let [parent, inScalar, offset, flowEnd] = [-1, false, 0, 0]
  for (const [index, line] of lines.entries()) {
    if (offset < flowEnd) {
      length += parent + 1
      if (length > maxLength) return undefined
      padding.set(index + 1, parent + 1)
      lines[index] = ' '.repeat(parent + 1) + line
    } else if (!/^\s*(#|$)|^(---|%)/.test(line) && !(inScalar && line.search(/[^ ]/) > parent)) {
      const lead = readLead(line)
      parent = lead.parent ?? parent
      const first = line.charAt(lead.length)
      inScalar = /[^"'[{#]/.test(first)
      if (/["'[{]/.test(first)) flowEnd = endOfFlow(text, offset + lead.length)
    }
    offset += line.length + 1
  }
  return { text: lines.join('\n'), padding }
}

function readLead(line: string): { length: number; parent: number | undefined } {
  LEAD.lastIndex = 0
  const [lead = '', indent = '', dashes = '', key] = LEAD.exec(line) ?? []
  if (key !== undefined) return { length: lead.length, parent: indent.length + dashes.length }
  return { length: lead.length, parent: dashes ? indent.length + dashes.trimEnd().length - 1 : undefined }
}

function endOfFlow(text: string, start: number): number {
  let depth = 0
  FLOW_TOKEN.lastIndex = start
  do {
    const token = FLOW_TOKEN.exec(text)?.[0]
    if (token === undefined) return text.length
    if (token === '[' || token === '{') depth++
    if (token === ']' || token === '}') depth--
  } while (depth > 0)
  return FLOW_TOKEN.lastIndex
}

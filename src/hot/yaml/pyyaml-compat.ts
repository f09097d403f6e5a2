import { YamlError } from './compose.ts'

const QUOTED = String.raw`"[^"\\]*(?:\\[^][^"\\]*)*"|'[^']*(?:''[^']*)*'`
const PROPERTIES = String.raw`(?:[&!]\S*[ \t]+){0,2}`
/** Indentation, list dashes and a key: all that comes before a value on its line. */
const LEAD = new RegExp(
  String.raw`^( *)((?:[-?:](?: +|$))*)(${PROPERTIES}(?:(?:${QUOTED})[ \t]*|[^\s"'[{#|>&!](?:(?![ \t]#).)*?):(?:[ \t]+|$))?(?:[&!]\S*[ \t]*){0,2}`,
)
const FLOW_TOKEN = new RegExp(
  String.raw`\s+|#.*|${QUOTED}|[[\]{},:?]|[&!][^\s,[\]{}]*|(?!["'])(?:[^\s,[\]{}:]+|:(?![\s,[\]{}])|\s+(?![\s#,[\]{}]|:\s))+`,
  'y',
)

export interface Relaxed {
  readonly text: string
  /** `text` with a letter for each `-` that stands alone in brackets, which js-yaml does not take for a value. */
  readonly forParser: string
  /** Spaces added to the start of each line, by line number. */
  readonly padding: ReadonlyMap<number, number>
}

/**
 * js-yaml follows YAML 1.2, which wants a bracketed or quoted value to continue deeper than its key and with no tab
 * beside its brackets; PyYAML minds neither, but refuses a tab at the start of any other line. This rewrites white
 * space so that js-yaml agrees, changing no value. Throws YamlFault.
 */
export function relax(text: string, maxLength: number): Relaxed {
  const padding = new Map<number, number>()
  const edits: Edits = { blanks: new Set(), dashes: new Set() }
  let [parent, inScalar, offset, flowEnd, length] = [-1, false, 0, 0, text.length]
  for (const [index, line] of text.split('\n').entries()) {
    const start = offset
    offset += line.length + 1
    const indent = line.search(/[^ ]|$/)
    const continues = start < flowEnd
    if (!continues && inScalar && indent > parent) continue
    if (!continues && line[indent] === '\t')
      throw new YamlError('this line is indented with a tab; use spaces', start + indent)
    if (continues || (!inScalar && /[|>]/.test(line.charAt(indent)) && indent === parent)) {
      padding.set(index + 1, parent + 1)
      if ((length += parent + 1) > maxLength)
        throw new YamlError('too many lines are indented less than their key', start)
    }
    if (continues || /^ *(#|$)|^(---|%)/.test(line)) continue
    const lead = readLead(line)
    parent = lead.parent ?? parent
    const first = line.charAt(lead.length)
    inScalar = /[^"'[{#]/.test(first)
    if (!/["'[{]/.test(first)) continue
    for (let at = lead.length - 1; /[ \t]/.test(line.charAt(at)); at--) edits.blanks.add(start + at)
    flowEnd = endOfFlow(text, start + lead.length, edits)
  }
  const pad = (edited: string): string =>
    edited
      .split('\n')
      .map((line, index) => ' '.repeat(padding.get(index + 1) ?? 0) + line)
      .join('\n')
  const blanked = overwrite(text, edits.blanks, ' ')
  return { text: pad(blanked), forParser: pad(overwrite(blanked, edits.dashes, 'x')), padding }
}

/** Offsets of characters to change. */
interface Edits {
  readonly blanks: Set<number>
  readonly dashes: Set<number>
}

function overwrite(text: string, offsets: ReadonlySet<number>, char: string): string {
  return offsets.size === 0
    ? text
    : text
        .split('')
        .map((old, at) => (offsets.has(at) ? char : old))
        .join('')
}

function readLead(line: string): { length: number; parent: number | undefined } {
  const [lead = '', indent = '', dashes = '', key] = LEAD.exec(line) ?? []
  if (key !== undefined) return { length: lead.length, parent: indent.length + dashes.length }
  return { length: lead.length, parent: dashes ? indent.length + dashes.trimEnd().length - 1 : undefined }
}

function endOfFlow(text: string, start: number, { blanks, dashes }: Edits): number {
  const open: number[] = []
  FLOW_TOKEN.lastIndex = start
  do {
    const at = FLOW_TOKEN.lastIndex
    const token = FLOW_TOKEN.exec(text)?.[0]
    if (token === undefined && at < text.length) throw new YamlError('this quote is never closed', at)
    if (token === undefined) throw new YamlError('this bracket is never closed', open.at(-1) ?? start)
    if (token === '[' || token === '{') open.push(at)
    if (token === ']' || token === '}') open.pop()
    if (/^\s/.test(token)) for (const { index } of token.matchAll(/\t/g)) blanks.add(at + index)
    if (token === '-' && /[,[\]{}]/.test(text.charAt(at + 1))) dashes.add(at)
    if (/^["'[\]{},]/.test(token) && text[FLOW_TOKEN.lastIndex] === '#')
      blankComment(text, FLOW_TOKEN.lastIndex, blanks)
  } while (open.length > 0)
  return FLOW_TOKEN.lastIndex
}

/** YAML 1.2 wants a space before a comment. */
function blankComment(text: string, start: number, blanks: Set<number>): void {
  for (let at = start; at < text.length && text[at] !== '\n'; at++) blanks.add(at)
}

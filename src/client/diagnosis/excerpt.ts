import { SecretIndex } from '../../engine/masking/secret-index.ts'
import { MASK } from '../../hot/value/value.ts'
import { looksSecret } from '../text/secret-names.ts'
import type { DiagnosisSources } from './diagnose.ts'

const LINES_BEFORE = 2
const MAX_LINES_AFTER = 10
/** A template in JSON may be one line. */
const LONGEST_LINE = 160
const ENTRY = /(["']?)([\w.$%-]+)\1\s*[:=]\s*/g

export interface Excerpt {
  readonly file: string
  readonly line: number
  readonly lines: readonly { readonly number: number; readonly text: string }[]
}

const indentOf = (line: string): number => line.search(/\S/)

/** The entry at a place, with what is under it. Undefined for a file that is secret or out of reach. */
export function excerptOf(
  { file: path, line }: { readonly file: string; readonly line: number },
  { input, staticGraph, details }: DiagnosisSources,
): Excerpt | undefined {
  const file = input && [input.template, ...input.files, ...input.environments].find((each) => each.path === path)
  if (!file || file.secret) return undefined
  const properties = details.state?.all().map((instance) => instance.properties) ?? []
  const secrets = new SecretIndex([input.parameters, staticGraph?.parameters ?? null, ...properties])
  const hasHidden = /\b(hidden|NoEcho)\b/.test(file.text)
  const isEnvironment = input.environments.includes(file)
  const hides = (key: string): boolean => isEnvironment || looksSecret(key) || (hasHidden && /^default$/i.test(key))
  const all = maskValues(file.text.split(/\r\n?|\n/), hides, isEnvironment)
  const own = all[line - 1]
  if (own === undefined) return undefined
  const after = all.slice(line, line + MAX_LINES_AFTER)
  const end = after.findIndex((text) => indentOf(text) <= indentOf(own))
  const first = Math.max(1, line - (indentOf(all[line - 2] ?? '') < indentOf(own) ? 1 : LINES_BEFORE))
  const lines = all.slice(first - 1, line + (end < 0 ? after.length : end)).map((text, index) => {
    const shown = secrets.scrubWhole(text)
    return { number: first + index, text: shown.length > LONGEST_LINE ? `${shown.slice(0, LONGEST_LINE)}…` : shown }
  })
  return { file: path, line, lines }
}

/** A template that does not load cannot say what is hidden, so names decide too. A function's call gives nothing away. */
function maskValues(lines: readonly string[], hides: (key: string) => boolean, keepsSections: boolean): string[] {
  let maskedBelow = Infinity
  return lines.map((line) => {
    const indent = indentOf(line)
    if (indent < 0) return line
    if (indent > maskedBelow) return ' '.repeat(indent) + MASK
    maskedBelow = Infinity
    for (const { index, 0: entry, 2: key = '' } of line.matchAll(ENTRY)) {
      const value = line.slice(index + entry.length)
      const opensMap = value === '' && (keepsSections || !/^default$/i.test(key))
      if (!hides(key) || opensMap || /^\{\s*["']?(get_|Ref\b|type\b)/.test(value)) continue
      maskedBelow = indent
      return line.slice(0, index + entry.length) + (value === '' ? '' : MASK)
    }
    return line
  })
}

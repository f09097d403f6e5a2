import { secretMasker } from '../../engine/index.ts'
import { MASK } from '../../hot/value/value.ts'
import { looksSecret } from '../text/secret-names.ts'
import type { DiagnosisSources, Excerpt } from './diagnosis.ts'

const LINES_BEFORE = 2
const MAX_LINES_AFTER = 10
/** A template in JSON may be one line. */
const LONGEST_LINE = 160
const ENTRY = /(["']?)([\w.$%-]+)\1\s*[:=]\s*/g

const indentOf = (line: string): number => line.search(/\S/)

/** The YAML entry at a line, with what is nested in it. Undefined for a file that is secret or cannot be read. */
export function excerptOf(
  { file: path, line }: { readonly file: string; readonly line: number },
  { input, staticGraph, details }: DiagnosisSources,
): Excerpt | undefined {
  const file = input && [input.template, ...input.files, ...input.environments].find((each) => each.path === path)
  if (!file || file.secret) return undefined
  const parameters = [input.parameters, staticGraph?.parameters ?? null]
  const maskSecrets = details.state?.secretMasker(parameters) ?? secretMasker(parameters)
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
    const shown = maskSecrets(text)
    return { number: first + index, text: shown.length > LONGEST_LINE ? `${shown.slice(0, LONGEST_LINE)}…` : shown }
  })
  return { file: path, line, lines }
}

/**
 * Masks values by the names of their keys, because a template that does not load cannot say what is hidden. A function
 * call such as `get_param` has no secret in it, and stays.
 */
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

import { findInvisible, nameInvisible } from '../../hot/value/invisible.ts'
import { isVerbatim, type CloudOptions, settingsError, withoutLineBreak } from './options.ts'
import { shellCommands } from './shell-commands.ts'

/** A value that only running the script would give: from a prompt, a command, a condition or the caller's environment. */
interface Unresolved {
  readonly line: number
  readonly conditional: boolean
}
type Variables = Map<string, string | Unresolved>

const ASSIGNMENT = /^([A-Za-z_]\w*)=/
const DECLARERS = new Set(['export', 'declare', 'typeset', 'readonly'])
const PIECE = /'([^']*)'|"((?:[^"\\]|\\.)*)"|((?:\$\{[^}$]*\}|[^\s'"\\;]|\\.)+)/gy
const SPECIAL = /\\(.)|\$\{(\w+)(?::?[-=]([^}$]*))?\}|\$([A-Za-z_]\w*)|\$[({\d]|`/g
const SWALLOWED_LINE = /[\r\n\u0085\u2028\u2029](?:export )?OS_\w+=/
const LONGEST_VALUE = 8192
const LONGEST_SCRIPT = 65_536

function expand(text: string, quoted: boolean, variables: Variables): string | undefined {
  let known = true
  let room = LONGEST_VALUE
  const expanded = text.replace(SPECIAL, (all, escaped?: string, braced?: string, fallback?: string, bare?: string) => {
    if (escaped !== undefined) return !quoted || '$`"\\'.includes(escaped) ? escaped : all
    const value = variables.get(braced ?? bare ?? '') || fallback?.replace(/^(["'])(.*)\1$/, '$2')
    if (typeof value === 'string' && (room -= value.length) >= 0) return value
    known = false
    return ''
  })
  return known ? expanded : undefined
}

/** One shell word. Undefined if its value cannot be told without running something. */
function word(text: string, variables: Variables): string | undefined {
  const pieces = [...text.matchAll(PIECE)]
  const rest = text.slice(pieces.reduce((length, [piece]) => length + piece.length, 0))
  const values = pieces.map(([, single, double, bare]) => single ?? expand(double ?? bare ?? '', !bare, variables))
  const value = values.includes(undefined) || /^[^\s;]/.test(rest) ? undefined : values.join('')
  return value !== undefined && value.length <= LONGEST_VALUE ? value : undefined
}

/** Without `export` or the like, assignments in front of a program are for that program alone. */
function assignedBy(words: readonly string[]): readonly string[] {
  return DECLARERS.has(words[0] ?? '') || words.every((text) => ASSIGNMENT.test(text)) ? words : []
}

/** Reads the script's assignments and runs nothing. The Secret's own keys win over them. */
function assignments(script: string, keys: ReadonlyMap<string, string>): Variables {
  const variables: Variables = new Map(keys)
  for (const { line, words, conditional } of shellCommands(script)) {
    // Horizon's files unset a variable on the condition that it is empty, which changes nothing.
    if (words[0] === 'unset' && !conditional) for (const name of words) if (!keys.has(name)) variables.delete(name)
    for (const text of assignedBy(words)) {
      const [prefix, name] = ASSIGNMENT.exec(text) ?? []
      if (prefix === undefined || name === undefined || keys.has(name)) continue
      const value = conditional ? undefined : word(text.slice(prefix.length), variables)
      variables.set(name, value ?? { line, conditional })
    }
  }
  return variables
}

/**
 * A control character or an unclosed quote would hide assignments, and the login would then use defaults in their
 * place.
 */
function checkScript(place: string, script: string): void {
  if (script.length > LONGEST_SCRIPT) throw settingsError(place, 'too long for an openrc file')
  const line = script.split(/\r?\n/).findIndex((text) => /[\0-\x08\x0a-\x1f]/.test(text)) + 1
  if (line > 0)
    throw settingsError(`${place}:${line}`, 'a control character or a lone carriage return; save it as plain text')
  for (const [index, text] of script.split('\n').entries()) {
    const invisible = findInvisible(withoutQuotesAndComment(text))
    if (invisible)
      throw settingsError(`${place}:${index + 1}`, `${nameInvisible(invisible)} outside quotes; retype the line`)
  }
  const unclosed = shellCommands(script).find(({ words }) => words.some((text) => /\n *(export +)?OS_\w+=/.test(text)))
  if (unclosed) throw settingsError(`${place}:${unclosed.line}`, 'a quote is not closed before the next OS_ variable')
}

function withoutQuotesAndComment(line: string): string {
  return line.replaceAll(/'[^']*'|"(?:[^"\\]|\\.)*"|(?<=^|[ \t])#.*|^\ufeff/g, '')
}

/** Classic Mac OS and some editors end lines with a carriage return alone, or with a Unicode line break. */
function withLineFeeds(script: string): string {
  return script.trimEnd().includes('\n') ? script : script.replaceAll(/\r\n?|[\u0085\u2028\u2029]/g, '\n')
}

/** `kubectl create secret --from-env-file` splits at line feeds only, so with other endings one key gets the whole file. */
function checkKeys(keys: ReadonlyMap<string, string>): void {
  const [key] = keys.entries().find(([name, text]) => name.startsWith('OS_') && SWALLOWED_LINE.test(text)) ?? []
  if (key === undefined) return
  throw settingsError(
    `the Secret's key ${key}`,
    'it holds further OS_ lines, as happens when a file ends its lines with a bare carriage return',
    'Save the file with Unix line endings, and create the Secret again.',
  )
}

function spell(option: string): string {
  return `OS_${option.toUpperCase()}`
}

/** From `OS_*` keys, an openrc file under any key, or both. Undefined if the Secret has neither. */
export function readOpenrc(keys: ReadonlyMap<string, string>): CloudOptions | undefined {
  checkKeys(keys)
  const scripts = [...keys]
    .filter(([key, text]) => !key.startsWith('OS_') && /\bOS_AUTH_URL=|^\s*(export +)?OS_PROFILE=/m.test(text))
    .map(([key, text]) => [key, withLineFeeds(text)] as const)
  if (scripts.length > 1) {
    throw settingsError(
      'the Secret',
      `it has several openrc files (${scripts.map(([key]) => key).join(', ')}); keep one`,
    )
  }
  const [script] = scripts
  if (!script && ![...keys.keys()].some((key) => key.startsWith('OS_') && key !== 'OS_CLOUD')) return undefined
  const place = script?.[0] ?? 'the Secret'
  if (script) checkScript(place, script[1])
  const own = new Map([...keys].map(([key, text]) => [key, withoutLineBreak(text)]))
  const variables = assignments(script?.[1] ?? '', own)
  const get = (option: string): string | undefined => {
    const value = variables.get(spell(option))
    if (typeof value !== 'object') return (isVerbatim(option) ? value : value?.trim()) || undefined
    // A path only ever stands for the Secret's key of the same purpose.
    if (['cacert', 'cert', 'key'].includes(option)) return option
    if (value.conditional) {
      throw settingsError(
        `${place}:${value.line}`,
        `${spell(option)} is set inside a condition, a loop or a function, and the script is never run`,
        `Add a key ${spell(option)} to the Secret, or set it on a line of its own outside the condition.`,
      )
    }
    throw settingsError(
      `${place}:${value.line}`,
      `${spell(option)} comes from a prompt, a command or a variable, and the script is never run`,
      `Add a key ${spell(option)} to the Secret, or write the value in single quotes.`,
    )
  }
  const names = (): string[] => [...variables.keys()].flatMap((key) => /^OS_(.+)/.exec(key)?.[1]?.toLowerCase() ?? [])
  return { place, get, names, spell }
}

import type { SourceFile, StackInput } from '../../hot/core/definition.ts'
import { DEFAULT_LIMITS } from '../../hot/core/limits.ts'
import { TemplateError } from '../../hot/core/template-error.ts'
import { VERSION_KEYS } from '../../hot/evaluate/versions.ts'
import { literalsOf } from '../../hot/template/secret-template.ts'
import { JsonError, loads } from '../../hot/value/json.ts'
import { isDict, isList, Secret, type Term, type Value } from '../../hot/value/value.ts'
import { parseDocument } from '../../hot/yaml/index.ts'

/** As in INI files, YAML, JSON and shell scripts. A value without quotes ends its line, or follows `=` at once. */
const ASSIGNED_PASSWORD =
  /(?:pass(?:word|wd|phrase)?|secret|token|key)["']?[ \t]*[:=][ \t]*(?:"((?:[^"\\\n]|\\.){1,4096})"|'([^'\n]{1,4096})'|([^\s"'{[|>$]\S{0,4096}(?=[ \t]*$)|(?<==)[^\s"'$]\S*))/gim
/** Shorter keys of one case are the usual names of fields, such as `port` or `password`. */
const FIELD_NAME = /^[A-Za-z][a-z_]{0,10}$/

function parsed(file: SourceFile): Value | undefined {
  try {
    return parseDocument(file, DEFAULT_LIMITS, 'yaml').value
  } catch (error) {
    if (error instanceof TemplateError) return undefined
    throw error
  }
}

function parsedJson(text: string): Value | undefined {
  try {
    return /^\s*[[{"]/.test(text) ? loads(text) : undefined
  } catch (error) {
    if (error instanceof JsonError) return undefined
    throw error
  }
}

export function isTemplate(text: string): boolean {
  return VERSION_KEYS.some((key) => text.includes(key))
}

/** The names and types in a template are shown, so it stands for the values that are written in it. */
function contentOf(value: Value): Value {
  const template = typeof value === 'string' && isTemplate(value) ? parsed({ path: '', text: value }) : undefined
  return isDict(template) && VERSION_KEYS.some((key) => template.has(key)) ? literalsOf(template) : value
}

function valuesOf(environment: SourceFile): Value {
  const root = parsed(environment)
  if (!isDict(root)) return environment.text
  return ['parameters', 'parameter_defaults'].map((name) => {
    const section = root.get(name) ?? null
    return isDict(section) ? [...section.values()] : section
  })
}

/** The parts of a term that are marked as secret, or those that are not. */
export function partsOf(term: Term, secret: boolean): Value[] {
  if (isList(term) || isDict(term)) return [...term.values()].flatMap((item) => partsOf(item, secret))
  if (term instanceof Secret) return secret ? [term.value] : []
  return secret || typeof term === 'symbol' ? [] : [term]
}

/** All that an input has from Secrets, whether or not it is valid and whether or not the template uses it. */
export function secretsOfInput({ template, files, environments, parameters }: StackInput): Value[] {
  const texts = [template, ...files].filter(({ secret }) => secret).map(({ text }) => text)
  const values = [...partsOf(parameters, true), ...texts].map(contentOf)
  return [...values, ...environments.filter(({ secret }) => secret).map(valuesOf)]
}

/** The values that a text gives to names such as `password`. */
export function passwordsIn(text: string): string[] {
  return [...text.matchAll(ASSIGNED_PASSWORD)].flatMap(([, double, single, bare]) => {
    const unescaped = double === undefined ? undefined : parsedJson(`"${double}"`)
    return typeof unescaped === 'string' ? unescaped : (double ?? single ?? bare ?? [])
  })
}

/** A secret value, and the pieces of it that a template or a guest may take out and use alone. */
export function piecesOf(value: Value): Value[] {
  if (isList(value)) return value.flatMap(piecesOf)
  if (isDict(value)) {
    const keys = [...value.keys()]
    const withoutValues = new Map(keys.map((key) => [key, null]))
    return [withoutValues, ...keys.filter((key) => !FIELD_NAME.test(key)), ...[...value.values()].flatMap(piecesOf)]
  }
  if (typeof value !== 'string') return [value]
  const json = parsedJson(value)
  if (json !== undefined) return [value, ...piecesOf(json)]
  const text = value.trim()
  const items = text.split(text.includes('\n') ? '\n' : ',')
  // A line with other characters is more likely a command or a setting than a password.
  const alone = items.map((item) => item.trim()).filter((item) => /^[\w+/=@.-]{6,}$/.test(item))
  return [value, ...alone, ...passwordsIn(value)]
}

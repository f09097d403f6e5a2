import { parseEvents, YAMLException, type Event } from 'js-yaml'
import type { SourceFile } from '../core/definition.ts'
import type { PathStep, Value } from '../value/value.ts'
import { JsonError, loads, MAX_DEPTH } from '../value/json.ts'
import { type Limits, nameLimit } from '../core/limits.ts'
import { TemplateError, type Place } from '../core/template-error.ts'
import { Composer, YamlError } from './compose.ts'
import { findInvisibleNear, findPasteMistake } from '../value/paste-hints.ts'
import { relax } from './pyyaml-compat.ts'
import { SourceMap } from './source-map.ts'

export interface Document {
  readonly value: Value
  /** The nearest place to `path` that is written in the file. */
  readonly locate: (path: readonly PathStep[]) => Place
}

/**
 * Reads JSON, or else YAML 1.1 as PyYAML does. Throws TemplateError.
 * The order shows only in `1e3` and `NaN`, which are text in YAML. Heat reads environments, and text that still has its
 * byte order mark, as YAML first.
 */
export function parseDocument(file: SourceFile, limits: Limits, first: 'json' | 'yaml' = 'json'): Document {
  checkSize(file, limits)
  const text = file.text.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n')
  const json = first === 'json' && !file.text.startsWith('\ufeff') ? readJson(file, text) : undefined
  try {
    return json ?? readYaml(file, text.replaceAll('\u0085', '\n'), limits)
  } catch (error) {
    const document = readJson(file, text)
    if (!document) throw error
    return document
  }
}

export function checkSize(file: SourceFile, { templateBytes }: Limits): void {
  const bytes = Buffer.byteLength(file.text)
  if (bytes <= templateBytes) return
  const place = { file: file.path, line: 1, column: 1, path: '' }
  throw TemplateError.at(
    place,
    `the file has ${bytes} bytes, past the limit of ${templateBytes} ${nameLimit('templateBytes')}`,
  )
}

function readJson(file: SourceFile, text: string): Document | undefined {
  const map = new SourceMap(file.path, text)
  try {
    const value = loads(text, map.mark)
    return { value, locate: (path) => map.locate(value, path) }
  } catch (error) {
    if (error instanceof JsonError) return undefined
    throw error
  }
}

function readYaml(file: SourceFile, text: string, limits: Limits): Document {
  const inFile = new SourceMap(file.path, text)
  located(inFile, text, () => checkCharacters(text))
  const strict = text.includes('\t') ? undefined : strictEvents(text)
  const source = strict
    ? { text, forParser: text, padding: undefined }
    : located(inFile, text, () => relax(text, 2 * limits.templateBytes))
  const map = new SourceMap(file.path, source.text, source.padding)
  const value = located(map, source.text, () => {
    const events = strict ?? parseEvents(source.forParser, { maxDepth: MAX_DEPTH })
    return new Composer(source.text, events, limits, map.mark).document()
  })
  return { value, locate: (path) => map.locate(value, path) }
}

function strictEvents(text: string): Event[] | undefined {
  try {
    return parseEvents(text, { maxDepth: MAX_DEPTH })
  } catch (error) {
    if (error instanceof YAMLException) return undefined
    throw error
  }
}

function located<T>(map: SourceMap, text: string, read: () => T): T {
  try {
    return read()
  } catch (error) {
    if (error instanceof YamlError) throw TemplateError.at(map.placeAt(error.offset), error.message)
    // The regular expression engine runs out of stack on a single token of some megabytes.
    if (error instanceof RangeError) throw TemplateError.at(map.placeAt(0), 'a value is too long to read as YAML')
    if (!(error instanceof YAMLException)) throw error
    const offset = error.mark?.position ?? 0
    const pasted = findPasteMistake(text, offset) ?? findInvisibleNear(text, offset)
    if (pasted) throw TemplateError.at(map.placeAt(pasted.offset), pasted.message)
    throw TemplateError.at(map.placeAt(offset), `not valid YAML: ${explain(error.reason, text, offset)}`)
  }
}

function checkCharacters(text: string): void {
  const offset = text.search(/[^\t\n\x20-\x7e\xa0-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/u)
  if (offset < 0) return
  if (text[offset] === '\0') throw new YamlError('a NUL character; if the file is UTF-16, save it as UTF-8', offset)
  throw new YamlError('a control character, which YAML allows only as an escape in double quotes', offset)
}

/** js-yaml's reasons quote the text only after a colon or in double quotes. */
function explain(reason: string, text: string, offset: number): string {
  if (/[%@`]/.test(text.charAt(offset))) return 'text that starts with %, @ or ` must be quoted'
  if (reason.includes('maxDepth')) return `the document nests past the limit of ${MAX_DEPTH} levels`
  const cause = reason.replace(/(: | ").*/s, '')
  return text[offset] === ':' ? `${cause}; check the indentation, and quote text that contains ": "` : cause
}

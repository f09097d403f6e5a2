import { parseEvents, YAMLException } from 'js-yaml'
import type { PathStep, SourceFile } from './definition.ts'
import { JsonError, loads, MAX_DEPTH } from './json.ts'
import type { Limits } from './limits.ts'
import { TemplateError, type Place } from './problem.ts'
import type { Value } from './value.ts'
import { Composer, YamlFault } from './yaml/compose.ts'
import { indentContinuations, type Padded } from './yaml/continuations.ts'
import { SourceMap } from './yaml/source-map.ts'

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
  throw TemplateError.at(place, `the file has ${bytes} bytes, past the limit of ${templateBytes}`)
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

function readYaml(file: SourceFile, text: string, limits: Limits, padding?: Padded['padding']): Document {
  const map = new SourceMap(file.path, text, padding)
  try {
    checkCharacters(text)
    const value = new Composer(text, parseEvents(text, { maxDepth: MAX_DEPTH }), limits, map.mark).document()
    return { value, locate: (path) => map.locate(value, path) }
  } catch (error) {
    if (error instanceof YamlFault) throw TemplateError.at(map.placeAt(error.offset), error.message)
    if (!(error instanceof YAMLException)) throw error
    const mendable = !padding && error.reason === 'deficient indentation'
    const padded = mendable ? indentContinuations(text, 2 * limits.templateBytes) : undefined
    if (padded) return readYaml(file, padded.text, limits, padded.padding)
    const offset = error.mark?.position ?? 0
    throw TemplateError.at(map.placeAt(offset), `not valid YAML: ${explain(error.reason, text, offset)}`)
  }
}

function checkCharacters(text: string): void {
  const offset = text.search(/[^\t\n\x20-\x7e\xa0-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/u)
  if (offset < 0) return
  if (text[offset] === '\0') throw new YamlFault('a NUL character; if the file is UTF-16, save it as UTF-8', offset)
  throw new YamlFault('a control character, which YAML allows only as an escape in double quotes', offset)
}

/** js-yaml's reasons quote the text only after a colon or in double quotes. */
function explain(reason: string, text: string, offset: number): string {
  const line = text.slice(text.lastIndexOf('\n', offset - 1) + 1)
  if (/^ *\t/.test(line)) return 'this line is indented with a tab; use spaces'
  if (/^ *\u00a0/.test(line)) return 'this line is indented with a no-break space; use ordinary spaces'
  if (/[%@`]/.test(text.charAt(offset))) return 'text that starts with %, @ or ` must be quoted'
  if (reason.includes('maxDepth')) return `the document nests past the limit of ${MAX_DEPTH} levels`
  const cause = reason.replace(/(: | ").*/s, '')
  return text[offset] === ':' ? `${cause}; check the indentation, and quote text that contains ": "` : cause
}

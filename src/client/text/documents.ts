import type { SourceFile } from '../../hot/core/definition.ts'
import { dumps } from '../../hot/value/json.ts'
import { DEFAULT_LIMITS } from '../../hot/core/limits.ts'
import { toPlain } from '../../hot/value/plain.ts'
import { TemplateError } from '../../hot/core/template-error.ts'
import { type Dict, isDict, type Value } from '../../hot/value/value.ts'
import { parseDocument } from '../../hot/yaml/index.ts'
import { serialize } from './serialize.ts'

export function dictIn(value: Value | undefined): Dict {
  return isDict(value) ? value : new Map()
}

/** Empty for a file that is no YAML or JSON map, such as a script. */
export function contentsOf(file: SourceFile): Dict {
  try {
    return dictIn(parseDocument(file, DEFAULT_LIMITS).value)
  } catch (error) {
    if (error instanceof TemplateError) return new Map()
    throw error
  }
}

/** A document as a YAML file, or as JSON if YAML would change its meaning, as it would for `1.0`. */
export function documentFile(path: string, document: Dict): SourceFile {
  const [json, yaml] = [dumps(document), { path, text: serialize(toPlain(document), 'yaml') }]
  return dumps(contentsOf(yaml)) === json ? yaml : { path, text: `${json}\n` }
}

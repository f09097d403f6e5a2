import { boolYaml11Tag, CORE_SCHEMA, defineScalarTag, loadAll, mergeTag, NOT_RESOLVED, YAMLException } from 'js-yaml'
import { findPasteMistake } from '../../hot/value/paste-hints.ts'
import { UserError } from '../user-error.ts'

const MOST_ALIASES = 1000
const MOST_VALUES = 2_000_000
const INTEGER = /^([-+]?)(0b[01]+|0o?[0-7]+|0x[\da-f]+|0|[1-9]\d*)$/i
const FLOAT = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i

/** kubectl drops underscores and then takes Go's number syntax, in which 0755 is octal. */
function readNumber(source: string): number | bigint | typeof NOT_RESOLVED {
  const text = source.startsWith('_') ? '' : source.replaceAll('_', '')
  const [, sign, digits] = INTEGER.exec(text) ?? []
  if (digits === undefined) return FLOAT.test(text) && Number.isFinite(Number(text)) ? Number(text) : NOT_RESOLVED
  const value = BigInt(digits.replace(/^0(?=\d)/, '0o')) * (sign === '-' ? -1n : 1n)
  return Number.isSafeInteger(Number(value)) ? Number(value) : value
}

const numberTags = ['int', 'float'].map((name) =>
  defineScalarTag(`tag:yaml.org,2002:${name}`, { implicit: true, resolve: readNumber, identify: () => false }),
)
const SCHEMA = CORE_SCHEMA.withTags(boolYaml11Tag, mergeTag, ...numberTags)

/** A few aliases of aliases can stand for more values than fit in memory. */
function isTooLarge(documents: unknown): boolean {
  const unread = [documents]
  for (let count = 0; unread.length > 0; count++) {
    const value = unread.pop()
    if (count + unread.length > MOST_VALUES) return true
    if (typeof value === 'object' && value !== null) for (const item of Object.values(value)) unread.push(item)
  }
  return false
}

/** The documents of a YAML or JSON text, with scalars as kubectl reads them. Throws UserError. */
export function parseDocuments(file: string, text: string): unknown[] {
  try {
    const documents = loadAll(text, { schema: SCHEMA, maxAliases: MOST_ALIASES })
    if (isTooLarge(documents)) throw new UserError(`${file} has more than ${MOST_VALUES} values`)
    return documents.filter((document) => document !== null && document !== undefined)
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error
    const pasted = findPasteMistake(text, error.mark?.position ?? 0)
    if (pasted) throw new UserError(`${file}:${text.slice(0, pasted.offset).split('\n').length}: ${pasted.message}`)
    // The rest of the parser's message quotes the text, which may be a Secret's.
    const cause = error.reason.replace(/(: | "| !).*/s, '')
    throw new UserError(`${file}${error.mark ? `:${error.mark.line + 1}` : ''} is not valid YAML: ${cause}`)
  }
}

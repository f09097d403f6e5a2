import { DateTime } from './calendar.ts'
import { type Datum, isSequence, type List, YaqlDict } from './datum.ts'
import { fail } from './error.ts'
import { formatValue } from './format-spec.ts'
import { joinText } from './size.ts'
import { codePoints, pythonText, represent } from './text.ts'
import { strftime } from './time-format.ts'

const PIECE = /[^{}]+|\{\{|\}\}|\{(?<field>(?:[^{}]|\{[^{}]*\})*)\}|[{}]/g
const FIELD = /^(?<name>[^.[!:{]*)(?<path>(?:\[[^\]]+\])*)(?:!(?<conversion>[rsa]))?(?::(?<spec>.*))?$/s

function subscript(owner: Datum, key: string): Datum | undefined {
  const numeric = /^\d+$/.test(key)
  if (owner instanceof YaqlDict) return owner.get(numeric ? BigInt(key) : key)
  const items = typeof owner === 'string' ? codePoints(owner) : isSequence(owner) ? owner : []
  return numeric ? items[Number(key)] : undefined
}

function asciiEscape(character: string): string {
  const hex = (character.codePointAt(0) ?? 0).toString(16)
  return hex.length <= 2 ? `\\x${hex}` : hex.length <= 4 ? `\\u${hex.padStart(4, '0')}` : `\\U${hex.padStart(8, '0')}`
}

function convert(value: Datum, conversion: string | undefined): Datum {
  if (conversion === undefined) return value
  if (conversion === 's') return pythonText(value)
  return conversion === 'r' ? represent(value) : represent(value).replaceAll(/\P{ASCII}/gu, asciiEscape)
}

/** Python's `str.format`, without attribute access. */
export function format(template: string, positional: List, named: ReadonlyMap<string, Datum>): string {
  let automatic = 0
  let manual = false

  function argument(name: string): Datum | undefined {
    if (!/^\d*$/.test(name)) return named.get(name)
    const value = positional[name === '' ? automatic++ : Number(name)]
    manual ||= name !== ''
    return manual && automatic > 0 ? fail('a format string cannot mix {} with numbered fields') : value
  }

  function expandField(field: string): string {
    const { name = '', path = '', conversion, spec = '' } = FIELD.exec(field)?.groups ?? fail('invalid format field')
    let value = argument(name)
    for (const [key] of path.matchAll(/(?<=\[)[^\]]+/g)) value = value === undefined ? value : subscript(value, key)
    if (value === undefined) return fail('a field of the format string has no value', 'index')
    if (value instanceof DateTime && spec && !conversion) return strftime(value, spec)
    return formatValue(convert(value, conversion), expand(spec))
  }

  function expandPiece({ 0: piece, groups }: RegExpExecArray): string {
    if (groups?.field !== undefined) return expandField(groups.field)
    if (piece === '{' || piece === '}') fail('a brace in the format string has no partner; double it to keep it')
    return piece === '{{' || piece === '}}' ? piece.charAt(0) : piece
  }

  function expand(text: string): string {
    return joinText(text.matchAll(PIECE).map(expandPiece))
  }

  return expand(template)
}

import { createHash } from 'node:crypto'
import { dumps } from '../value/json.ts'
import { toInt, truthy, words } from '../value/python.ts'
import { derive, isDict, isList, type Value } from '../value/value.ts'
import { charge } from '../core/budget.ts'
import { apply, combine } from './apply.ts'
import { asList, asText, joinWithin, FunctionError, takesList, usage, wrongType, type Intrinsic } from './call.ts'

export const join: Intrinsic = {
  parse: takesList('[delimiter, list]', 2),
  evaluate: (call) =>
    apply(call, [0, 1], (delimiter, list) => {
      const items = asList(list ?? [], 'what is joined').map((item) => asText(item ?? '', 'each item'))
      return joinWithin(items, asText(delimiter, 'the delimiter'), call.stack.limits)
    }),
}

export const joinMany: Intrinsic = {
  parse: takesList('[delimiter, list, ...]', 2, Infinity),
  evaluate: (call) =>
    combine([call.evaluate(0), call.evaluateFrom(1)], (delimiter, lists) => {
      const items = asList(lists, 'what is joined')
        .filter(truthy)
        .flatMap((list) => asList(list, 'what is joined'))
      return joinWithin(items.map(joinedText), asText(delimiter, 'the delimiter'), call.stack.limits)
    }),
}

function joinedText(item: Value): string {
  if (isList(item) || isDict(item)) return dumps(item, { sortKeys: true })
  if (item !== null && typeof item !== 'string') throw wrongType('each item', 'a string, a list or a map', item)
  return item ?? ''
}

export function split(text: Value, delimiter: Value): string[] {
  if (delimiter === '') throw new FunctionError('the delimiter cannot be empty')
  return counted(asText(text, 'what is split').split(asText(delimiter, 'the delimiter')))
}

function counted(parts: string[]): string[] {
  charge(parts.length / 4)
  return parts
}

const SPLIT_FORM = '[delimiter, text] or [delimiter, text, index]'

export const strSplit: Intrinsic = {
  parse(call) {
    if (typeof call.args === 'string' || (isDict(call.args) && !call.isCall(call.args))) throw usage(SPLIT_FORM)
  },
  evaluate: (call) =>
    derive(call.evaluate(), (args) => {
      const [delimiter, text, index] = isList(args) ? args : []
      if (delimiter === undefined || text === undefined) throw usage(SPLIT_FORM)
      if (text === null) return null
      const parts = delimiter === null ? counted(words(asText(text, 'what is split'))) : split(text, delimiter)
      if (index === undefined) return parts
      const position = toInt(index)
      if (position === undefined) throw wrongType('the index', 'an integer', index)
      const part = parts.at(Number(position))
      if (part === undefined) throw new FunctionError(`the index must be from 0 to ${parts.length - 1}`)
      return part
    }),
}

/** Python's names, and OpenSSL's where they differ. */
const ALGORITHMS = new Map([
  ...words('md5 sha1 sha224 sha256 sha384 sha512 ripemd160 sm3 md5-sha1').map((name) => [name, name] as const),
  ...words('sha3_224 sha3_256 sha3_384 sha3_512 sha512_224 sha512_256').map(
    (name) => [name, name.replace('_', '-')] as const,
  ),
  ['blake2b', 'blake2b512'],
  ['blake2s', 'blake2s256'],
])

export const digest: Intrinsic = {
  evaluate: (call) =>
    derive(call.evaluate(), (args) => {
      if (!isList(args) || args.length !== 2) throw usage('[algorithm, text]')
      const name = asText(args[0], 'the algorithm')
      // Only OpenSSL's own names may be in upper case.
      const algorithm =
        ALGORITHMS.get(name) ??
        [...ALGORITHMS].find(([python, ssl]) => python === ssl && ssl === name.toLowerCase())?.[1]
      const text = asText(args[1], 'the text')
      if (!algorithm) throw new FunctionError(`the algorithm must be one of ${[...ALGORITHMS.keys()].join(', ')}`)
      if (/[\u0100-\uffff]/.test(text)) throw new FunctionError('the text must be Latin-1')
      return createHash(algorithm).update(text, 'latin1').digest('hex')
    }),
}

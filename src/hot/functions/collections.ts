import { dumps } from '../value/json.ts'
import { compareText, truthy } from '../value/python.ts'
import { derive, equal, isDict, isList, type Dict, type Value } from '../value/value.ts'
import { apply } from './apply.ts'
import { asDict, asList, asText, FunctionError, takesList, usage, wrongType, type Intrinsic } from './call.ts'

/** The same text for values that are `equal`, so that a Set can stand in for a quadratic search. */
function fingerprint(value: Value): string {
  if (isList(value)) return `[${value.map(fingerprint).join()}]`
  if (isDict(value)) {
    const entries = [...value].toSorted(([a], [b]) => compareText(a, b))
    return `{${entries.map(fingerprint).join()}}`
  }
  const whole = typeof value === 'boolean' || (typeof value === 'number' && Number.isInteger(value))
  return dumps(whole ? BigInt(value) : value)
}

export const mapMerge: Intrinsic = {
  evaluate: (call) =>
    derive(call.evaluate(), (args) => {
      const maps = args === '' ? [] : asList(args, 'the argument')
      return new Map(maps.flatMap((map) => [...asDict(map ?? new Map(), 'each item')]))
    }),
}

const MAP_REPLACE_FORM = '[map, {keys: {old: new}, values: {old: new}}]'

export const mapReplace: Intrinsic = {
  evaluate: (call) =>
    derive(call.evaluate(), (args) => {
      if (!isList(args) || args.length !== 2) throw usage(MAP_REPLACE_FORM)
      const changes = optionalDict(args[1], 'the second argument')
      if ([...changes.keys()].some((key) => key !== 'keys' && key !== 'values')) throw usage(MAP_REPLACE_FORM)
      const [keys, values] = [
        optionalDict(changes.get('keys'), '"keys"'),
        optionalDict(changes.get('values'), '"values"'),
      ]
      return replaceInMap(optionalDict(args[0], 'the first argument'), keys, values)
    }),
}

function optionalDict(value: Value | undefined, what: string): Dict {
  return asDict(value ?? new Map(), what)
}

function replaceInMap(input: Dict, keys: Dict, values: Dict): Dict {
  const output = new Map<string, Value>()
  for (const [old, value] of input) {
    const renamed = keys.get(old) ?? old
    if (isList(renamed) || isDict(renamed)) throw wrongType('a new key', 'a string', renamed)
    const key = typeof renamed === 'string' ? renamed : dumps(renamed)
    if (key !== old && (input.has(key) || output.has(key)))
      throw new FunctionError('a new key collides with another key')
    output.set(key, typeof value === 'string' && values.has(value) ? (values.get(value) ?? null) : value)
  }
  return output
}

function concatenate(args: Value): Value[] {
  return asList(args, 'the argument').flatMap((list) => asList(list ?? [], 'each item'))
}

export const listConcat: Intrinsic = { evaluate: (call) => derive(call.evaluate(), concatenate) }

export const listConcatUnique: Intrinsic = {
  evaluate: (call) =>
    derive(call.evaluate(), (args) => {
      const seen = new Set<string>()
      return concatenate(args).filter((item) => seen.size < seen.add(fingerprint(item)).size)
    }),
}

export const filter: Intrinsic = {
  parse: takesList('[values to remove, list]', 2),
  evaluate: (call) =>
    apply(call, [0, 1], (values, list) => {
      if (!truthy(list)) return list
      const items = asList(list, 'what is filtered')
      const unwanted = new Set(truthy(values) ? asList(values, 'the values to remove').map(fingerprint) : [])
      return items.filter((item) => !unwanted.has(fingerprint(item)))
    }),
}

export const contains: Intrinsic = {
  parse: takesList('[value, list]', 2),
  evaluate: (call) =>
    apply(call, [0, 1], (value, within) => {
      if (typeof within === 'string') return within.includes(asText(value, 'what is sought in a string'))
      return asList(within, 'the second argument').some((item) => equal(item, value))
    }),
}

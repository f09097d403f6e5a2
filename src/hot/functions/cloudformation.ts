import { JsonError, loads } from '../value/json.ts'
import { select } from './select-path.ts'
import { toInt } from '../value/python.ts'
import { derive, isDict, isKnown, isList, reveal, UNKNOWN, conceal, hasSecret, type Value } from '../value/value.ts'
import { childOf } from '../yaml/source-map.ts'
import { apply } from './apply.ts'
import { asList, asText, FunctionError, takesList, wrongType, type Intrinsic } from './call.ts'
import { noSuch } from './lookup.ts'
import { split } from './text.ts'

export const findInMap: Intrinsic = {
  parse: takesList('[mapping, key, key]', 3),
  evaluate(call) {
    const steps = [0, 1, 2].map((index) => call.evaluate(index))
    if (!isKnown(steps)) return UNKNOWN
    const found = steps.reduce<Value>((from, step, index) => {
      const next = select(from, reveal(step))
      if (next === undefined) throw noSuch(index === 0 ? 'mapping' : 'key', step, isDict(from) ? from.keys() : [])
      return next
    }, call.stack.mappings)
    return hasSecret(steps) ? conceal(found) : found
  },
}

export const getAzs: Intrinsic = {
  evaluate({ scope }) {
    if (!scope.availabilityZones) throw new FunctionError("the cloud's availability zones are not known here")
    return scope.availabilityZones()
  },
}

export const fnSelect: Intrinsic = {
  parse: takesList('[index, list] or [key, map]', 2),
  evaluate: (call) =>
    apply(call, [0, 1], (index, given) => {
      const from = typeof given === 'string' && given !== '' ? readJson(given) : given
      if (given === '' || from === null) return ''
      const step = isDict(from) ? asText(index, 'the key into a map') : toInt(index)
      if (!isDict(from) && !isList(from)) throw wrongType('the second argument', 'a list or a map', from)
      if (step === undefined) throw wrongType('the index into a list', 'an integer', index)
      const selected = select(from, step)
      return selected === undefined ? '' : selected
    }),
}

function readJson(text: string): Value {
  try {
    return loads(text)
  } catch (error) {
    if (error instanceof JsonError) throw new FunctionError(`text to select from must be JSON: ${error.message}`)
    throw error
  }
}

export const fnSplit: Intrinsic = {
  parse: takesList('[delimiter, text]', 2),
  evaluate(call) {
    if (call.isCall(childOf(call.args, 0))) throw new FunctionError('the delimiter must be written as a string')
    return apply(call, [1, 0], split)
  },
}

/** Heat does not encode: Nova's client does that to user data. */
export const base64: Intrinsic = {
  evaluate: (call) => derive(call.evaluate(), (text) => asText(text, 'the argument')),
}

export const memberListToMap: Intrinsic = {
  parse(call) {
    takesList('[name of the key field, name of the value field, list]', 3)(call)
    if ([0, 1].some((index) => typeof childOf(call.args, index) !== 'string')) {
      throw new FunctionError('the names of the fields must be written as strings')
    }
  },
  evaluate: (call) =>
    apply(call, [0, 1, 2], (keyField, valueField, list) => {
      const result = new Map<string, Value>()
      for (const member of readMembers(
        isDict(list) ? [...list.keys()] : list === '' ? [] : asList(list, 'the members'),
      )) {
        const [key, value] = [select(member, keyField), select(member, valueField)]
        if (typeof key === 'string' && value !== undefined) result.set(key, value)
      }
      return result
    }),
}

/** Reads lines such as `.member.0.Name=key` into one map for each index, in the order of the indexes. */
function readMembers(lines: readonly Value[]): Value[] {
  const members = new Map<number, Map<string, Value>>()
  for (const line of lines.map((item) => asText(item, 'each member'))) {
    if (!line.includes('=')) throw new FunctionError('each member must have the form .member.0.Field=value')
    const [, index, field = '', value = ''] = /^\.member\.(\d+)\.([^=]*)=(.*)$/s.exec(line) ?? []
    if (index === undefined) continue
    members.set(Number(index), (members.get(Number(index)) ?? new Map<string, Value>()).set(field, value))
  }
  return [...members].toSorted(([a], [b]) => a - b).map(([, member]) => member)
}

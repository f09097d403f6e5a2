import { words } from '../value/python.ts'
import { conceal, type Dict, isDict, isList, type Term, type Value } from '../value/value.ts'
import type { FunctionTable } from '../functions/function-table.ts'

/** Their arguments are names, and their results come from elsewhere. */
const LOOKUPS = words('get_attr get_param get_resource get_file Ref Fn::GetAtt')

/** By section, the keys of an entry that hold values. */
const VALUE_KEYS = new Map([
  ['parameters', ['default']],
  ['resources', ['properties', 'metadata', 'external_id']],
  ['outputs', ['value']],
])

function scalarsOf(written: Value): Value[] {
  if (isList(written)) return written.flatMap(scalarsOf)
  if (!isDict(written)) return [written]
  return [...written].flatMap(([key, item]) => (written.size === 1 && LOOKUPS.includes(key) ? [] : scalarsOf(item)))
}

/** The values that are written in a template of either format, as opposed to its names and types. */
export function literalsOf(template: Dict): Value[] {
  return [...template].flatMap(([name, section]) => {
    if (name === 'Mappings') return scalarsOf(section)
    const keys = VALUE_KEYS.get(name.toLowerCase())
    if (!keys || !isDict(section)) return []
    const fields = [...section.values()].flatMap((entry) => (isDict(entry) ? [...entry] : []))
    return fields.flatMap(([key, value]) => (keys.includes(key.toLowerCase()) ? scalarsOf(value) : []))
  })
}

/** For an output of a template that is in a Secret: marks the parts of the result that come from what is written. */
export function concealLiterals(written: Term, result: Term, functions: FunctionTable): Term {
  const call = functions.callIn(written)
  if (result === null || (call && LOOKUPS.includes(call.name))) return result
  if (!call && isList(written) && isList(result) && written.length === result.length) {
    return result.map((item, index) => concealLiterals(written[index] ?? null, item, functions))
  }
  if (call || !isDict(written) || !isDict(result)) return conceal(result)
  return new Map([...result].map(([key, item]) => [key, concealLiterals(written.get(key) ?? null, item, functions)]))
}

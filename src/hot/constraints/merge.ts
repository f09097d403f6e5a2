import { ConversionError, refuse, splitList, toParameterType } from './convert.ts'
import type { ParameterType } from '../core/definition.ts'
import { truthy, typeName } from '../value/python.ts'
import { isDict, isList, type Value } from '../value/value.ts'

export const MERGE_STRATEGIES = ['overwrite', 'merge', 'deep_merge'] as const
export type MergeStrategy = (typeof MERGE_STRATEGIES)[number]

/** A later environment's value for a parameter, merged into an earlier one's. Throws ConversionError. */
export function mergeValues(type: ParameterType, old: Value, added: Value, deep: boolean): Value {
  if (type === 'json') return mergeMaps(toParameterType(type, old), toParameterType(type, added), deep)
  if (type === 'comma_delimited_list') return mergeLists(old, added)
  // Heat joins two numbers that are both written as text.
  if (type === 'string' || (type === 'number' && typeof old === 'string')) return mergeTexts(old ?? '', added)
  throw new ConversionError(`a ${type} parameter cannot be merged; give it the strategy "overwrite"`)
}

function mergeTexts(old: Value, added: Value): string {
  if (typeof old === 'string' && typeof added === 'string') return old + added
  throw mismatch(old, added)
}

function mergeLists(old: Value, added: Value): Value {
  if (typeof added !== 'string' && !isList(added)) return refuse('a list or comma-separated text', added)
  if (!truthy(old)) return added
  if (typeof old === 'string' && typeof added === 'string') return `${old},${added}`
  if (typeof old !== 'string' && !isList(old)) throw mismatch(old, added)
  return [old, added].flatMap((list) => (typeof list === 'string' ? splitList(list) : list))
}

function mergeMaps(old: Value, added: Value, deep: boolean): Value {
  if (!truthy(old)) return added
  if (!isDict(old) || !isDict(added)) throw mismatch(old, added)
  const merged = new Map(old)
  for (const [key, item] of added) {
    if (item !== null) merged.set(key, deep ? mergeDeeply(old.get(key), item) : item)
  }
  return merged
}

function mergeDeeply(old: Value | undefined, added: Value): Value {
  if (old === undefined) return added
  if (isDict(added)) return mergeMaps(old, added, true)
  if (isList(added)) return mergeLists(old, added)
  return typeof added === 'string' ? mergeTexts(old ?? '', added) : added
}

function mismatch(old: Value, added: Value): ConversionError {
  return new ConversionError(`${typeName(added)} cannot be merged into ${typeName(old)}`)
}

import { type Dict, isDict, isKnown, isList, reveal, type TermDict, type Value } from '../../hot/value/value.ts'
import type { Properties, PropertySpec, Schema } from './schema.ts'

function view(spec: PropertySpec, value: Value): unknown {
  const { type, schema, items } = spec
  if (value === null) return undefined
  if (type === 'integer' || type === 'number') return Number(value)
  if (schema && isDict(value)) return fields(schema, value)
  return items && isList(value) ? value.map((item) => view(items, item)) : value
}

function fields(schema: Schema, values: Dict): Properties<Schema> {
  const result: Record<string, unknown> = {}
  for (const [name, value] of values) {
    const spec = Object.hasOwn(schema, name) ? schema[name]?.spec : undefined
    if (spec) result[name] = view(spec, value)
  }
  return result
}

/** Checked terms as a type's methods see them. A property with any part not known yet is undefined. */
export function typed<S extends Schema>(schema: S, terms: TermDict): Properties<S>
export function typed(schema: Schema, terms: TermDict): Properties<Schema> {
  const known = [...terms].filter(([, term]) => isKnown(term))
  return fields(schema, new Map(known.map(([name, term]) => [name, reveal(term)])))
}

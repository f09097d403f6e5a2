import type { PropertySpec, Schema } from '../../engine/resource/schema.ts'
import { fromPlain, type Json, type JsonObject, toPlain } from '../../hot/value/plain.ts'
import { isObject, objectIn } from '../../openstack/http/fields.ts'
import { isArray } from '../common/response.ts'

/** The API's name for a property. Undefined for one that is not a field of the object. */
export function fieldOf(name: string, spec: PropertySpec): string | undefined {
  return spec.sentAs === false || spec.renamedTo ? undefined : (spec.sentAs ?? name)
}

export function plainProperties(properties: object): JsonObject {
  return objectIn(toPlain(fromPlain(properties)))
}

/** The fields for these properties, with `value_specs` laid over them. */
export function requestBody(schema: Schema, properties: object): JsonObject {
  const given = plainProperties(properties)
  return { ...fields(schema, given), ...objectIn(given.value_specs) }
}

function fields(schema: Schema, given: JsonObject): JsonObject {
  const entries = Object.entries(schema).flatMap(([name, { spec }]): [string, Json][] => {
    const [field, value] = [fieldOf(name, spec), given[name]]
    return field === undefined || value === undefined || isBlank(spec, value) ? [] : [[field, fieldValue(spec, value)]]
  })
  return Object.fromEntries(entries)
}

/** Templates pass an empty parameter for "none", which Neutron would take for a malformed id or address. */
function isBlank(spec: PropertySpec, value: Json): boolean {
  const formatted = spec.resolves !== undefined || spec.constraints.some(({ kind }) => kind === 'custom_constraint')
  return value === null || (value === '' && (formatted || spec.default === ''))
}

function fieldValue({ schema, items }: PropertySpec, value: Json): Json {
  if (schema && isObject(value)) return fields(schema, value)
  if (!items || !isArray(value)) return value
  return value.filter((item) => !isBlank(items, item)).map((item) => fieldValue(items, item))
}

/** What clears a field. Numbers and booleans have no such value. */
export function emptyValue(spec: PropertySpec): Json | undefined {
  if (spec.resolves || spec.type === 'map') return null
  if (spec.type === 'list') return []
  return spec.type === 'string' ? '' : undefined
}

import type { Difference } from '../../engine/resource/resource-type.ts'
import type { Json, JsonObject } from '../../hot/value/plain.ts'
import { isObject, objectIn } from '../../openstack/http/fields.ts'
import { canonicalAddress, canonicalMac } from '../common/addresses.ts'
import { isArray, textOf } from '../common/response.ts'

/** Whether a field of a live object is what a request asked for. The cloud may add keys and respell values. */
export function satisfies(field: string, wanted: Json | undefined, actual: Json | undefined): boolean {
  if (wanted === undefined || actual === undefined) return true
  if (isArray(wanted)) return listSatisfies(field, wanted, isArray(actual) ? actual : [])
  if (isObject(wanted)) return actual !== null && differingFields(wanted, objectIn(actual)).length === 0
  return spelling(field, wanted) === spelling(field, actual)
}

/** A field that the cloud does not show, for lack of an extension or of rights, does not differ. */
export function differingFields(wanted: JsonObject, actual: JsonObject): string[] {
  return Object.keys(wanted).filter((field) => !satisfies(field, wanted[field], actual[field]))
}

function listSatisfies(field: string, wanted: readonly Json[], actual: readonly Json[]): boolean {
  if (field === 'dns_nameservers') {
    return wanted.length === actual.length && wanted.every((item, i) => satisfies(field, item, actual[i]))
  }
  return (
    wanted.every((item) => actual.some((other) => satisfies(field, item, other))) &&
    actual.every((other) => isAutomatic(field, other) || wanted.some((item) => satisfies(field, item, other)))
  )
}

/** Neutron gives a port an address in each SLAAC subnet of its network, asked for or not. */
function isAutomatic(field: string, item: Json): boolean {
  return field.endsWith('fixed_ips') && textOf(objectIn(item).ip_address).includes(':')
}

function spelling(field: string, value: Json): string {
  const text = typeof value === 'string' ? value : value === null ? '' : JSON.stringify(value)
  if (field === 'mac_address') return canonicalMac(text)
  if (field === 'dns_name' || field === 'dns_domain' || /^(true|false)$/i.test(text)) return text.toLowerCase()
  return canonicalAddress(text)
}

/** How each property differs. A property that fills several fields, as `value_specs` does, gives a map of those that differ. */
export function differencesByProperty(
  wanted: JsonObject,
  actual: JsonObject,
  propertyOf: (field: string) => string | undefined = (field): string => field,
): Record<string, Difference> {
  const byProperty = Map.groupBy(differingFields(wanted, actual), propertyOf)
  const entries = [...byProperty].flatMap(([property, fields]): [string, Difference][] => {
    const pick = (object: JsonObject): Json | undefined =>
      fields.length === 1 && property !== 'value_specs'
        ? object[fields[0] ?? '']
        : Object.fromEntries(fields.map((field) => [field, object[field] ?? null]))
    return property === undefined ? [] : [[property, { wanted: pick(wanted), actual: pick(actual) }]]
  })
  return Object.fromEntries(entries)
}

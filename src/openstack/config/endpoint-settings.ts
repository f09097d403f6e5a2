import { type CloudOptions, firstGiven, isFalse, listOf, optionError } from './options.ts'
import type { Settings } from './schema.ts'
import { type ServiceTypes, withAliases } from './service-types.ts'
import { baseUrlOption } from './url-options.ts'

type Override = Settings['overrides'][string]

function interfaces(options: CloudOptions, name: string | undefined): string | undefined {
  if (name === undefined) return undefined
  const values = listOf(options, name).map((value) => value.toLowerCase().replace(/url$/, ''))
  if (values.length > 0 && values.every((value) => ['public', 'internal', 'admin'].includes(value)))
    return values.join(',')
  throw optionError(options, name, 'must be public, internal or admin, or a list of these')
}

function readOverride(options: CloudOptions, { types }: ServiceTypes): Override {
  const prefixes = withAliases(types).map((type) => type.replaceAll('-', '_'))
  const given = (...suffixes: readonly string[]): string | undefined =>
    firstGiven(options, ...prefixes.flatMap((prefix) => suffixes.map((suffix) => `${prefix}_${suffix}`)))
  const valueOf = (name: string | undefined): string | undefined => name && options.get(name)
  const endpoint = given('endpoint_override') ?? given('endpoint')
  return {
    endpoint: endpoint && baseUrlOption(options, endpoint),
    interface: interfaces(options, given('interface', 'endpoint_type')),
    region: valueOf(given('region_name')),
    catalogType: valueOf(given('service_type')),
    catalogName: valueOf(given('service_name')),
    disabled: prefixes.some((prefix) => isFalse(options.get(`has_${prefix}`))) || undefined,
  }
}

/** How to choose each service's endpoint. Throws OpenStackError. */
export function readEndpoints(
  options: CloudOptions,
  services: readonly ServiceTypes[],
): Pick<Settings, 'interface' | 'overrides'> {
  const overrides = services.map((service) => [service.name, readOverride(options, service)] as const)
  return {
    interface: interfaces(options, firstGiven(options, 'interface', 'endpoint_type')) ?? 'public',
    overrides: Object.fromEntries(overrides.filter(([, override]) => Object.values(override).some(Boolean))),
  }
}

import type { Json } from '../../hot/value/plain.ts'
import { OpenStackError } from '../http/error.ts'
import { objectsIn, textIn } from '../http/fields.ts'
import type { ServiceFacts } from './services.ts'
import type { Settings } from '../config/schema.ts'
import { withAliases } from '../config/service-types.ts'

export interface CatalogEntry {
  readonly type: string
  /** Empty if the catalog gives the service no name. */
  readonly name: string
  readonly interface: string
  /** Empty for an endpoint that serves every region. */
  readonly region: string
  readonly url: string
}

export function readCatalog(data: Json | undefined): CatalogEntry[] {
  return objectsIn(data).flatMap((service) =>
    objectsIn(service.endpoints).map((endpoint) => ({
      type: textIn(service.type) ?? '',
      name: textIn(service.name) ?? '',
      interface: textIn(endpoint.interface) ?? '',
      region: textIn(endpoint.region_id) ?? textIn(endpoint.region) ?? '',
      url: textIn(endpoint.url) ?? '',
    })),
  )
}

function distinct(values: readonly string[]): string[] {
  return [...new Set(values)].filter(Boolean).toSorted()
}

export function chooseRegion(catalog: readonly CatalogEntry[], { region }: Settings): string {
  const all = distinct(catalog.map((entry) => entry.region))
  if (region !== undefined) {
    if (all.length === 0 || all.includes(region)) return region
    throw new OpenStackError('settings', `The cloud has no region "${region}"; it has ${all.join(', ')}`, {
      hint: 'Correct spec.cloud.region, or region_name in the Secret.',
    })
  }
  // Some clouds list Keystone under a region of its own, which is no place to build in.
  const working = distinct(catalog.filter(({ type }) => type !== 'identity').map((entry) => entry.region))
  if (working.length <= 1) return working[0] ?? all[0] ?? ''
  throw new OpenStackError('settings', `The cloud has several regions and none is chosen: ${working.join(', ')}`, {
    hint: 'Set spec.cloud.region, or region_name in the Secret.',
  })
}

interface Place {
  readonly catalog: readonly CatalogEntry[]
  readonly region: string
  readonly projectId: string
}

function optionPrefix({ name, types }: ServiceFacts): string {
  return (types.includes(name) ? name : (types[0] ?? name)).replaceAll('-', '_')
}

function listedUrl(
  facts: ServiceFacts,
  settings: Settings,
  { catalog, region: usualRegion, projectId }: Place,
): string {
  const override = settings.overrides[facts.name] ?? {}
  const { region = usualRegion, catalogType, catalogName } = override
  const types = withAliases(catalogType ? [catalogType] : facts.types)
  const interfaces = (override.interface ?? settings.interface).split(',')
  const offered = [region, '']
    .flatMap((place) =>
      types.flatMap((type) => catalog.filter((entry) => entry.type === type && entry.region === place)),
    )
    .filter(({ name }) => !catalogName || !name || name === catalogName)
  const [chosen] = interfaces.flatMap((wanted) => offered.filter((entry) => entry.interface === wanted))
  // Keystone is known to answer at auth_url, so the catalog's address is only used if an option asks for it.
  if (facts.name === 'identity' && !(override.region ?? catalogType ?? catalogName))
    return (override.interface && chosen?.url) || settings.authURL
  if (chosen) return chosen.url
  const others = distinct(offered.map((entry) => entry.interface))
  const service = `${facts.title} (${types[0]}${catalogName ? `, named ${catalogName}` : ''})`
  const missing = `The cloud has no ${interfaces.join(' or ')} endpoint for ${service}${region && ` in ${region}`}`
  const prefix = optionPrefix(facts)
  const hint = /^(domain|system):/.test(projectId)
    ? 'With a domain or system scope, Keystone does not list services whose URL has a project. Log in to a project.'
    : `Check the region and interface, or set ${prefix}_endpoint_override or ${prefix}_region_name in the Secret.`
  throw new OpenStackError('settings', others.length > 0 ? `${missing}; it has ${others.join(', ')}` : missing, {
    hint,
  })
}

/** The service's URL as the settings or the catalog give it. */
export function serviceUrl(facts: ServiceFacts, settings: Settings, place: Place): URL {
  const override = settings.overrides[facts.name]
  if (override?.disabled)
    throw new OpenStackError('settings', `The Secret turns ${facts.title} off with has_${optionPrefix(facts)}: false`)
  const text = override?.endpoint ?? listedUrl(facts, settings, place)
  const url = URL.parse(text.replaceAll(/[%$]\((project|tenant)_id\)s/g, () => encodeURIComponent(place.projectId)))
  if (url && ['http:', 'https:'].includes(url.protocol)) return url
  throw new OpenStackError('settings', `The catalog's endpoint for ${facts.title} is not an http or https URL`)
}

/** By service, such as `region one`. It is stored, so that a change which would lose sight of a stack's objects is noticed. */
export function serviceChoicesOf({ overrides }: Settings, usualRegion: string): Record<string, string> {
  const choices = Object.entries(overrides).flatMap(([service, { region, catalogType, catalogName }]) => {
    const parts = Object.entries({
      region: region === usualRegion ? undefined : region,
      type: catalogType,
      name: catalogName,
    })
    const given = parts.flatMap(([what, value]) => (value ? `${what} ${value}` : []))
    return given.length > 0 ? [[service, given.join(', ')] as const] : []
  })
  return Object.fromEntries(choices)
}

import type { Json } from '../../hot/value/plain.ts'
import { OpenStackError } from '../http/error.ts'
import { objectsIn, textIn } from '../http/fields.ts'
import type { ServiceFacts } from './services.ts'
import type { Settings } from '../config/settings.ts'

export interface CatalogEntry {
  readonly type: string
  readonly interface: string
  /** Empty for an endpoint that serves every region. */
  readonly region: string
  readonly url: string
}

export function readCatalog(data: Json | undefined): CatalogEntry[] {
  return objectsIn(data).flatMap((service) =>
    objectsIn(service.endpoints).map((endpoint) => ({
      type: textIn(service.type) ?? '',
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

/** The service's URL as the settings or the catalog give it. */
export function serviceUrl(
  { name: service, title, types }: ServiceFacts,
  settings: Settings,
  { catalog, region, projectId }: { catalog: readonly CatalogEntry[]; region: string; projectId: string },
): URL {
  const override = settings.overrides[service]
  const wantedInterface = override?.interface ?? settings.interface
  const offered = [region, ''].flatMap((place) =>
    types.flatMap((type) => catalog.filter((entry) => entry.type === type && entry.region === place)),
  )
  const listed =
    service === 'identity' ? settings.authURL : offered.find((entry) => entry.interface === wantedInterface)?.url
  const text = override?.endpoint ?? listed
  if (text === undefined) {
    const others = distinct(offered.map((entry) => entry.interface))
    const missing = `The cloud has no ${wantedInterface} endpoint for ${title} (${types[0]})${region && ` in ${region}`}`
    throw new OpenStackError('settings', others.length > 0 ? `${missing}; it has ${others.join(', ')}` : missing, {
      hint: `Check the region and interface, or set ${(types.includes(service) ? service : types[0])?.replaceAll('-', '_')}_endpoint_override in the Secret.`,
    })
  }
  const url = URL.parse(text.replaceAll(/[%$]\((project|tenant)_id\)s/g, () => encodeURIComponent(projectId)))
  if (url && ['http:', 'https:'].includes(url.protocol)) return url
  throw new OpenStackError('settings', `The catalog's endpoint for ${title} is not an http or https URL`)
}

import { publicCloud } from './clouds-yaml.ts'
import { layeredOptions, withDefaults } from './layers.ts'
import { type CloudOptions, profileOf, settingsError } from './options.ts'
import { urlOption } from './url-options.ts'
import { type Vendor, VENDORS } from './vendors.ts'

/** The options with what their profile adds, or the URL from which the profile has to be fetched first. */
export interface ProfiledOptions {
  readonly options: CloudOptions
  readonly profileURL?: string
}

function wellKnown(site: string): string {
  return new URL('/.well-known/openstack/api', site).href
}

/** An entry with an auth_url of its own describes its cloud by itself, and may only lack the choice of a region. */
function withVendor(own: CloudOptions, name: string, vendor: Vendor): ProfiledOptions {
  const hasURL = own.get('auth_url') !== undefined
  if (hasURL && (own.get('region_name') !== undefined || 'refusal' in vendor)) return { options: own }
  if ('refusal' in vendor)
    throw settingsError(own.place, `the vendor profile "${name}" cannot be used: ${vendor.refusal}`)
  if ('site' in vendor) return { options: own, profileURL: wellKnown(vendor.site) }
  if (hasURL && vendor.regions.length === 1) return { options: own }
  const domain = vendor.defaultDomain && !hasURL ? 'Default' : ''
  const layer = {
    auth_url: vendor.authURL ?? '',
    regions: vendor.regions,
    user_domain_name: domain,
    project_domain_name: domain,
  }
  return { options: withDefaults(own, layeredOptions(own.place, [new Map(Object.entries(layer))])) }
}

/** Looks in the Secret's clouds-public.yaml first, as openstacksdk does. Throws OpenStackError. */
export function withProfile(keys: ReadonlyMap<string, string>, own: CloudOptions): ProfiledOptions {
  const name = profileOf(own)
  if (name === undefined) return { options: own }
  const defined = publicCloud(keys, name)
  if (defined) return { options: withDefaults(own, layeredOptions(own.place, [defined], own.get('region_name'))) }
  const vendor = VENDORS.get(name)
  if (vendor) return withVendor(own, name, vendor)
  if (name.includes('://')) {
    return { options: own, profileURL: wellKnown(urlOption(own, own.get('profile') ? 'profile' : 'cloud').origin) }
  }
  if (own.get('auth_url') !== undefined) return { options: own }
  throw settingsError(
    own.place,
    `the vendor profile "${name}" is not built in; add ${own.spell('auth_url')}, or the key clouds-public.yaml`,
    `The built-in profiles are ${[...VENDORS].flatMap(([known, each]) => ('refusal' in each ? [] : known)).join(', ')}.`,
  )
}

import { findInvisible, nameInvisible } from '../../hot/value/invisible.ts'
import { readAuth } from './auth-settings.ts'
import { keyOf, profileIn, readCloudsYaml } from './clouds-yaml.ts'
import { readEndpoints } from './endpoint-settings.ts'
import { layeredOptions, withDefaults } from './layers.ts'
import { readOpenrc } from './openrc.ts'
import { type CloudOptions, isVerbatim, listOf, optionError, settingsError } from './options.ts'
import { withProfile } from './profiles.ts'
import type { PartialSettings, Settings } from './schema.ts'
import { readProject } from './scope-settings.ts'
import type { ServiceTypes } from './service-types.ts'
import { readTls } from './tls-settings.ts'
import { baseUrlOption } from './url-options.ts'

export interface SettingsSource {
  /** The Secret's keys, as text. */
  readonly keys: ReadonlyMap<string, string>
  /** The entry in clouds.yaml. */
  readonly name?: string
  readonly region?: string
}

/** Open Telekom Cloud's hook adds that vendor's own services, and changes nothing about OpenStack's. */
const HARMLESS_HOOK = 'otcextensions.sdk:load'

/** Keystone would only answer that the login is wrong. A password may have any character. */
function refusingInvisible(options: CloudOptions): CloudOptions {
  const get = (name: string): string | undefined => {
    const value = options.get(name)
    const invisible = isVerbatim(name)
      ? undefined
      : findInvisible(value?.replaceAll(/(?<=\S)[\u00a0\u3000](?=\S)/g, ' ') ?? '')
    if (invisible)
      throw settingsError(options.place, `${options.spell(name)} has ${nameInvisible(invisible)}; retype it`)
    return value
  }
  return { ...options, get }
}

/** The spec's region wins. Of several in `region_name`, the first counts. */
function inRegion(options: CloudOptions, wanted: string | undefined): CloudOptions {
  return {
    ...options,
    get: (name) => (name === 'region_name' ? wanted || listOf(options, name)[0] : options.get(name)),
    names: () => [...options.names(), 'region_name'],
  }
}

function readOptions({ keys, name, region }: SettingsSource): CloudOptions {
  const key = keyOf(keys, 'clouds')
  const options = key
    ? readCloudsYaml(keys, key, {
        name: name || keys.get('OS_CLOUD')?.trim() || undefined,
        region: region || undefined,
      })
    : readOpenrc(keys)
  if (options) return inRegion(refusingInvisible(options), region)
  const found = keys.size > 0 ? `its keys are ${[...keys.keys()].join(', ')}` : 'it is empty'
  throw settingsError('the Secret', `it needs a key clouds.yaml, an openrc file or OS_* keys; ${found}`)
}

function settingsFrom(options: CloudOptions, services: readonly ServiceTypes[]): Omit<Settings, 'tls'> {
  if ((options.get('vendor_hook') ?? HARMLESS_HOOK) !== HARMLESS_HOOK)
    throw optionError(options, 'vendor_hook', 'names Python code, which the operator cannot run')
  // The method comes first, since one that is refused may have no auth_url.
  const auth = readAuth(options)
  const root = baseUrlOption(options, 'auth_url').replace(/\/v(3(\.\d+)?|2\.0)(\/auth\/tokens)?$/, '')
  const hasOwnProject = auth.method === 'application_credential' || auth.method === 'oauth2'
  return {
    authURL: `${root}/v3`,
    auth,
    expectedProject: hasOwnProject ? readProject(options) : undefined,
    region: options.get('region_name'),
    ...readEndpoints(options, services),
  }
}

/** Throws OpenStackError. Nothing but the source is read: no file and no environment variable. */
export function readSettings(source: SettingsSource, services: readonly ServiceTypes[]): Settings | PartialSettings {
  const { options, profileURL } = withProfile(source.keys, readOptions(source))
  if (profileURL === undefined) return { ...settingsFrom(options, services), tls: readTls(source.keys, options) }
  const given = options
    .names()
    .toSorted()
    .flatMap((name) => {
      const value = options.get(name)
      return value === undefined ? [] : [[name, value] as const]
    })
  return { profileURL, options: Object.fromEntries(given), tls: readTls(source.keys, options) }
}

/** `document` is the JSON at the profile's URL. It has no say in which certificates are trusted. Throws OpenStackError. */
export function completeSettings(
  { profileURL, options, tls }: PartialSettings,
  document: string,
  services: readonly ServiceTypes[],
): Settings {
  const profile = profileIn(profileURL, document)
  if (!profile) throw settingsError(profileURL, 'this is not a vendor profile, which has a map named "profile"')
  const own = layeredOptions(`the Secret with the profile at ${profileURL}`, [new Map(Object.entries(options))])
  const defaults = layeredOptions(profileURL, [profile], own.get('region_name'))
  if (defaults.get('status') === 'shutdown')
    throw settingsError(profileURL, 'the profile says that its cloud has shut down')
  return { ...settingsFrom(withDefaults(own, defaults), services), tls }
}

import { z } from 'zod'
import { keyOf, readCloudsYaml } from './clouds-yaml.ts'
import { parseJson } from '../http/fields.ts'
import { readOpenrc } from './openrc.ts'
import { isVerbatim, type CloudOptions, settingsError } from './options.ts'
import { findInvisible, nameInvisible } from '../../hot/value/invisible.ts'
import { readTls } from './tls-settings.ts'

const optional = z.string().optional()
const domain = z.object({ id: optional, name: optional })
const named = z.object({ id: optional, name: optional, domain: domain.optional() })

/** Stored with a stack's state: a later release must still read what this one wrote. */
const settingsSchema = z.object({
  /** Normalised, and ending in `/v3`. */
  authURL: z.string(),
  auth: z.discriminatedUnion('method', [
    z.object({ method: z.literal('password'), user: named, password: z.string(), project: named.optional() }),
    z.object({ method: z.literal('token'), token: z.string(), project: named.optional() }),
    z.object({
      method: z.literal('application_credential'),
      id: optional,
      name: optional,
      user: named.optional(),
      secret: z.string(),
    }),
  ]),
  region: optional,
  interface: z.string(),
  /** By service. */
  overrides: z.record(z.string(), z.object({ endpoint: optional, interface: optional })),
  tls: z.object({ rejectUnauthorized: z.boolean().optional(), ca: optional, cert: optional, key: optional }),
})

export type Settings = z.infer<typeof settingsSchema>
export type Auth = Settings['auth']
type Named = z.infer<typeof named>

/** A service whose endpoint may be overridden, by an option that is named after any of its catalog `types`. */
interface ServiceTypes {
  readonly name: string
  readonly types: readonly string[]
}

export interface SettingsSource {
  /** The Secret's keys, as text. */
  readonly keys: ReadonlyMap<string, string>
  /** The entry in clouds.yaml. */
  readonly name?: string
  readonly region?: string
}

function required(options: CloudOptions, name: string): string {
  const value = options.get(name)
  if (value === undefined) throw settingsError(options.place, `${options.spell(name)} is missing`)
  return value
}

function webAddress(options: CloudOptions, name: string, region: string | undefined): string {
  const text = required(options, name)
  const problem = (what: string): Error => settingsError(options.place, `${options.spell(name)} ${what}`)
  if (text.includes('{region_name}') && !region) throw problem('depends on the region; set spec.cloud.region')
  const url = URL.parse(text.replaceAll('{region_name}', region ?? ''))
  if (!url || !['http:', 'https:'].includes(url.protocol)) throw problem('must be a URL that starts with https://')
  if (url.username || url.password) throw problem('must not contain a user name or password')
  url.hostname = url.hostname.replace(/\.$/, '')
  return url.origin + url.pathname.replaceAll(/\/+/g, '/').replace(/\/$/, '')
}

function domainOf(options: CloudOptions, ...prefixes: readonly string[]): Named {
  for (const prefix of prefixes) {
    const [id, name] = [options.get(`${prefix}_id`), options.get(`${prefix}_name`)]
    if (id ?? name) return id ? { id } : { name }
  }
  return { id: options.get('default_domain') ?? 'default' }
}

function user(options: CloudOptions): Named {
  const id = options.get('user_id')
  if (id) return { id }
  const name = options.get('user_name') ?? required(options, 'username')
  return { name, domain: domainOf(options, 'user_domain', 'domain', 'default_domain', 'project_domain') }
}

function project(options: CloudOptions): Named | undefined {
  const id = options.get('project_id') ?? options.get('tenant_id')
  if (id) return { id }
  const name = options.get('project_name') ?? options.get('tenant_name')
  if (!name) return undefined
  return { name, domain: domainOf(options, 'project_domain', 'domain', 'default_domain', 'user_domain') }
}

function authType(options: CloudOptions): string {
  const given = options.get('auth_type')
  if (given) return given.toLowerCase().replaceAll(/^v[23]|_/g, '')
  const credential = ['id', 'name', 'secret'].some((part) => options.get(`application_credential_${part}`))
  if (credential) return 'applicationcredential'
  return !options.get('password') && (options.get('token') ?? options.get('auth_token')) ? 'token' : 'password'
}

function applicationCredential(options: CloudOptions): Auth {
  const method = 'application_credential'
  const secret = required(options, `${method}_secret`)
  const name = options.get(`${method}_id`) ? undefined : options.get(`${method}_name`)
  return name
    ? { method, name, user: user(options), secret }
    : { method, id: required(options, `${method}_id`), secret }
}

function token(options: CloudOptions): Auth {
  const text = options.get('auth_token') ?? required(options, 'token')
  if (!/^[!-~]+$/.test(text))
    throw settingsError(options.place, `${options.spell('token')} has characters that no token has`)
  return { method: 'token', token: text, project: project(options) }
}

function auth(options: CloudOptions): Auth {
  const type = authType(options)
  if (type === 'applicationcredential') return applicationCredential(options)
  if (type === 'token') return token(options)
  if (type === 'password') {
    return { method: type, user: user(options), password: required(options, 'password'), project: project(options) }
  }
  throw settingsError(
    options.place,
    `${options.spell('auth_type')} "${options.get('auth_type')}" is not supported; use password, v3applicationcredential or token`,
    'With single sign-on, create an application credential for the operator.',
  )
}

function endpointInterface(options: CloudOptions, prefix: string): string | undefined {
  const name = [`${prefix}interface`, `${prefix}endpoint_type`].find((option) => options.get(option))
  if (name === undefined) return undefined
  const value = required(options, name).toLowerCase().replace(/url$/, '')
  if (['public', 'internal', 'admin'].includes(value)) return value
  throw settingsError(options.place, `${options.spell(name)} must be public, internal or admin`)
}

function overrides(
  options: CloudOptions,
  region: string | undefined,
  services: readonly ServiceTypes[],
): Settings['overrides'] {
  const result: Settings['overrides'] = {}
  for (const { name: service, types } of services) {
    const prefixes = types.map((type) => `${type.replaceAll('-', '_')}_`)
    const name = prefixes.map((prefix) => `${prefix}endpoint_override`).find((option) => options.get(option))
    const wantedInterface = prefixes.map((prefix) => endpointInterface(options, prefix)).find(Boolean)
    if (name ?? wantedInterface)
      result[service] = { endpoint: name && webAddress(options, name, region), interface: wantedInterface }
  }
  return result
}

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

function readOptions({ keys, name, region }: SettingsSource): CloudOptions {
  const key = keyOf(keys, 'clouds')
  const options = key
    ? readCloudsYaml(keys, key, {
        name: name || keys.get('OS_CLOUD')?.trim() || undefined,
        region: region || undefined,
      })
    : readOpenrc(keys)
  if (options) return refusingInvisible(options)
  const found = keys.size > 0 ? `its keys are ${[...keys.keys()].join(', ')}` : 'it is empty'
  throw settingsError('the Secret', `it needs a key clouds.yaml, an openrc file or OS_* keys; ${found}`)
}

/** Throws OpenStackError. Nothing but the source is read: no file and no environment variable. */
export function readSettings(source: SettingsSource, services: readonly ServiceTypes[]): Settings {
  const options = readOptions(source)
  const region = source.region || options.get('region_name')
  const root = webAddress(options, 'auth_url', region).replace(/\/v(3(\.\d+)?|2\.0)(\/auth\/tokens)?$/, '')
  return {
    authURL: `${root}/v3`,
    auth: auth(options),
    region,
    interface: endpointInterface(options, '') ?? 'public',
    overrides: overrides(options, region, services),
    tls: readTls(source.keys, options),
  }
}

/** Equal settings give equal text. */
export function storeSettings(settings: Settings): string {
  return JSON.stringify(settingsSchema.parse(settings))
}

export function restoreSettings(text: string): Settings {
  const { data } = settingsSchema.safeParse(parseJson(text))
  if (!data)
    throw settingsError("the stack's state", 'its stored credentials cannot be read', 'Create the Secret again.')
  return data
}

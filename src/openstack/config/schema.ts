import { z } from 'zod'
import { parseJson } from '../http/fields.ts'
import { settingsError } from './options.ts'

const optional = z.string().optional()
const domain = z.object({ id: optional, name: optional })
const named = z.object({ id: optional, name: optional, domain: domain.optional() })
/** At most one is set. */
const scope = z.object({
  project: named.optional(),
  domain: domain.optional(),
  trustId: optional,
  system: z.literal(true).optional(),
})

const password = z.object({ method: z.literal('password'), user: named, password: z.string() })
const token = z.object({ method: z.literal('token'), token: z.string() })
const applicationCredential = z.object({
  method: z.literal('application_credential'),
  id: optional,
  name: optional,
  user: named.optional(),
  secret: z.string(),
})
const factor = z.discriminatedUnion('method', [password, token, applicationCredential])

const openIdGrant = z.object({
  /** One of the two URLs is set. */
  discoveryURL: optional,
  tokenURL: optional,
  clientId: z.string(),
  clientSecret: optional,
  scope: z.string(),
  /** The field of the provider's answer that Keystone takes, such as `id_token`. */
  tokenField: z.string(),
  /** Absent if the client acts for itself. */
  user: z.object({ username: z.string(), password: z.string() }).optional(),
})
const federation = { identityProvider: z.string(), protocol: z.string(), ...scope.shape }
const tls = z.object({ rejectUnauthorized: z.boolean().optional(), ca: optional, cert: optional, key: optional })

/**
 * Stored with a stack's state: a later release must still read what this one wrote. The stored texts are compared, so
 * the fields keep their order, and a new one is optional. The engine masks the values of fields whose names end in
 * `password`, `secret`, `token` or `key`.
 */
const settingsSchema = z.object({
  /** Normalised, and ending in `/v3`. */
  authURL: z.string(),
  auth: z.discriminatedUnion('method', [
    password.extend(scope.shape),
    token.extend(scope.shape),
    applicationCredential,
    z.object({ method: z.literal('multifactor'), factors: z.array(factor), ...scope.shape }),
    z.object({ method: z.literal('openid'), grant: openIdGrant, ...federation }),
    z.object({ method: z.literal('openid_access_token'), accessToken: z.string(), ...federation }),
    /** Without a secret, the client certificate identifies the client. */
    z.object({ method: z.literal('oauth2'), tokenURL: z.string(), clientId: z.string(), clientSecret: optional }),
  ]),
  region: optional,
  /** Several are separated by commas, the preferred one first. */
  interface: z.string(),
  /** By service. */
  overrides: z.record(
    z.string(),
    z.object({
      endpoint: optional,
      interface: optional,
      region: optional,
      catalogType: optional,
      catalogName: optional,
      disabled: z.literal(true).optional(),
    }),
  ),
  tls,
})

/** The Secret's own options, which become Settings once the vendor's profile has been fetched. */
const partialSettingsSchema = z.object({ profileURL: z.string(), options: z.record(z.string(), z.string()), tls })

export type Named = z.infer<typeof named>
export type Scope = z.infer<typeof scope>
export type Factor = z.infer<typeof factor>
export type OpenIdGrant = z.infer<typeof openIdGrant>
export type PartialSettings = z.infer<typeof partialSettingsSchema>
export type Settings = z.infer<typeof settingsSchema> & {
  /** A project that is named beside a credential that has its own. It is checked after the login, and not stored. */
  readonly expectedProject?: Named
}
export type Auth = Settings['auth']

const storedSchema = z.union([settingsSchema, partialSettingsSchema])

/** Equal settings give equal text. */
export function storeSettings(settings: Settings | PartialSettings): string {
  return JSON.stringify(storedSchema.parse(settings))
}

export function restoreSettings(text: string): Settings | PartialSettings {
  const { data } = storedSchema.safeParse(parseJson(text))
  if (!data)
    throw settingsError("the stack's state", 'its stored credentials cannot be read', 'Create the Secret again.')
  return data
}

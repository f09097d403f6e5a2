import { type CloudOptions, firstGiven, listOf, optionError, required } from './options.ts'
import type { Auth, Factor, OpenIdGrant } from './schema.ts'
import { readScope, readUser, refuseScope, refuseUnsupportedScopes } from './scope-settings.ts'
import { urlOption } from './url-options.ts'

const NO_KEYSTONE = 'it does not log in to Keystone, so it has no project and no catalog'
const NO_TICKET = 'it needs a Kerberos ticket, and the operator has none'
const NO_SAML = 'SAML logins are not implemented'

/** keystoneauth's other plug-ins. */
const REFUSED_TYPES: ReadonlyMap<string, string> = new Map([
  ['oidcauthcode', 'its code comes from a person at a browser, and works only once'],
  ['oidcdeviceauthz', 'a person has to confirm each login in a browser'],
  ['totp', 'a person has to give a new passcode for each login'],
  ['kerberos', NO_TICKET],
  ['fedkerb', NO_TICKET],
  ['samlpassword', NO_SAML],
  ['adfspassword', NO_SAML],
  ['oauth1', 'OAuth 1 is not implemented'],
  ['tokenlessauth', 'it gives no token, so no service but Keystone accepts it'],
  ['none', NO_KEYSTONE],
  ['noauth', NO_KEYSTONE],
  ['httpbasic', NO_KEYSTONE],
  ['admintoken', NO_KEYSTONE],
  ['tokenendpoint', NO_KEYSTONE],
])
const TYPES_HINT =
  'Use v3applicationcredential, password, token, v3oidcclientcredentials, v3oidcpassword, v3oidcaccesstoken, ' +
  'v3oauth2clientcredential, v3oauth2mtlsclientcredential or v3multifactor.'

function normalType(given: string): string {
  return given.toLowerCase().replaceAll(/^v[23]|_/g, '')
}

function unsupportedType(options: CloudOptions, name: string, given: string): Error {
  const reason = REFUSED_TYPES.get(normalType(given))
  return optionError(options, name, `"${given}" is not supported${reason ? `: ${reason}` : ''}`, TYPES_HINT)
}

function impliedType(options: CloudOptions): string {
  const has = (...names: readonly string[]): boolean => firstGiven(options, ...names) !== undefined
  if (has(...['id', 'name', 'secret'].map((part) => `application_credential_${part}`))) return 'applicationcredential'
  if (has('oauth2_client_id'))
    return has('oauth2_client_secret') ? 'oauth2clientcredential' : 'oauth2mtlsclientcredential'
  if (has('identity_provider') && has('access_token')) return 'oidcaccesstoken'
  if (has('identity_provider') && has('client_id'))
    return has('username', 'password') ? 'oidcpassword' : 'oidcclientcredentials'
  return !has('password') && has('token', 'auth_token') ? 'token' : 'password'
}

/** A token is sent in a header. */
function tokenOption(options: CloudOptions, name: string): string {
  const text = required(options, name)
  if (!/^[!-~]+$/.test(text)) throw optionError(options, name, 'has characters that no token has')
  return text
}

function applicationCredential(options: CloudOptions): Factor {
  refuseScope(options)
  const method = 'application_credential'
  const secret = required(options, `${method}_secret`)
  const name = options.get(`${method}_id`) ? undefined : options.get(`${method}_name`)
  return name
    ? { method, name, user: readUser(options), secret }
    : { method, id: required(options, `${method}_id`), secret }
}

function factor(options: CloudOptions, type: string): Factor | undefined {
  if (type === 'applicationcredential') return applicationCredential(options)
  if (type === 'token')
    return { method: type, token: tokenOption(options, firstGiven(options, 'auth_token') ?? 'token') }
  if (type === 'password') return { method: type, user: readUser(options), password: required(options, 'password') }
  return undefined
}

function multifactor(options: CloudOptions): Auth {
  const methods = listOf(options, 'auth_methods')
  if (methods.length === 0) throw optionError(options, 'auth_methods', 'is missing')
  const factors = methods.map((method) => {
    const found = factor(options, normalType(method))
    if (!found) throw unsupportedType(options, 'auth_methods', method)
    return found
  })
  return { method: 'multifactor', factors, ...readScope(options) }
}

function openIdGrant(options: CloudOptions, forUser: boolean): OpenIdGrant {
  if (forUser && options.get('idp_otp_key'))
    throw optionError(options, 'idp_otp_key', 'is not supported: a person has to give a new passcode for each login')
  const endpoint = firstGiven(options, 'access_token_endpoint', 'discovery_endpoint')
  if (!endpoint)
    throw optionError(options, 'discovery_endpoint', `or ${options.spell('access_token_endpoint')} is needed`)
  return {
    [endpoint === 'discovery_endpoint' ? 'discoveryURL' : 'tokenURL']: urlOption(options, endpoint).href,
    clientId: required(options, 'client_id'),
    clientSecret: options.get('client_secret'),
    scope: options.get('openid_scope') ?? options.get('scope') ?? 'openid profile',
    tokenField: options.get('access_token_type') ?? 'access_token',
    user: forUser ? { username: required(options, 'username'), password: required(options, 'password') } : undefined,
  }
}

function pathSegment(options: CloudOptions, name: string): string {
  const text = required(options, name)
  if (/^\.\.?$/.test(text)) throw optionError(options, name, 'is not a name')
  return text
}

function openId(options: CloudOptions, type: string): Auth {
  const federation = {
    identityProvider: pathSegment(options, 'identity_provider'),
    protocol: pathSegment(options, 'protocol'),
    ...readScope(options),
  }
  return type === 'oidcaccesstoken'
    ? { method: 'openid_access_token', accessToken: tokenOption(options, 'access_token'), ...federation }
    : { method: 'openid', grant: openIdGrant(options, type === 'oidcpassword'), ...federation }
}

function oauth2(options: CloudOptions, mutualTls: boolean): Auth {
  refuseScope(options)
  if (mutualTls && !options.get('cert'))
    throw optionError(options, 'cert', 'is missing, which an OAuth 2 client without a secret needs')
  return {
    method: 'oauth2',
    tokenURL: urlOption(options, 'oauth2_endpoint').href,
    clientId: required(options, 'oauth2_client_id'),
    clientSecret: mutualTls ? undefined : required(options, 'oauth2_client_secret'),
  }
}

/** As whom, and in which scope, to log in. Throws OpenStackError. */
export function readAuth(options: CloudOptions): Auth {
  refuseUnsupportedScopes(options)
  const name = firstGiven(options, 'auth_type', 'auth_plugin') ?? 'auth_type'
  const given = options.get(name) ?? impliedType(options)
  const type = normalType(given)
  if (['oidcclientcredentials', 'oidcpassword', 'oidcaccesstoken'].includes(type)) return openId(options, type)
  if (/^oauth2(mtls)?clientcredential$/.test(type)) return oauth2(options, type.includes('mtls'))
  if (type === 'multifactor') return multifactor(options)
  const only = factor(options, type)
  if (!only) throw unsupportedType(options, name, given)
  return only.method === 'application_credential' ? only : { ...only, ...readScope(options) }
}

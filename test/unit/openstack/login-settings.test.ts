import { dump } from 'js-yaml'
import { describe, expect, test } from 'vitest'
import { restoreSettings, storeSettings } from '../../../src/openstack/config/schema.ts'
import { readSettings } from '../../../src/openstack/config/settings.ts'
import { settingsOf } from '../../../testbed/cloud/settings.ts'

const USER = { auth_url: 'https://cloud.test', username: 'me', password: 'pw' }
const FEDERATION = { auth_url: USER.auth_url, identity_provider: 'corp', protocol: 'openid', project_id: 'p' }
const CLIENT = { ...FEDERATION, client_id: 'id', client_secret: ' s ', discovery_endpoint: 'https://sso.test/d?p=1' }
const OAUTH = { auth_url: USER.auth_url, oauth2_endpoint: 'https://cloud.test/t', oauth2_client_id: 'id' }
const CREDENTIAL = { auth_url: USER.auth_url, application_credential_id: 'id', application_credential_secret: 's' }

const secretOf = (auth: object, rest: object = {}) => ({ 'clouds.yaml': dump({ clouds: { c: { auth, ...rest } } }) })
const read = (auth: object, rest?: object, region?: string) => settingsOf(secretOf(auth, rest), { region })

describe.each<[string, Record<string, string>, object]>([
  [
    'v3oidcclientcredentials',
    CLIENT,
    { method: 'openid', grant: { discoveryURL: 'https://sso.test/d?p=1', clientSecret: ' s ', user: undefined } },
  ],
  [
    'v3oidcpassword',
    { ...CLIENT, ...USER, access_token_endpoint: 'https://sso.test/t', openid_scope: 'openid email' },
    { grant: { tokenURL: 'https://sso.test/t', scope: 'openid email', user: { username: 'me', password: 'pw' } } },
  ],
  ['v3oidcaccesstoken', { ...FEDERATION, access_token: 'abc' }, { accessToken: 'abc', project: { id: 'p' } }],
  ['v3oauth2clientcredential', { ...OAUTH, oauth2_client_secret: 's' }, { method: 'oauth2', clientSecret: 's' }],
  ['password', { ...USER, trust_id: 't' }, { trustId: 't' }],
  ['v3password', { ...USER, system_scope: 'all' }, { system: true }],
  ['v3password', { ...USER, domain_name: 'd' }, { domain: { name: 'd' }, user: { domain: { name: 'd' } } }],
  ['v3password', { ...USER, domain_id: 'd', project_name: 'p' }, { project: { name: 'p', domain: { id: 'd' } } }],
])('%s (%#)', (auth_type, auth, expected) => {
  test('is the same from clouds.yaml, from variables, without auth_type and from the state', () => {
    const settings = read(auth, { auth_type })
    expect(settings.auth).toMatchObject(expected)
    const variables = Object.entries({ ...auth, auth_type }).map(([name, value]) => [`OS_${name.toUpperCase()}`, value])
    expect(settingsOf(Object.fromEntries(variables))).toEqual(settings)
    expect(read(auth)).toEqual(settings)
    expect(restoreSettings(storeSettings(settings))).toEqual(settings)
  })
})

test('a key of its own supplies a secret that clouds.yaml leaves out', () => {
  const keys = { ...secretOf({ ...CLIENT, client_secret: '' }), OS_CLIENT_SECRET: 'apart\n' }
  expect(settingsOf(keys).auth).toMatchObject({ grant: { clientSecret: 'apart' } })
})

test("a password's stored text is what earlier releases wrote, so an upgrade is no change of credentials", () => {
  expect(storeSettings(read({ ...USER, project_id: 'p' }, { region_name: 'r', compute_interface: 'admin' }))).toBe(
    '{"authURL":"https://cloud.test/v3","auth":{"method":"password","user":{"name":"me","domain":{"id":"default"}},' +
      '"password":"pw","project":{"id":"p"}},"region":"r","interface":"public",' +
      '"overrides":{"compute":{"interface":"admin"}},"tls":{"rejectUnauthorized":true}}',
  )
})

test.each<[object, object, string]>([
  [USER, { auth_type: 'v3totp' }, 'a new passcode'],
  [CLIENT, { auth_type: 'v3oidcdeviceauthz' }, 'in a browser'],
  [{}, { auth_type: 'none' }, 'does not log in to Keystone'],
  [USER, { auth_type: 'v3multifactor', auth_methods: ['v3password', 'v3totp'] }, 'a new passcode'],
  [{ ...CLIENT, discovery_endpoint: '' }, {}, 'auth.discovery_endpoint or auth.access_token_endpoint is needed'],
  [{ ...CLIENT, password: 'pw' }, {}, 'auth.username is missing'],
  [{ ...CLIENT, protocol: '..' }, {}, 'auth.protocol is not a name'],
  [{ ...FEDERATION, access_token: 'a b' }, {}, 'characters that no token has'],
  [OAUTH, {}, 'cert is missing'],
  [{ ...USER, trust_id: 't', project_name: 'p' }, {}, 'auth.project_name cannot be used together with auth.trust_id'],
  [{ ...USER, system_scope: 'some' }, {}, 'must be "all"'],
  [{ ...CREDENTIAL, trust_id: 't' }, {}, 'has its own project'],
  [{ ...USER, service_provider: 'far' }, {}, 'Keystone-to-Keystone'],
  [{ ...USER, project_name: 'a' }, { project_name: 'b' }, 'project_name and auth.project_name differ'],
  [{ ...USER, auth_url: 'https://{password}.test' }, {}, 'may not be part of a URL'],
  [USER, { vendor_hook: 'module:function' }, 'Python code'],
  [USER, { interface: ['internal', 'private'] }, 'must be public, internal or admin'],
  [{ ...USER, auth_url: '' }, { profile: 'nobody' }, '"nobody" is not built in'],
  [{ ...USER, auth_url: '' }, { profile: 'internap' }, 'has shut down'],
])('%j with %j is refused: %s', (auth, rest, message) => {
  expect(() => read(auth, rest)).toThrow(message)
})

describe('regions and services', () => {
  const regions = ['one', { name: 'two', values: { interface: 'internal' } }]

  test('of several regions the first counts, unless one is chosen', () => {
    expect(read(USER, { regions })).toMatchObject({ region: 'one', interface: 'public' })
    expect(read(USER, { regions }, 'two')).toMatchObject({ region: 'two', interface: 'internal' })
    expect(read(USER, { region_name: ['b', 'a'] }).region).toBe('b')
  })

  test("a service's options may be named after any alias of its type", () => {
    const options = { volumev2_region_name: 'far', share_interface: ['adminURL', 'public'], has_dns: false }
    expect(Object.values(read(USER, options).overrides)).toEqual(
      expect.arrayContaining([{ region: 'far' }, { interface: 'admin,public' }, { disabled: true }]),
    )
  })
})

describe('vendor profiles', () => {
  const auth = { ...USER, auth_url: '' }

  test("a built-in one gives the address and the region, and the entry's own win", () => {
    expect(read(auth, { profile: 'otc' })).toMatchObject({ authURL: 'https://iam.eu-de.otc.t-systems.com/v3' })
    expect(read(auth, { profile: 'otc' }, 'eu-nl').authURL).toBe('https://iam.eu-nl.otc.t-systems.com/v3')
    expect(read(USER, { profile: 'otc' })).toMatchObject({ authURL: 'https://cloud.test/v3', region: 'eu-de' })
  })

  test("the Secret's clouds-public.yaml wins over a built-in one", () => {
    const profiles = dump({ 'public-clouds': { ovh: { auth: { auth_url: 'https://own.test' }, regions: ['r'] } } })
    const settings = settingsOf({ ...secretOf(auth, { profile: 'ovh' }), 'clouds-public.yaml': profiles })
    expect(settings).toMatchObject({ authURL: 'https://own.test/v3', region: 'r' })
  })

  test.each([
    ['vexxhost', 'https://vexxhost.com/.well-known/openstack/api'],
    ['https://vendor.test/any', 'https://vendor.test/.well-known/openstack/api'],
  ])('%s is left to be fetched at the login', (profile, profileURL) => {
    const keys = new Map(Object.entries(secretOf(auth, { profile })))
    expect(readSettings({ keys }, [])).toMatchObject({ profileURL, options: { username: 'me' } })
  })
})

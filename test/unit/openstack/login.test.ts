import { dump } from 'js-yaml'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { passwordsIn } from '../../../src/engine/masking/input-secrets.ts'
import { selfSigned } from '../../../testbed/cloud/certificate.ts'
import { api, NEVER } from '../../../testbed/cloud/cloud.ts'
import { endpoint, fault, PROJECT, scriptedCloud, scriptedServer } from '../../../testbed/cloud/scripted-cloud.ts'

const FEDERATE = 'POST /v3/OS-FEDERATION/identity_providers/corp/protocols/openid/auth'
const USER = { username: 'me', password: 'pass & word' }

/** A scripted cloud with an identity provider beside its Keystone, and a clouds.yaml for each kind of login. */
async function setUp(tls?: object) {
  const cloud = await scriptedCloud({ attempts: 1 }, tls)
  const { url } = cloud
  cloud.on('GET /discovery', { body: { token_endpoint: `${url}/token` } })
  cloud.on('POST /token', { body: { access_token: 'access-value', id_token: 'id-value', expires_in: 600 } })
  cloud.on(FEDERATE, { status: 201, headers: { 'x-subject-token': 'unscoped-value' }, body: { token: {} } })
  const federation = { identity_provider: 'corp', protocol: 'openid', project_id: PROJECT }
  const client = {
    ...federation,
    discovery_endpoint: `${url}/discovery`,
    client_id: 'id',
    client_secret: 'client-value',
  }
  const oauth = { oauth2_endpoint: `${url}/token`, oauth2_client_id: 'id', oauth2_client_secret: 'oauth-value' }
  const access = (auth: object, rest: object = {}) => {
    const yaml = dump({ clouds: { c: { auth: { auth_url: url, ...auth }, ...rest } } })
    return cloud.clouds.access({ keys: new Map([['clouds.yaml', yaml]]) }, 'stack')
  }
  const connect = (auth: object, rest?: object) => access(auth, rest).connect(NEVER)
  const sent = () => JSON.parse(cloud.logins().at(-1)?.body ?? '').auth
  return { ...cloud, federation, client, oauth, access, connect, sent }
}

function skip(minutes: number) {
  vi.setSystemTime(Date.now() + minutes * 60_000)
  onTestFinished(() => void vi.useRealTimers())
}

describe('single sign-on', () => {
  test.each([
    [{}, { grant_type: 'client_credentials' }, 'access-value'],
    [{ ...USER, access_token_type: 'id_token' }, { grant_type: 'password', ...USER }, 'id-value'],
  ])("%j trades the provider's token for a scoped one, and does so again to renew it", async (more, form, token) => {
    const cloud = await setUp()
    await cloud.connect({ ...cloud.client, ...more })
    const [asked] = cloud.seen('POST /token')
    expect(Object.fromEntries(new URLSearchParams(asked?.body))).toEqual({ ...form, scope: 'openid profile' })
    expect(asked?.headers.authorization).toBe(`Basic ${btoa('id:client-value')}`)
    expect(cloud.seen(FEDERATE)[0]?.headers.authorization).toBe(`Bearer ${token}`)
    const identity = { methods: ['token'], token: { id: 'unscoped-value' } }
    expect(cloud.sent()).toEqual({ identity, scope: { project: { id: PROJECT } } })
    skip(56)
    await cloud.connect({ ...cloud.client, ...more })
    expect(cloud.seen('POST /token')).toHaveLength(2)
  })

  test('a secret is not sent after a redirect to another host, or from TLS to an endpoint without it', async () => {
    const [cloud, other] = [await setUp(selfSigned()), await scriptedServer(undefined, '127.0.0.2')]
    cloud.on('POST /token', { status: 307, headers: { location: `https://127.0.0.2:${other.port}` } })
    await expect(cloud.connect(cloud.client, { verify: false })).rejects.toThrow('not followed')
    cloud.on('GET /discovery', { body: { token_endpoint: other.url } })
    await expect(cloud.connect(cloud.client, { verify: false })).rejects.toThrow('without TLS')
    expect(other.requests).toEqual([])
  })

  test('a page that is no OAuth error is not quoted', async () => {
    const cloud = await setUp()
    cloud.on('POST /token', { status: 403, body: { error: 'private', error_description: 'private' } })
    await expect(cloud.connect(cloud.client)).rejects.toThrow(/\/token failed \(HTTP 403\)$/)
  })
})

describe('OAuth 2', () => {
  test('services get the access token too, which is renewed before it expires', async () => {
    const cloud = await setUp()
    const neutron = api((await cloud.connect(cloud.oauth)).cloud, 'network')
    cloud.on('GET /neutron/v2.0/ports', ({ headers }) => ({
      body: { got: [headers.authorization!, headers['x-auth-token']!] },
    }))
    expect(await neutron.get(['ports'])).toEqual({ got: ['Bearer access-value', 'token-1'] })
    skip(6)
    expect(await neutron.get(['ports'])).toEqual({ got: ['Bearer access-value', 'token-2'] })
  })

  test('a client without a secret shows its certificate', async () => {
    const [server, own] = [selfSigned(), selfSigned()]
    const cloud = await setUp({ ...server, ca: own.cert, requestCert: true })
    cloud.token.expires_at = new Date(Date.now() + 3_600_000).toISOString()
    cloud.on('GET /v3/auth/tokens', { body: { token: cloud.token } })
    const { identity } = await cloud.connect(
      { ...cloud.oauth, oauth2_client_secret: '' },
      { ...own, cacert: server.cert },
    )
    expect(identity.projectId).toBe(PROJECT)
    expect(cloud.seen('POST /token')[0]?.body).toBe('grant_type=client_credentials&client_id=id')
  })

  test("a project that is not the credential's own is refused", async () => {
    const cloud = await setUp()
    await cloud.connect({ ...cloud.oauth, project_name: 'MINE' })
    await expect(cloud.connect({ ...cloud.oauth, project_name: 'yours' })).rejects.toThrow('names project yours')
  })
})

describe('secrets', () => {
  test('a refusal by the provider or by Keystone does not repeat them', async () => {
    const cloud = await setUp()
    cloud.on(FEDERATE, fault(401, 'Bad access-value'))
    await expect(cloud.connect(cloud.client)).rejects.toThrow('Bad ****** (HTTP 401)')
    const error_description = `client-value ${btoa('id:client-value')} pass & word pass+%26+word`
    cloud.on('POST /token', { status: 400, body: { error: 'invalid_grant', error_description } })
    await expect(cloud.connect({ ...cloud.client, ...USER })).rejects.toThrow(/invalid_grant,( \*{6}){4} \(HTTP 400\)/)
  })

  test('the engine finds each of them, and nothing else, in the stored credentials', async () => {
    const { access, client, oauth, federation, url } = await setUp()
    const found = (auth: object, rest?: object) => passwordsIn(access(auth, rest).credentials).toSorted()
    for (const rest of [{}, { profile: url }]) {
      expect(found({ ...client, ...USER }, rest)).toEqual(['client-value', USER.password])
      expect(found({ ...federation, access_token: 'given-value' }, rest)).toEqual(['given-value'])
      expect(found(oauth, rest)).toEqual(['oauth-value'])
    }
  })
})

test.each([
  [{ trust_id: 't' }, { 'OS-TRUST:trust': { id: 't' } }, {}, PROJECT],
  [{ system_scope: 'all' }, { system: { all: true } }, { project: null, system: { all: true } }, 'system:all'],
  [{ domain_id: 'd' }, { domain: { id: 'd' } }, { project: null, domain: { id: 'd' } }, 'domain:d'],
])('%j is the scope of the login', async (option, scope, answer, place) => {
  const cloud = await setUp()
  Object.assign(cloud.token, answer)
  expect((await cloud.connect({ ...USER, ...option })).identity.projectId).toBe(place)
  expect(cloud.sent().scope).toEqual(scope)
})

test('several methods go into one login', async () => {
  const cloud = await setUp()
  await cloud.connect({ ...USER, token: 't', auth_methods: ['v3password', 'v3token'] }, { auth_type: 'v3multifactor' })
  expect(cloud.sent().identity).toMatchObject({ methods: ['password', 'token'], token: { id: 't' } })
})

test.each([
  [{}, 'public', undefined],
  [{ interface: ['admin', 'internal', 'public'] }, 'internal', undefined],
  [{ network_region_name: 'two' }, 'far', { network: 'region two' }],
  [{ network_service_type: 'other-network' }, 'other', { network: 'type other-network' }],
])('with %j, Neutron is at /%s', async (options, path, serviceChoices) => {
  const cloud = await setUp()
  cloud.token.catalog = [
    endpoint('network', `${cloud.url}/public`),
    endpoint('network', `${cloud.url}/internal`, 'one', 'internal'),
    endpoint('network', `${cloud.url}/far`, 'two'),
    endpoint('other-network', `${cloud.url}/other`),
  ]
  cloud.on(`GET /${path}/v2.0/ports`, { body: { ports: [] } })
  const connection = await cloud.connect(USER, { region_name: 'one', ...options })
  expect(await api(connection.cloud, 'network').get(['ports'])).toEqual({ ports: [] })
  expect(connection.identity.serviceChoices).toEqual(serviceChoices)
})

test('a Cinder that is listed only as volumev2 is used at its current version', async () => {
  const cloud = await setUp()
  cloud.token.catalog = [endpoint('volumev2', `${cloud.url}/cinder/v2/${PROJECT}`)]
  cloud.on(`GET /cinder/v3/${PROJECT}/volumes`, { body: { volumes: [] } })
  expect(await api((await cloud.connect(USER)).cloud, 'volume').get(['volumes'])).toEqual({ volumes: [] })
})

describe('a profile at a .well-known URL', () => {
  const PROFILE = 'GET /.well-known/openstack/api'
  const auth = { ...USER, auth_url: '' }

  test('gives what the entry lacks, is fetched once, and outlasts an outage of its site', async () => {
    const [cloud, site] = [await setUp(), await scriptedServer(undefined, '127.0.0.2')]
    const profile = { auth: { auth_url: cloud.url, username: 'theirs' }, regions: ['one', 'two'], image_api_version: 2 }
    site.on(PROFILE, { body: { name: 'vendor', profile } }, { status: 503 })
    const { credentials } = cloud.access(auth, { profile: site.url })
    const connect = () => cloud.clouds.restore(credentials, 'stack').connect(NEVER)
    expect((await connect()).identity).toEqual({ authURL: `${cloud.url}/v3`, projectId: PROJECT, region: 'one' })
    expect(cloud.sent().identity.password.user.name).toBe('me')
    for (let round = 0; round < 4; round++) {
      expect(site.requests).toHaveLength(1)
      skip(16)
      await connect()
    }
    expect(site.requests).toHaveLength(2)
  })

  test.each([
    [{ status: 404 }, 'is not served (HTTP 404)'],
    [{ body: '<html>' }, 'is not a JSON object'],
    [{ body: {} }, 'not a vendor profile'],
  ])('%j names the cause', async (answer, message) => {
    const cloud = await setUp()
    cloud.on(PROFILE, answer)
    await expect(cloud.connect(auth, { profile: cloud.url })).rejects.toThrow(message)
  })

  test('its site is verified even if the cloud is not', async () => {
    const cloud = await setUp(selfSigned())
    await expect(cloud.connect(auth, { profile: cloud.url, verify: false })).rejects.toThrow('self-signed')
  })
})

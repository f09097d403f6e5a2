import { setTimeout } from 'node:timers/promises'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { selfSigned } from '../../../testbed/cloud/certificate.ts'
import { NEVER } from '../../../testbed/cloud/cloud.ts'
import { endpoint, fault, PASSWORD, PROJECT, scriptedCloud } from '../../../testbed/cloud/scripted-cloud.ts'

const PORTS = 'GET /neutron/v2.0/ports'

function skip(minutes: number) {
  vi.setSystemTime(Date.now() + minutes * 60_000)
  onTestFinished(() => {
    vi.useRealTimers()
  })
}

describe('logging in', () => {
  test('a password is scoped to its project, in the default domain unless another is named', async () => {
    const cloud = await scriptedCloud()
    cloud.keys.set('OS_USER_DOMAIN_NAME', 'corp').set('OS_PROJECT_DOMAIN_ID', 'default')
    expect((await cloud.connect()).identity).toEqual({ authURL: `${cloud.url}/v3`, projectId: PROJECT, region: 'one' })
    expect(JSON.parse(cloud.logins()[0]?.body ?? '').auth).toEqual({
      identity: {
        methods: ['password'],
        password: { user: { name: 'me', domain: { name: 'corp' }, password: PASSWORD } },
      },
      scope: { project: { name: 'mine', domain: { id: 'default' } } },
    })
  })

  test('an application credential has no scope, even beside a project name', async () => {
    const cloud = await scriptedCloud()
    cloud.keys.set('OS_APPLICATION_CREDENTIAL_ID', 'id').set('OS_APPLICATION_CREDENTIAL_SECRET', 'secret')
    await cloud.connect()
    expect(JSON.parse(cloud.logins()[0]?.body ?? '').auth).toEqual({
      identity: { methods: ['application_credential'], application_credential: { id: 'id', secret: 'secret' } },
    })
  })

  test('stacks share one login, which outlives the stack that began it', async () => {
    const cloud = await scriptedCloud()
    const first = new AbortController()
    const leaving = cloud.connect('a', first.signal)
    const staying = Promise.all([cloud.connect('b'), cloud.connect('c')])
    first.abort('left')
    await expect(leaving).rejects.toBe('left')
    await staying
    const { credentials } = cloud.clouds.access({ keys: cloud.keys }, 'd')
    await cloud.clouds.restore(credentials, 'd').connect(NEVER)
    expect(cloud.logins()).toHaveLength(1)
  })

  test('an idle session is dropped', async () => {
    const cloud = await scriptedCloud({ idleMillis: 10 })
    await cloud.connect()
    await setTimeout(30)
    await cloud.connect()
    expect(cloud.logins()).toHaveLength(2)
  })

  test('a refusal is tried once, hides the password and is not remembered', async () => {
    const cloud = await scriptedCloud()
    cloud.on('POST /v3/auth/tokens', fault(401, `Bad password ${PASSWORD}`), cloud.grant)
    await expect(cloud.connect()).rejects.toMatchObject({
      category: 'Credentials',
      message: expect.stringContaining('Bad password ******'),
    })
    await cloud.connect()
    expect(cloud.logins()).toHaveLength(2)
  })

  test('an unusable Secret or stored credential fails at once', async () => {
    const { clouds } = await scriptedCloud()
    const failure = expect.objectContaining({ category: 'Credentials' })
    expect(() => clouds.access({ keys: new Map() }, 'stack')).toThrow(failure)
    expect(() => clouds.restore('{}', 'stack')).toThrow(failure)
  })

  test('an unscoped token and a web page each say what to correct', async () => {
    const cloud = await scriptedCloud()
    cloud.token.project = null
    await expect(cloud.connect()).rejects.toThrow('name no project')
    cloud.on('POST /v3/auth/tokens', { body: '<html>Dashboard</html>' })
    await expect(cloud.connect()).rejects.toMatchObject({ details: { hint: expect.stringContaining('auth_url') } })
  })

  test('a private CA is trusted only when the Secret has it, or verify is off', async () => {
    const tls = selfSigned()
    const cloud = await scriptedCloud({}, tls)
    const untrusted = { details: { hint: expect.stringContaining('cacert') } }
    await expect(cloud.connect()).rejects.toMatchObject(untrusted)
    for (const [key, value] of Object.entries({
      cacert: tls.cert,
      OS_INSECURE: 'true',
    })) {
      cloud.keys.set(key, value)
      await cloud.connect()
      cloud.keys.delete(key)
      await expect(cloud.connect()).rejects.toMatchObject(untrusted)
    }
    expect(cloud.logins()).toHaveLength(2)
  })
})

describe('tokens', () => {
  test("one is renewed early by Keystone's clock, and kept while Keystone is down", async () => {
    const cloud = await scriptedCloud({ attempts: 1 })
    const neutron = await cloud.service('network')
    cloud.on(PORTS, ({ headers }) => ({ body: { token: headers['x-auth-token'] } }))
    skip(50)
    expect(await neutron.get(['ports'])).toEqual({ token: 'token-1' })
    cloud.on('POST /v3/auth/tokens', fault(503, 'Down'), cloud.grant)
    skip(6)
    expect(await neutron.get(['ports'])).toEqual({ token: 'token-1' })
    skip(1)
    expect(await neutron.get(['ports'])).toEqual({ token: 'token-3' })
  })

  test('many 401s lead to one new login, and each POST is sent again', async () => {
    const cloud = await scriptedCloud()
    const neutron = await cloud.service('network')
    cloud.on('POST /neutron/v2.0/ports', ({ headers }) =>
      headers['x-auth-token'] === 'token-1' ? fault(401, 'No') : {},
    )
    await Promise.all(Array.from({ length: 30 }, () => neutron.post(['ports'], {})))
    expect([cloud.logins().length, cloud.seen('POST /neutron/v2.0/ports').length]).toEqual([2, 60])
  })

  test('a second 401 is final', async () => {
    const cloud = await scriptedCloud()
    cloud.on(PORTS, fault(401, 'No'))
    await expect((await cloud.service('network')).get(['ports'])).rejects.toMatchObject({ category: 'Credentials' })
    expect(cloud.seen(PORTS)).toHaveLength(2)
  })

  test("neither Keystone's 404 nor another project's means that an object is gone", async () => {
    const cloud = await scriptedCloud()
    const neutron = await cloud.service('network')
    cloud.on('POST /v3/auth/tokens', fault(404, 'Could not find Application Credential'), cloud.grant)
    skip(61)
    await expect(neutron.delete(['ports', 'x'])).rejects.toMatchObject({ category: 'Credentials', status: undefined })
    cloud.token.project = { id: 'successor' }
    await expect(neutron.delete(['ports', 'x'])).rejects.toThrow('now lead to project successor')
    expect((await cloud.connect()).identity.projectId).toBe('successor')
  })
})

describe('the catalog', () => {
  test('several regions need a choice, which must be one of them', async () => {
    const cloud = await scriptedCloud()
    cloud.token.catalog = ['west', 'east'].map((region) => endpoint('network', `${cloud.url}/${region}`, region))
    await expect(cloud.connect()).rejects.toThrow('several regions and none is chosen: east, west')
    cloud.keys.set('OS_REGION_NAME', 'north')
    await expect(cloud.connect()).rejects.toThrow('no region "north"; it has east, west')
    cloud.keys.set('OS_REGION_NAME', 'east')
    await (await cloud.service('network')).find(['ports'])
    expect(cloud.requests.at(-1)?.path).toBe('/east/v2.0/ports')
  })

  test('the interface picks the endpoint, and a missing one is named', async () => {
    const cloud = await scriptedCloud()
    cloud.token.catalog = ['admin', 'internal'].map((facing) =>
      endpoint('network', `${cloud.url}/${facing}`, 'one', facing),
    )
    await expect((await cloud.service('network')).find(['ports'])).rejects.toThrow(
      'no public endpoint for Neutron (network) in one; it has admin, internal',
    )
    cloud.keys.set('OS_ENDPOINT_TYPE', 'internalURL')
    await (await cloud.service('network')).find(['ports'])
    expect(cloud.requests.at(-1)?.path).toBe('/internal/v2.0/ports')
  })

  test.each([
    ['compute', 'compute', '/nova', '/nova/v2.1'],
    ['compute', 'compute', `/nova/v2.1/${PROJECT}`, `/nova/v2.1/${PROJECT}`],
    ['compute', 'compute', `/nova/v2/${PROJECT}`, `/nova/v2.1/${PROJECT}`],
    ['compute', 'compute', `/hidden/v2/${PROJECT}`, `/hidden/v2/${PROJECT}`],
    ['network', 'network', '/', '/v2.0'],
    ['network', 'network', '/neutron/v2.0/', '/neutron/v2.0'],
    ['image', 'image', '/glance/v2', '/glance/v2'],
    ['volume', 'block-storage', '/cinder', `/cinder/v3/${PROJECT}`],
    ['volume', 'block-storage', '/cinder/v3', '/cinder/v3'],
    ['volume', 'volumev3', '/cinder/v3/%(project_id)s', `/cinder/v3/${PROJECT}`],
  ] as const)('%s as %s at %s is spoken to at %s', async (service, type, listed, base) => {
    const cloud = await scriptedCloud()
    cloud.token.catalog = [endpoint(type, cloud.url + listed)]
    await (await cloud.service(service)).find(['things'])
    expect(cloud.requests.at(-1)?.path).toBe(`${base}/things`)
  })
})

describe('microversions', () => {
  test.each([
    ['2.1', '2.100', 'compute 2.93'],
    ['2.1', '2.9', 'compute 2.9'],
    ['2.95', '2.100', 'compute 2.95'],
    ['', '', undefined],
  ])('a Nova with %s to %s is asked for %s', async (min, max, header) => {
    const cloud = await scriptedCloud()
    cloud.on('GET /nova/v2.1/', { status: 404, body: '<h1>Not found</h1>' })
    cloud.on('GET /nova/', {
      status: 300,
      body: { versions: [{ id: 'v2.0' }, { id: 'v2.1', min_version: min, version: max }] },
    })
    const nova = await cloud.service('compute')
    await nova.find(['servers'])
    expect(cloud.requests.at(-1)?.headers['openstack-api-version']).toBe(header)
    expect(await nova.supports('2.10')).toBe(max === '2.100')
    expect(cloud.seen('GET /nova/')).toHaveLength(1)
  })

  test('Cinder gets 3.70 unless a request names another', async () => {
    const cloud = await scriptedCloud()
    const cinder = await cloud.service('volume')
    await cinder.find(['volumes'])
    await cinder.find(['volumes'], { microversion: '3.0' })
    expect(cloud.requests.slice(-2).map(({ headers }) => headers['openstack-api-version'])).toEqual([
      'volume 3.70',
      'volume 3.0',
    ])
  })

  test('an outage is not remembered as a lack of them', async () => {
    const cloud = await scriptedCloud({ attempts: 1 })
    cloud.on('GET /nova/v2.1/', fault(503, 'Down'), {
      body: { version: { id: 'v2.1', min_version: '2.1', version: '2.60' } },
    })
    const nova = await cloud.service('compute')
    await expect(nova.supports('2.60')).rejects.toMatchObject({ category: 'Transport' })
    expect(await nova.supports('2.60')).toBe(true)
  })
})

import { request } from 'undici'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { readBytes } from '../../../src/cli/files/read.ts'
import { Keystone } from '../../../src/heat-api/identity/keystone.ts'
import { Connections } from '../../../src/openstack/http/connections.ts'
import { NetworkPolicy, type TlsOptions } from '../../../src/openstack/http/network-guard.ts'
import { ProxySettings } from '../../../src/openstack/http/proxy-settings.ts'
import { Fetcher } from '../../../src/sources/fetcher.ts'
import { selfSigned } from '../../../testbed/cloud/certificate.ts'
import { NEVER } from '../../../testbed/cloud/cloud.ts'
import { loopbackProxy } from '../../../testbed/cloud/loopback-proxy.ts'
import { scriptedCloud, scriptedServer } from '../../../testbed/cloud/scripted-cloud.ts'

const TLS = selfSigned('IP:127.0.0.1,DNS:cloud.test,DNS:outside.test')
const VERIFIED = { ca: TLS.cert }
const UNVERIFIED = { rejectUnauthorized: false }
const ADDRESSES = new Map(
  Object.entries({ 'cloud.test': '127.0.0.1', 'other.test': '127.0.0.1', 'refused.test': '127.0.0.2' }),
)
const NOT_FOUND = Object.assign(new Error('not found'), { code: 'ENOTFOUND', syscall: 'getaddrinfo' })
const CLUSTER = { domains: [], ranges: () => Promise.resolve([]), namesOf: () => Promise.resolve([]) }
const NETWORK = new NetworkPolicy(
  ['127.0.0.1/32'],
  (name) =>
    ADDRESSES.has(name) ? Promise.resolve([{ address: ADDRESSES.get(name)!, family: 4 }]) : Promise.reject(NOT_FOUND),
  CLUSTER,
)

/** Asks a new loopback server under the name in `origin`. */
async function ask(origin: string, tls?: TlsOptions) {
  const server = await scriptedServer(origin.startsWith('https') ? TLS : undefined)
  server.on('GET /', ({ headers }) => ({ body: `${headers.host} ${headers['proxy-authorization']}` }))
  const connections = new Connections(NETWORK, 'cloud', { tls })
  onTestFinished(() => connections.destroy())
  const { body } = await request(`${origin}:${server.port}`, { dispatcher: connections.dispatcher })
  expect(await body.text()).toBe(`${new URL(origin).host}:${server.port} undefined`)
  return server.port
}

describe('what the proxy is asked for', () => {
  test.each([
    ['https://cloud.test', VERIFIED, 'CONNECT cloud.test:PORT'],
    ['https://outside.test', VERIFIED, 'CONNECT outside.test:PORT'],
    ['https://127.0.0.1', VERIFIED, 'CONNECT 127.0.0.1:PORT'],
    ['https://cloud.test', UNVERIFIED, 'CONNECT 127.0.0.1:PORT'],
    ['http://cloud.test', undefined, 'CONNECT 127.0.0.1:PORT'],
    ['http://127.0.0.1', undefined, 'GET http://127.0.0.1:PORT/'],
  ])('%s (%#), with the password for the proxy alone', async (origin, tls, expected) => {
    const proxy = await loopbackProxy('me:p%40ss@')
    const port = await ask(origin, tls)
    expect(proxy).toMatchObject({ requests: [expected.replace('PORT', String(port))], logins: ['me:p@ss'] })
  })

  test('a name that cannot be checked needs a verified certificate or the trust of the administrator', async () => {
    const proxy = await loopbackProxy()
    await expect(ask('http://outside.test')).rejects.toThrow('HEATSTACK_PROXY_TRUSTED_HOSTS')
    await expect(ask('https://outside.test', UNVERIFIED)).rejects.toThrow('HEATSTACK_PROXY_TRUSTED_HOSTS')
    expect(proxy.requests).toEqual([])
    vi.stubEnv('HEATSTACK_PROXY_TRUSTED_HOSTS', 'outside.test')
    const port = await ask('http://outside.test')
    expect(proxy.requests).toEqual([`GET http://outside.test:${port}/`])
  })

  test("the target's certificate is checked inside the tunnel", async () => {
    await loopbackProxy()
    await expect(ask('https://cloud.test')).rejects.toThrow('self-signed')
    await expect(ask('https://other.test', VERIFIED)).rejects.toThrow('altnames')
  })

  test.each([
    ['https://refused.test', VERIFIED, '--allow-network 127.0.0.2/32'],
    ['https://refused.test', UNVERIFIED, '--allow-network 127.0.0.2/32'],
    ['http://refused.test', undefined, '--allow-network 127.0.0.2/32'],
    ['https://127.0.0.2', VERIFIED, '--allow-network 127.0.0.2/32'],
    ['http://127.0.0.2', undefined, '--allow-network 127.0.0.2/32'],
    ['https://web.team.svc', VERIFIED, 'inside the Kubernetes cluster'],
    ['http://web.team.svc', undefined, 'inside the Kubernetes cluster'],
  ])('%s (%#) is refused before the proxy hears of it', async (origin, tls, message) => {
    const proxy = await loopbackProxy()
    vi.stubEnv('HEATSTACK_PROXY_TRUSTED_HOSTS', '127.0.0.2')
    await expect(ask(origin, tls)).rejects.toThrow(message)
    expect(proxy.requests).toEqual([])
  })

  test('a host in NO_PROXY is reached directly, under the same rules', async () => {
    const proxy = await loopbackProxy()
    vi.stubEnv('NO_PROXY', 'example.org, .test')
    await ask('https://cloud.test', VERIFIED)
    await expect(ask('https://refused.test', VERIFIED)).rejects.toThrow('--allow-network')
    expect(proxy.requests).toEqual([])
  })
})

describe('who uses it', () => {
  test("a cloud's login and requests, and a create whose answer is lost is not sent twice", async () => {
    const proxy = await loopbackProxy()
    const cloud = await scriptedCloud({}, TLS)
    cloud.keys.set('cacert', TLS.cert)
    cloud.on('POST /neutron/v2.0/ports', 'drop')
    const neutron = await cloud.service('network')
    await expect(neutron.post(['ports'], {})).rejects.toMatchObject({ details: { uncertain: true } })
    expect(cloud.seen('POST /neutron/v2.0/ports')).toHaveLength(1)
    expect(proxy.requests).toEqual(Array(2).fill(`CONNECT 127.0.0.1:${cloud.port}`))
  })

  test.each([401, 407])('a refusal with HTTP %d names the proxy, and not its password', async (status) => {
    const proxy = await loopbackProxy('me:hunter2@')
    proxy.refusal = status
    const cloud = await scriptedCloud({ attempts: 1 }, TLS)
    const error = await cloud.connect().catch((caught) => caught)
    expect(error.message).toMatch(
      new RegExp(`the proxy at 127.0.0.1:\\d+ answered HTTP ${status} .*check the user and password`),
    )
    expect(error.message).not.toContain('hunter2')
  })

  test('a 407 without a tunnel names the proxy too', async () => {
    Object.assign(await loopbackProxy(), { refusal: 407 })
    const cloud = await scriptedCloud({ attempts: 1 })
    await expect(cloud.connect()).rejects.toThrow('Proxy Authentication Required')
  })

  test("the operator's downloads, whose redirects are checked too", async () => {
    const proxy = await loopbackProxy()
    const server = await scriptedServer()
    server.on('GET /a', { status: 302, headers: { location: `http://127.0.0.2:${server.port}/b` } })
    const fetcher = new Fetcher(NETWORK)
    onTestFinished(() => fetcher.close())
    await expect(Array.fromAsync(fetcher.get(new URL(`${server.url}/a`), NEVER))).rejects.toThrow('--allow-network')
    expect(proxy.requests).toEqual([`GET ${server.url}/a`])
  })

  test("the plugin's downloads and heatstack-api's Keystone client", async () => {
    const proxy = await loopbackProxy()
    const cloud = await scriptedCloud()
    cloud.on('GET /t.yaml', { body: 'text' })
    expect(Buffer.from(await readBytes(`http://outside.test:${cloud.port}/t.yaml`)).toString()).toBe('text')
    const keystone = new Keystone(`${cloud.url}/v3`)
    onTestFinished(() => keystone.close())
    await keystone.acceptsCredential('user-id', 'name', 'secret')
    expect(proxy.requests).toEqual([
      `GET http://outside.test:${cloud.port}/t.yaml`,
      `POST ${cloud.url}/v3/auth/tokens?nocatalog`,
    ])
  })
})

describe('the variables', () => {
  test.each([
    [{ https_proxy: ' proxy.test:3128\n' }, 'https://cloud.test', 'http://proxy.test:3128/'],
    [{ HTTPS_PROXY: 'http://proxy.test' }, 'http://cloud.test', undefined],
    [{ HTTPS_PROXY: 'http://proxy.test' }, 'https://localhost', undefined],
    [{ HTTPS_PROXY: 'http://proxy.test', NO_PROXY: '10.0.0.0/8' }, 'https://10.1.2.3', undefined],
  ])('%j sends %s to %s', (variables, target, expected) => {
    expect(new ProxySettings(variables).proxyFor(new URL(target))?.href).toBe(expected)
  })

  test.each(['socks5://me:hunter2@proxy.test', 'http://me:hunter2#1@proxy.test', 'http://me:hunter2%@proxy.test'])(
    '%s is refused without being quoted',
    (HTTPS_PROXY) => {
      expect(() => new ProxySettings({ HTTPS_PROXY }).check()).toThrow(/^HTTPS_PROXY must be(?!.*hunter2)/)
    },
  )
})

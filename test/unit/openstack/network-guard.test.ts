import { once } from 'node:events'
import { createServer } from 'node:net'
import { Agent, fetch } from 'undici'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { NetworkPolicy, type Purpose } from '../../../src/openstack/http/network-guard.ts'
import { Clouds } from '../../../src/resources/cloud/clouds.ts'
import { NEVER } from '../../../testbed/cloud/cloud.ts'
import { scriptedCloud, scriptedServer } from '../../../testbed/cloud/scripted-cloud.ts'
import { catalogue } from '../../../src/resources/catalogue.ts'

function allows(address: string, purpose: Purpose, allowed: string[] = []) {
  try {
    new NetworkPolicy(allowed).check(address, purpose)
    return true
  } catch (error) {
    expect(String(error)).toContain('--allow-network')
    return false
  }
}

function get(url: string, allowed: string[] | NetworkPolicy) {
  const policy = Array.isArray(allowed) ? new NetworkPolicy(allowed) : allowed
  const dispatcher = new Agent({ connect: policy.connector('template') })
  onTestFinished(() => dispatcher.destroy())
  return fetch(url, { dispatcher })
}

const REFUSED = { cause: { message: expect.stringContaining('--allow-network') } }

test.each(
  [
    ['127.0.0.1', '127.9.9.9', '0.0.0.0', '::1', '::', '169.254.1.1', 'fe80::1%eth0', 'fd00:ec2::254', '224.0.0.1'],
    [
      '::ffff:127.0.0.1',
      '::ffff:a9fe:101',
      '64:ff9b::7f00:1',
      '::ffff:0:7f00:1',
      '0.1.2.3',
      '255.255.255.255',
      'ff02::1',
    ],
    ['100.100.100.200', '168.63.129.16', '192.0.0.192', 'fd20:ce::254', '169.254.255.255', 'febf::1'],
  ].flat(),
)('%s is refused for any purpose', (address) => {
  expect([allows(address, 'cloud'), allows(address, 'template')]).toEqual([false, false])
})

test.each(['10.1.2.3', '172.16.0.1', '192.168.1.1', '100.64.0.1', 'fd12::1', '::ffff:10.0.0.1'])(
  'the private address %s may be a cloud and not a template',
  (address) => expect([allows(address, 'cloud'), allows(address, 'template')]).toEqual([true, false]),
)

test.each(['93.184.216.34', '172.32.0.1', '2606:2800::1'])('the public address %s is allowed', (address) => {
  expect([allows(address, 'cloud'), allows(address, 'template')]).toEqual([true, true])
})

test('an allowed network opens its own addresses and no others', () => {
  const addresses = ['10.1.2.3', '::ffff:10.1.2.3', '::1', '10.2.0.1', '127.0.0.1']
  const verdicts = addresses.map((address) => allows(address, 'template', ['10.1.0.0/16', '::1']))
  expect(verdicts).toEqual([true, true, true, false, false])
})

test.each(['', 'example.test', '10.0.0.0/33', '10/8', '10.0.0.0/'])('"%s" is not a network', (cidr) => {
  expect(() => new NetworkPolicy([cidr])).toThrow('--allow-network')
})

test.each(['127.0.0.1', 'localhost', '2130706433', '[::ffff:127.0.0.1]'])(
  'no connection is made to %s',
  async (host) => {
    const server = await scriptedServer()
    let connections = 0
    server.server.on('connection', () => connections++)
    await expect(get(`http://${host}:${server.port}/`, [])).rejects.toMatchObject(REFUSED)
    expect(connections).toBe(0)
  },
)

test('an allowed name is reached, and a redirect is checked again', async () => {
  const server = await scriptedServer()
  const other = await scriptedServer(undefined, '127.0.0.2')
  server.on('GET /here', { body: 'found' })
  server.on('GET /away', { status: 302, headers: { location: other.url } })
  expect(await (await get(`http://localhost:${server.port}/here`, ['127.0.0.1/32'])).text()).toBe('found')
  await expect(get(`${server.url}/away`, ['127.0.0.1/32'])).rejects.toMatchObject(REFUSED)
})

test('the addresses of a name are checked at each connection, and only those that pass are used', async () => {
  const server = await scriptedServer()
  server.on('GET /', { body: 'found' })
  const answers = [['127.0.0.2', '127.0.0.1'], ['127.0.0.2']]
  const resolver = async () => answers.shift()!.map((address) => ({ address, family: 4 }))
  const [url, refused] = [`http://changing.test:${server.port}/`, createServer()]
  const onConnection = vi.fn()
  await once(refused.on('connection', onConnection).listen(server.port, '127.0.0.2'), 'listening')
  onTestFinished(() => void refused.close())
  const policy = new NetworkPolicy(['127.0.0.1/32'], resolver)
  expect(await (await get(url, policy)).text()).toBe('found')
  await expect(get(url, policy)).rejects.toMatchObject(REFUSED)
  expect(onConnection).not.toHaveBeenCalled()
})

test('connections to a name that does not resolve share one look-up', async () => {
  const answer = Promise.withResolvers<never>()
  const resolver = vi.fn(() => answer.promise)
  const connect = new NetworkPolicy([], resolver).connector('cloud')
  const target = { hostname: 'silent.test', protocol: 'http:', port: '80' }
  const errors = Array.from(
    { length: 20 },
    () => new Promise((resolve) => connect(target, (...[error]) => resolve(error))),
  )
  await vi.waitUntil(() => resolver.mock.calls.length > 0)
  answer.reject(new Error('no answer'))
  expect(await Promise.all(errors)).toEqual(errors.map(() => new Error('no answer')))
  expect(resolver).toHaveBeenCalledOnce()
})

test("auth_url and a service's endpoint are both checked", async () => {
  const cloud = await scriptedCloud()
  cloud.keys.set('OS_NETWORK_ENDPOINT_OVERRIDE', (await scriptedServer(undefined, '127.0.0.2')).url)
  const connect = (allowed: string[]) => {
    const clouds = new Clouds({ catalogue, network: new NetworkPolicy(allowed) })
    onTestFinished(() => clouds.close())
    return clouds.access({ keys: cloud.keys }, 'stack').connect(NEVER)
  }
  await expect(connect([])).rejects.toThrow(/heatstack-api .* --allow-network 127\.0\.0\.1\/32/)
  expect(cloud.requests).toEqual([])
  const neutron = (await connect(['127.0.0.1/32'])).cloud.api('network', { signal: NEVER, forceSignal: NEVER })
  await expect(neutron.post(['networks'], {})).rejects.toMatchObject({
    message: expect.stringContaining('--allow-network 127.0.0.2/32'),
    details: { uncertain: false },
  })
})

describe("the cluster's own network", () => {
  const cluster = {
    domains: ['k8s.example'],
    ranges: async () => ['10.96.0.0/12', '10.244.1.0/24', 'fd00:10::/64', '10.0.0.7'],
    namesOf: async (address: string) => (address === '10.9.9.9' ? ['db-0.db.shop.svc.k8s.example'] : ['host.example']),
  }
  const decide = (host: string, resolved?: string, allowed: string[] = []) => {
    const resolver = async () =>
      resolved ? [{ address: resolved, family: 4 }] : Promise.reject(new Error('ENOTFOUND'))
    return new NetworkPolicy(allowed, resolver, cluster).addressesOf(host, 'cloud')
  }

  test.each([
    ['10.96.0.1'],
    ['::ffff:10.244.1.5'],
    ['fd00:10::5'],
    ['10.0.0.7'],
    ['10.9.9.9'],
    ['db.shop', '10.100.0.3'],
    ['db.shop.svc', '10.1.1.1'],
    ['DB.shop.svc.cluster.local.', '10.1.1.1'],
    ['10-1-1-1.shop.pod.k8s.example', '10.1.1.1'],
    ['absent.shop.svc.k8s.example'],
  ])('%s is refused as a cloud', async (...[host, resolved]) => {
    await expect(decide(host!, resolved)).rejects.toThrow(`${host} is inside the Kubernetes cluster; the operator`)
  })

  test.each([['10.0.0.8'], ['api.svc.cloud.example', '10.1.1.1'], ['keystone.k8s.example', '10.1.1.1']])(
    '%s is outside it',
    async (...[host, resolved]) => expect(await decide(host!, resolved)).toHaveLength(1),
  )

  test('a cloud that runs in the cluster is reached once its addresses are allowed', async () => {
    const found = await decide('keystone.openstack.svc.cluster.local', '10.96.3.4', ['10.96.3.0/24'])
    expect(found).toEqual([{ address: '10.96.3.4', family: 4 }])
  })
})

import { expect, test } from 'vitest'
import { type Answer, endpoint, fault, PROJECT, scriptedCloud } from '../../../../testbed/cloud/scripted-cloud.ts'
import { scriptedStack } from '../scripted-stack.ts'

const ID = '11111111-1111-1111-1111-111111111111'
const HealthCheck = { Target: 'HTTP:81/', Interval: 9, Timeout: 3, HealthyThreshold: 2, UnhealthyThreshold: 5 }

/** An Octavia that keeps one object of each kind. The first provider is its default. */
async function octavia(offered: readonly string[] = ['amphora']) {
  const cloud = await scriptedCloud()
  cloud.token.catalog = ['load-balancer', 'network', 'compute'].map((type) => endpoint(type, cloud.url))
  const stored: Record<string, Record<string, unknown>> = {}
  const serve = (item: string, path = `${item}s`) => {
    const show = (): Answer => ({ body: JSON.stringify({ [item]: stored[item] }) })
    const store = ({ body }: { body: string }) => {
      const fresh = { provider: offered[0], id: item, provisioning_status: 'ACTIVE' }
      stored[item] = { ...fresh, ...stored[item], ...JSON.parse(body)[item] }
      return show()
    }
    cloud.on(`GET /v2.0/lbaas/${path}`, () => ({
      body: JSON.stringify({ [`${item}s`]: stored[item] ? [stored[item]] : [] }),
    }))
    cloud.on(`GET /v2.0/lbaas/${path}/${item}`, show)
    cloud.on(`PUT /v2.0/lbaas/${path}/${item}`, store)
    cloud.on(`POST /v2.0/lbaas/${path}`, store)
  }
  for (const item of ['loadbalancer', 'listener', 'pool', 'healthmonitor']) serve(item)
  serve('member', 'pools/pool/members')
  cloud.on('GET /v2.0/lbaas/providers', { body: { providers: offered.map((name) => ({ name })) } })
  cloud.on('GET /v2.1/', { body: { version: { id: 'v2.1', min_version: '2.1', version: '2.100' } } })
  cloud.on(`GET /v2.1/servers/${ID}`, { body: { server: { id: ID } } })
  cloud.on('GET /v2.0/ports', {
    body: { ports: [{ id: 'port', fixed_ips: [{ subnet_id: ID, ip_address: '10.0.0.5' }] }] },
  })
  const stack = scriptedStack(cloud)
  const create = async (more: object = {}) => {
    const Listeners = [{ LoadBalancerPort: 80, InstancePort: 80, Protocol: 'HTTP' }]
    const properties = { AvailabilityZones: [], Instances: [ID], Listeners, HealthCheck, ...more }
    const lb = { type: 'AWS::ElasticLoadBalancing::LoadBalancer', properties }
    return (await stack.apply({ resources: { lb } })).failure
  }
  return { cloud, stored, create }
}

const OVER_HTTP = { listener: 'HTTP', pool: 'ROUND_ROBIN', healthmonitor: 'HTTP', probed: 81 }

test.for([
  [['ovn'], 'ovn', { listener: 'TCP', pool: 'SOURCE_IP_PORT', healthmonitor: 'TCP', probed: undefined }],
  [['ovn', 'amphora'], 'amphora', OVER_HTTP],
  [['ovn', 'amphorav2'], 'amphorav2', OVER_HTTP],
] as const)('it works where OVN is the default among %j', async ([offered, provider, expected]) => {
  const { stored, create } = await octavia(offered)
  expect([await create(), stored.loadbalancer?.provider]).toEqual([undefined, provider])
  expect({
    listener: stored.listener?.protocol,
    pool: stored.pool?.lb_algorithm,
    healthmonitor: stored.healthmonitor?.type,
    probed: stored.member?.monitor_port,
  }).toEqual(expected)
})

test("as with Heat's HAProxy, instances learn the client's address, and one that redirects is healthy", async () => {
  const { stored, create } = await octavia()
  expect(await create()).toBeUndefined()
  expect(stored).toMatchObject({
    listener: { insert_headers: { 'X-Forwarded-For': 'true' } },
    healthmonitor: { expected_codes: '200-399' },
  })
})

test('a provider that cannot add headers still serves it', async () => {
  const { cloud, stored, create } = await octavia(['vendor'])
  cloud.on('PUT /v2.0/lbaas/listeners/listener', fault(501, 'The provider does not support insert_headers'))
  expect([await create(), stored.member?.address]).toEqual([undefined, '10.0.0.5'])
})

test("a TCP check has no statuses, and thresholds stop at Octavia's limit", async () => {
  const { stored, create } = await octavia()
  await create({ HealthCheck: { ...HealthCheck, Target: 'TCP:80', HealthyThreshold: 11, UnhealthyThreshold: 20 } })
  expect(stored.healthmonitor).toMatchObject({ type: 'TCP', max_retries: 10, max_retries_down: 10 })
  expect(stored.healthmonitor).not.toHaveProperty('expected_codes')
})

const subnet = (network_id: string, third: number, project_id = PROJECT) => ({
  id: `${network_id}-${third}`,
  cidr: `10.0.${third}.0/24`,
  network_id,
  project_id,
})
const [SHARED, EXTERNAL] = [subnet('shared', 1, 'admin'), subnet('external', 0, 'admin')]

test.for([
  ['a shared network, if the project has none', [EXTERNAL, SHARED], 'shared-1'],
  ["the lowest subnet of the project's network", [SHARED, subnet('own', 10), subnet('own', 9)], 'own-9'],
  ['none of two networks', [subnet('own', 1), subnet('other', 2)], expect.stringContaining('2 networks')],
  ['no network that is only external', [EXTERNAL], expect.stringContaining('has none')],
] as const)('without instances, its address is on %s', async ([, subnets, expected]) => {
  const { cloud, stored, create } = await octavia()
  cloud.on('GET /v2.0/networks', { body: { networks: [{ id: 'shared' }] } })
  cloud.on('GET /v2.0/subnets', ({ query }) => {
    const field = query.has('project_id') ? 'project_id' : 'network_id'
    return { body: { subnets: subnets.filter((each) => query.getAll(field).includes(each[field])) } }
  })
  const failure = await create({ Instances: [] })
  expect(failure?.message ?? stored.loadbalancer?.vip_subnet_id).toEqual(expected)
})

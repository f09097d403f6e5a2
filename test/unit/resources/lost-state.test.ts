import { expect, test } from 'vitest'
import { BALANCER } from '../../lab/catalogue/rows/octavia.ts'
import { echo } from '../../lab/catalogue/rows/mistral.ts'
import { ref, resource } from '../../lab/catalogue/shorthand.ts'
import { sharedProject } from './shared-project.ts'

const database = (more: object = {}) => resource('Trove::Instance', { flavor: 'm1.tiny', size: 1, ...more })
const member = (pool: string | undefined, protocol_port: unknown = 80) =>
  resource('Octavia::PoolMember', { pool, address: '10.66.0.9', protocol_port })
const POOL = {
  ...BALANCER,
  pool: resource('Octavia::Pool', { loadbalancer: ref('lb'), protocol: 'HTTP', lb_algorithm: 'ROUND_ROBIN' }),
}
const namedGroup = resource('Nova::ServerGroup', { name: 'apart' })
const external = (actions: object) => resource('Mistral::ExternalResource', { actions })

interface Case {
  readonly cloud?: string
  /** What another stack has made. */
  readonly base?: object
  resources(base: Record<string, string>): object
}

const CASES: Record<string, Case> = {
  'a member of an external pool': { base: POOL, resources: ({ pool }) => ({ subject: member(pool) }) },
  'a subscription to an external queue': {
    base: { queue: resource('Zaqar::Queue') },
    resources: ({ queue }) => ({
      subject: resource('Zaqar::Subscription', { queue_name: queue, subscriber: 'https://hooks.example/a' }),
    }),
  },
  "another project's network": {
    cloud: 'admin',
    base: { project: resource('Keystone::Project') },
    resources: ({ project }) => ({ subject: resource('Neutron::Net', { tenant_id: project }) }),
  },
  'an external resource of Mistral': {
    base: { flow: echo() },
    resources: ({ flow }) => ({ subject: external({ CREATE: { workflow: flow }, DELETE: { workflow: flow } }) }),
  },
  'an external resource without a DELETE workflow': {
    base: { flow: echo() },
    resources: ({ flow }) => ({ subject: external({ CREATE: { workflow: flow } }) }),
  },
  'a server group with a name': { resources: () => ({ subject: namedGroup }) },
  'an address scope with a name': { resources: () => ({ subject: resource('Neutron::AddressScope', { name: 'a' }) }) },
  'a Barbican container with a name': {
    resources: () => ({ subject: resource('Barbican::GenericContainer', { name: 'bundle' }) }),
  },
  'an L2 gateway': {
    cloud: 'admin',
    resources: () => ({
      subject: resource('Neutron::L2Gateway', {
        name: 'rack',
        devices: [{ device_name: 'top', interfaces: [{ name: 'eth0' }] }],
      }),
    }),
  },
  'a security group with a name and no room for a marker': {
    resources: () => ({ subject: resource('Neutron::SecurityGroup', { name: 'web', description: 'x'.repeat(255) }) }),
  },
  'a server group with a generated name': { resources: () => ({ subject: resource('Nova::ServerGroup') }) },
  'a security group with no room for a marker': {
    resources: () => ({ subject: resource('Neutron::SecurityGroup', { description: 'x'.repeat(255) }) }),
  },
  'a database with a generated name and password': {
    resources: () => ({
      password: resource('Heat::RandomString'),
      subject: database({
        databases: [{ name: 'shop' }],
        users: [{ name: 'app', password: ref('password'), databases: ['shop'] }],
      }),
    }),
  },
  'a database with a name': { resources: () => ({ subject: database({ name: 'orders' }) }) },
}

test.for(Object.keys(CASES))('a stack that has only %s is not built again, and can be claimed', async (title) => {
  const { cloud, base = {}, resources } = CASES[title]!
  const { simulator, open } = sharedProject(cloud)
  const [other, first, second] = [open(), open('web'), open('web')]
  await other.apply({ resources: base })
  const template = { resources: resources(other.ids) }
  expect((await first.apply(template)).readiness.reason).toBe('Succeeded')
  const made = simulator.census()

  const { readiness } = await second.apply(template)
  expect(readiness).toMatchObject({ reason: 'StateLost', message: expect.stringContaining(first.ids.subject!) })
  expect((await second.request('claim')).readiness.reason).toBe('Succeeded')
  const records = simulator.store.list('network', 'address-scopes')
  for (const record of records) if (record.fields.name.startsWith('heatstack-owner:')) simulator.store.remove(record)
  expect([second.ids.subject, simulator.census()]).toEqual([first.ids.subject, made])
})

test('stacks that differ only in identity each build their own, and a claim tells them apart', async () => {
  const { open } = sharedProject()
  const template = { resources: { group: resource('Nova::ServerGroup'), database: database() } }
  // Stacks that are not named have one name and an identity each.
  const stacks = [open(), open('test'), open()]
  for (const stack of stacks) expect((await stack.apply(template)).readiness.reason).toBe('Succeeded')
  const claimant = open('test')
  expect((await claimant.apply(template)).readiness.reason).toBe('StateLost')
  await claimant.request('claim')
  expect(claimant.ids).toEqual(stacks[1]!.ids)
})

test('the search asks for a few resources of a type, however many there are', async () => {
  const { open, requests } = sharedProject()
  const base = open()
  await base.apply({ resources: POOL })
  const members = Array.from({ length: 30 }, (_, i) => [`member${i}`, member(base.ids.pool, 8000 + i)])
  requests.length = 0
  await open().apply({ resources: Object.fromEntries(members) }, { policy: { dryRun: true } })
  expect(requests.filter((request) => request.endsWith('/members'))).toHaveLength(3)
})

test('a stack whose external resource has no DELETE workflow can be deleted and made again', async () => {
  const { open } = sharedProject()
  const [base, first] = [open(), open('web')]
  await base.apply({ resources: { flow: echo() } })
  const template = { resources: { once: external({ CREATE: { workflow: base.ids.flow } }) } }
  await first.apply(template)
  await first.delete()
  expect((await open('web').apply(template)).readiness.reason).toBe('Succeeded')
})

test("a stack with a markable object is built although someone else's server group has its group's name", async () => {
  const { open } = sharedProject()
  await open().apply({ resources: { group: namedGroup } })
  const resources = { group: namedGroup, net: resource('Neutron::Net') }
  expect((await open().apply({ resources })).readiness.reason).toBe('Succeeded')
})

test.for([{}, { name: 'apart' }])(
  "a server group with %j is found while another stack's server is in it",
  async (given) => {
    const { open } = sharedProject()
    const [first, user, second] = [open('web'), open(), open('web')]
    const template = { resources: { group: resource('Nova::ServerGroup', given) } }
    await first.apply(template)
    const placed = { networks: [{ network: 'private' }], scheduler_hints: { group: first.ids.group } }
    const server = resource('Nova::Server', { flavor: 'm1.tiny', image: 'cirros', ...placed })
    expect((await user.apply({ resources: { server } })).failure).toBeUndefined()
    expect((await second.apply(template)).readiness.reason).toBe('StateLost')
    await second.request('claim')
    expect(second.ids).toEqual(first.ids)
  },
)

test.for(['keeps', 'has retained'])(
  'an update in the old cluster does not delete a database that the claimant %s',
  async (how) => {
    const { simulator, open } = sharedProject()
    const [first, second] = [open('web'), open('web')]
    const net = resource('Neutron::Net')
    await first.apply({ resources: { net, database: database() } })
    const policy = { deletion_policy: 'Retain' }
    await second.apply({ resources: { net: { ...net, ...policy }, database: { ...database(), ...policy } } })
    await second.request('claim')
    if (how === 'has retained') await second.delete()
    await first.apply({ resources: { net } })
    expect(simulator.store.list('database', 'instances')).toHaveLength(1)
  },
)

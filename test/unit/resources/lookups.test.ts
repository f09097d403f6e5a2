import { expect, onTestFinished, test, vi } from 'vitest'
import { NEVER } from '../../../testbed/cloud/cloud.ts'
import { fault, PROJECT, scriptedCloud } from '../../../testbed/cloud/scripted-cloud.ts'
import { catalogue } from '../../../src/resources/catalogue.ts'

const NETWORKS = 'GET /neutron/v2.0/networks'
const UUID = '11111111-2222-3333-4444-555555555555'

const networks = (...ids: string[]) => ({ body: { networks: ids.map((id) => ({ id, name: 'net' })) } })

async function start() {
  const cloud = await scriptedCloud()
  const connection = await cloud.connect()
  return { cloud, lookup: (kind: string, name: string) => connection.lookup(kind, name, NEVER) }
}

test("every constraint of the core services has a look-up, but those of Neutron's retired load balancer", () => {
  const core = [...catalogue.cloudConstraints.keys()].filter((kind) =>
    /^(nova|glance|cinder|keystone|neutron)\.(?!lb)/.test(kind),
  )
  expect([...catalogue.lookups.keys()]).toEqual(expect.arrayContaining(core))
})

test('concurrent look-ups share a request, and what is found is kept briefly', async () => {
  const { cloud, lookup } = await start()
  cloud.on(NETWORKS, networks('old'), networks('new'))
  expect(new Set(await Promise.all(Array.from({ length: 50 }, () => lookup('neutron.network', 'net'))))).toEqual(
    new Set(['old']),
  )
  vi.setSystemTime(Date.now())
  onTestFinished(() => {
    vi.useRealTimers()
  })
  expect(await lookup('neutron.network', 'net')).toBe('old')
  vi.setSystemTime(Date.now() + 60_000)
  expect(await lookup('neutron.network', 'net')).toBe('new')
})

test('a miss is not kept, nor a name whose collection has been written to', async () => {
  const { cloud, lookup } = await start()
  cloud.on(NETWORKS, networks())
  await expect(lookup('neutron.network', 'net')).rejects.toMatchObject({ category: 'Template' })
  cloud.on(NETWORKS, networks('first'), networks('second'))
  expect(await lookup('neutron.network', 'net')).toBe('first')
  cloud.keys.set('OS_USERNAME', 'colleague')
  await (await cloud.service('network')).delete(['networks', 'first'])
  expect(await lookup('neutron.network', 'net')).toBe('second')
})

test('an outage is not a miss', async () => {
  const { cloud, lookup } = await start()
  cloud.on(NETWORKS, fault(503, 'Down'))
  await expect(lookup('neutron.network', 'net')).rejects.toMatchObject({ category: 'Transport' })
})

test('an id wins over a name, and a name may look like an id', async () => {
  const { cloud, lookup } = await start()
  cloud.on('GET /nova/v2.1/flavors', {
    body: {
      flavors: [
        { id: '9', name: '1' },
        { id: '1', name: 'tiny' },
      ],
    },
  })
  cloud.on(NETWORKS, { body: { networks: [{ id: 'real', name: UUID }] } })
  expect([await lookup('nova.flavor', '1'), await lookup('neutron.network', UUID)]).toEqual(['1', 'real'])
})

test("a security group of the project's own wins over a shared one", async () => {
  const { cloud, lookup } = await start()
  const groups = ['theirs', PROJECT].map((owner) => ({ id: `of-${owner}`, name: 'default', project_id: owner }))
  cloud.on('GET /neutron/v2.0/security-groups', { body: { security_groups: groups } })
  expect(await lookup('neutron.security_group', 'default')).toBe(`of-${PROJECT}`)
})

test('a server is matched by its whole name, and a key pair is known by its name', async () => {
  const { cloud, lookup } = await start()
  cloud.on('GET /nova/v2.1/servers', {
    body: {
      servers: [
        { id: 'a', name: 'web-2' },
        { id: 'b', name: 'web' },
      ],
    },
  })
  cloud.on('GET /nova/v2.1/os-keypairs', { body: { keypairs: [{ keypair: { name: 'me@home' } }] } })
  expect([await lookup('nova.server', 'web'), await lookup('nova.keypair', 'me@home')]).toEqual(['b', 'me@home'])
})

test("a member finds its own project by name, and another's by id only", async () => {
  const { cloud, lookup } = await start()
  for (const path of ['', `/${UUID}`, '/theirs']) cloud.on(`GET /v3/projects${path}`, fault(403, 'Admins only'))
  expect([await lookup('keystone.project', 'mine'), await lookup('keystone.project', UUID)]).toEqual([PROJECT, UUID])
  await expect(lookup('keystone.project', 'theirs')).rejects.toThrow('may not look up the project "theirs"')
})

test('what the operator or the cloud lacks is said, and test_constr passes', async () => {
  const { cloud, lookup } = await start()
  cloud.on('GET /neutron/v2.0/extensions', { body: { extensions: [] } })
  await expect(lookup('neutron.qos_policy', 'gold')).rejects.toThrow('Neutron lacks the extension qos')
  await expect(lookup('sahara.image', 'big')).rejects.toThrow('does not support that service')
  expect(await lookup('test_constr', 'anything')).toBe('anything')
})

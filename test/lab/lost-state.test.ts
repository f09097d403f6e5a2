import { dump, load } from 'js-yaml'
import { expect, type TestContext, test } from 'vitest'
import type { Cloud } from '../../src/resources/cloud/cloud.ts'
import { api, testCloud, testClouds } from '../../testbed/cloud/cloud.ts'
import { Harness } from '../../testbed/engine/engine.ts'
import { expectDone } from './admin/stacks.ts'
import { unique } from './catalogue/row.ts'
import { echo } from './catalogue/rows/mistral.ts'
import { BALANCER } from './catalogue/rows/octavia.ts'
import { ref, resource } from './catalogue/shorthand.ts'

const { access, cloud, keys } = await testCloud()
const neutron = api(cloud, 'network')
let count = 0

/** Stacks of one name have one identity. The last to be opened is deleted first. */
function open({ onTestFinished }: TestContext, name = unique(`lost${++count}`)) {
  const stack = new Harness<Cloud>({ name, cloud: access, policy: { timeoutMillis: 480_000 } })
  onTestFinished(async () => {
    const { failure, released } = await stack.delete().finally(() => stack.stop())
    expect(released || failure?.message).toBe(true)
  })
  return stack
}

interface Case {
  /** What another stack has made. */
  readonly base?: object
  subject(base: Record<string, string>): object
}

/** Builds a stack of one resource, and has a stack of the same name without state claim it. */
async function claimed(context: TestContext, { base = {}, subject }: Case) {
  const name = unique(`lost${++count}`)
  const [other, first, second] = [open(context), open(context, name), open(context, name)]
  expectDone(await other.apply({ resources: base }))
  const template = { resources: { subject: subject(other.ids) } }
  expectDone(await first.apply(template))
  const id = first.ids.subject!
  const { readiness } = await second.apply(template)
  expect(readiness).toMatchObject({ reason: 'StateLost', message: expect.stringContaining(id) })
  expectDone(await second.request('claim'))
  expect(second.ids.subject).toBe(id)
  return { name, template, first, second, id }
}

const WITHOUT_DATA: Record<string, Case> = {
  'a server group with a name': { subject: () => resource('Nova::ServerGroup', { name: unique('lost') }) },
  'an address scope with a name': { subject: () => resource('Neutron::AddressScope', { name: unique('lost') }) },
  'a Barbican container with a name': {
    subject: () => resource('Barbican::GenericContainer', { name: unique('lost') }),
  },
  'a member of an external pool': {
    base: {
      ...BALANCER,
      pool: resource('Octavia::Pool', { loadbalancer: ref('lb'), protocol: 'HTTP', lb_algorithm: 'ROUND_ROBIN' }),
    },
    subject: ({ pool }) => resource('Octavia::PoolMember', { pool, address: '10.66.0.9', protocol_port: 80 }),
  },
}

test.concurrent.for(Object.keys(WITHOUT_DATA))(
  'a stack that has only %s is not built again',
  async (title, context) => {
    const { second } = await claimed(context, WITHOUT_DATA[title]!)
    expect(await second.drift()).toEqual([])
  },
)

test.concurrent('an external resource without a DELETE workflow is made again only after its delete', async (context) => {
  const { name, template, first, second, id } = await claimed(context, {
    base: { flow: echo() },
    subject: ({ flow }) =>
      resource('Mistral::ExternalResource', { actions: { CREATE: { workflow: flow } }, input: { word: 'a' } }),
  })
  expect(await first.drift()).toMatchObject([{ kind: 'Taken' }])
  expect((await second.delete()).released).toBe(true)
  const third = open(context, name)
  expectDone(await third.apply(template))
  expect(third.ids.subject).not.toBe(id)
})

const WITH_DATA: Record<string, Case> = {
  'Trove instance': {
    base: {
      net: resource('Neutron::Net'),
      subnet: resource('Neutron::Subnet', { network: ref('net'), cidr: '10.74.3.0/24' }),
    },
    subject: ({ net }) => resource('Trove::Instance', { flavor: 'm1.tiny', size: 1, networks: [{ network: net }] }),
  },
  'Magnum cluster': {
    base: {
      template: resource('Magnum::ClusterTemplate', {
        coe: 'kubernetes',
        image: 'cluster-node',
        external_network: 'public',
        flavor: 'm1.tiny',
        docker_volume_size: 5,
      }),
    },
    subject: ({ template }) => resource('Magnum::Cluster', { cluster_template: template }),
  },
}

test.concurrent.for(Object.keys(WITH_DATA))('the first stack does not delete a claimed %s', async (title, context) => {
  const { first, second, id } = await claimed(context, WITH_DATA[title]!)
  const records = async () =>
    (await neutron.list(['address-scopes'], 'address_scopes')).filter(({ name }) =>
      String(name).startsWith(`heatstack-owner:${id.slice(0, 23)}`),
    )
  expect(await first.drift()).toMatchObject([{ kind: 'Taken' }])
  expect((await first.delete()).released).toBe(true)
  expect(await second.drift()).toEqual([])
  expect(await records()).toHaveLength(1)
  expect((await second.delete()).released).toBe(true)
  expect(await records()).toEqual([])
})

test.concurrent('the first stack does not delete a named Trove instance that another has adopted', async (context) => {
  const [other, first, heir] = [open(context), open(context), open(context)]
  expectDone(await other.apply({ resources: WITH_DATA['Trove instance']!.base }))
  const properties = { name: unique('adopted'), flavor: 'm1.tiny', size: 1, networks: [{ network: other.ids.net }] }
  const template = { resources: { subject: resource('Trove::Instance', properties) } }
  expectDone(await first.apply(template))
  expectDone(await heir.apply(template, { policy: { adopt: new Map(Object.entries(first.ids)) } }))
  expect((await first.delete()).released).toBe(true)
  expect(await heir.drift()).toEqual([])
})

/** The same credentials, which choose these services by their types in the catalog. */
function choosing(...types: string[]) {
  const config = load(keys.get('clouds.yaml')!) as { clouds: { demo: Record<string, unknown> } }
  for (const type of types) config.clouds.demo[`${type.replaceAll('-', '_')}_service_type`] = type
  return testClouds.access({ keys: new Map([['clouds.yaml', dump(config)]]), name: 'demo' }, 'test')
}

test.concurrent("a new choice of a service is accepted only if that service has the stack's objects", async (context) => {
  const stack = open(context)
  const resources = {
    net: resource('Neutron::Net'),
    group: resource('Nova::ServerGroup'),
    key: resource('Nova::KeyPair', { name: unique('choices') }),
    disk: resource('Cinder::Volume', { size: 1 }),
    secret: resource('Barbican::Secret'),
  }
  const applyWith = (...types: string[]) => {
    stack.set({ cloud: choosing(...types) })
    return stack.apply({ description: `With ${types.join()}`, resources })
  }
  expectDone(await applyWith())
  const others = ['compute', 'volumev3', 'key-manager']
  expectDone(await applyWith('network', ...others))
  expect(Object.keys(stack.view.cloud!.serviceChoices!)).toHaveLength(4)

  await neutron.delete(['networks', stack.ids.net!])
  const refused = await applyWith(...others)
  expectDone(await applyWith('network'))
  expect(refused.readiness).toMatchObject({
    reason: 'CloudChanged',
    message: expect.stringContaining('network: type network'),
  })
})

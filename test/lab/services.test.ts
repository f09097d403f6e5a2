import { randomUUID } from 'node:crypto'
import { describe, expect, test, type TestContext, vi } from 'vitest'
import { Failure } from '../../src/engine/model/failure.ts'
import type { ObjectType } from '../../src/engine/resource/resource-type.ts'
import { objectIn } from '../../src/openstack/http/fields.ts'
import { catalogue } from '../../src/resources/catalogue.ts'
import type { Cloud } from '../../src/resources/cloud/cloud.ts'
import { MARKER_KEY } from '../../src/resources/common/marker.ts'
import { api, testCloud, testClouds } from '../../testbed/cloud/cloud.ts'
import { Harness, type HarnessOptions } from '../../testbed/engine/engine.ts'
import { unique } from './catalogue/row.ts'
import { resource } from './catalogue/shorthand.ts'
import { emptyProject } from './empty-project.ts'

const { access, cloud } = await testCloud()
const ref = (name: string) => ({ get_resource: name })
const CORRECT = { drift: { mode: 'Correct', intervalMillis: 600_000 } } as const
let stacks = 0

function open({ onTestFinished }: TestContext, options: HarnessOptions<Cloud> = {}) {
  const stack = new Harness<Cloud>({ name: unique(`services${++stacks}`), cloud: access, ...options })
  onTestFinished(async () => {
    if (!stack.view.released) await stack.delete()
    await stack.stop()
  })
  return stack
}

async function released(stack: Harness<Cloud>) {
  await stack.ask('retry')
  await stack.until((view) => view.released)
}

describe.concurrent('Octavia', () => {
  const octavia = api(cloud, 'load-balancer')
  const site = (lb: object, pool: object, more: object = {}) => ({
    resources: {
      lb: { type: 'OS::Octavia::LoadBalancer', properties: { vip_subnet: 'private-subnet', ...lb } },
      listener: {
        type: 'OS::Octavia::Listener',
        properties: { loadbalancer: ref('lb'), protocol: 'TCP', protocol_port: 80 },
      },
      pool: {
        type: 'OS::Octavia::Pool',
        properties: { listener: ref('listener'), protocol: 'TCP', lb_algorithm: 'ROUND_ROBIN', ...pool },
      },
      member: {
        type: 'OS::Octavia::PoolMember',
        properties: { pool: ref('pool'), address: '10.0.14.9', protocol_port: 80 },
      },
      ...more,
    },
  })

  test('a rollback gives a listener its old pool back, members and all', async (context) => {
    const stack = open(context, { policy: { rollbackOnFailure: true } })
    await stack.apply(site({}, {}))
    const { ids } = stack
    const broken = { type: 'OS::Heat::TestResource', depends_on: 'member', properties: { fail: true } }
    expect((await stack.apply(site({}, { protocol: 'PROXY' }, { broken }))).stackStatus).toBe('ROLLBACK_COMPLETE')
    expect(stack.ids).toEqual(ids)
    expect(await octavia.read('lbaas/listeners', ids.listener!)).toMatchObject({ default_pool_id: ids.pool })
    expect(await octavia.read('lbaas/loadbalancers', ids.lb!)).toMatchObject({ pools: [{ id: ids.pool }] })
  })

  test('a load balancer with parts is replaced under the same address', async (context) => {
    const stack = open(context)
    const vip_address = '10.0.14.200'
    await stack.apply(site({ vip_address }, {}))
    const old = stack.ids.lb!
    expect((await stack.apply(site({ vip_address, provider: 'amphora' }, {}))).failure).toBeUndefined()
    expect(await octavia.read('lbaas/loadbalancers', old)).toBeUndefined()
    expect(await octavia.read('lbaas/loadbalancers', stack.ids.lb!)).toMatchObject({ vip_address, pools: [{}] })
  })

  test("a pool is not deleted with another stack's member in it", async (context) => {
    const [stack, other] = [open(context), open(context)]
    await stack.apply(site({}, {}))
    const properties = { pool: stack.ids.pool, address: '10.0.14.10', protocol_port: 80 }
    await other.apply({ resources: { member: { type: 'OS::Octavia::PoolMember', properties } } })
    const { failure } = await stack.delete()
    expect(failure).toMatchObject({ category: 'InUse', blockedBy: [{ type: 'member', id: other.ids.member }] })
    await other.delete()
    await released(stack)
  })
})

describe.concurrent("AWS's load balancer", () => {
  const octavia = api(cloud, 'load-balancer')
  const HealthCheck = { Target: 'TCP:80', Interval: 9, Timeout: 3, HealthyThreshold: 2, UnhealthyThreshold: 5 }
  const front = (port: number, Instances: string[]) => {
    const Listeners = [{ LoadBalancerPort: port, InstancePort: 80, Protocol: 'TCP' }]
    const properties = { AvailabilityZones: [], Subnets: ['private-subnet'], Listeners, HealthCheck, Instances }
    return { resources: { lb: { type: 'AWS::ElasticLoadBalancing::LoadBalancer', properties } } }
  }

  test('is adopted with its parts, if it has those that the template describes', async (context) => {
    const [first, second, servers] = [open(context), open(context), open(context)]
    const properties = { ImageId: 'cirros', InstanceType: 'm1.tiny', SubnetId: 'private-subnet' }
    await servers.apply({ resources: { web: { type: 'AWS::EC2::Instance', properties } } })
    const web = [servers.ids.web!]
    expect((await first.apply(front(80, web))).failure).toBeUndefined()
    const id = first.ids.lb!
    const policy = { adopt: new Map([['lb', id]]) }
    // Taking an object that another stack has marked needs approval.
    const adopt = async (port: number) =>
      second.request('approve', (await second.apply(front(port, web), { policy })).plan?.id)
    expect((await adopt(81)).failure?.message).toContain('no TCP listener on port 81')
    expect((await adopt(80)).readiness.kind).toBe('done')
    expect(await second.drift()).toEqual([])

    expect((await second.apply(front(80, []))).failure).toBeUndefined()
    const query = { loadbalancer_id: id }
    expect(await octavia.list(['lbaas', 'pools'], 'pools', { query })).toMatchObject([{ members: [] }])
    expect((await second.delete()).released).toBe(true)
    expect(await octavia.read('lbaas/loadbalancers', id)).toBeUndefined()
  })
})

describe.concurrent('Barbican', () => {
  test('the duplicate of an unnamed container, from a request that landed late, goes with it', async (context) => {
    const barbican = api(cloud, 'key-manager')
    const type = catalogue.types.get('OS::Barbican::GenericContainer') as ObjectType<Cloud>
    const sent: Parameters<typeof type.create>[0][] = []
    const late: ObjectType<Cloud> = {
      ...type,
      async create(box) {
        if (sent.push(box) === 1) throw new Failure('Transport', 'The answer was lost.', { uncertain: true })
        const id = await type.create(box)
        await type.create(box)
        return id
      },
    }
    const stack = open(context, { catalogue: { ...catalogue, types: new Map([[type.name, late]]) } })
    expect((await stack.apply({ resources: { box: { type: type.name } } })).failure).toBeUndefined()
    expect((await stack.delete()).released).toBe(true)
    expect(await barbican.list(['containers'], 'containers', { query: { name: sent[0]!.physicalName } })).toEqual([])
  })

  test.for([
    ['OS::Barbican::Secret', { payload: 'key' }],
    ['OS::Barbican::Order', { type: 'key', algorithm: 'aes', bit_length: 256 }],
  ] as const)('the key of an %s is not deleted while it has a consumer', async ([type, properties], context) => {
    const [stack, barbican] = [open(context), api(cloud, 'key-manager')]
    const outputs = { shown: { value: { get_attr: ['key', 'show'] } } }
    await stack.apply({ resources: { key: { type, properties } }, outputs })
    const path = ['secrets', stack.outputs.shown.secret_ref.split('/').at(-1)]
    const consumer = { service: 'volume', resource_type: 'volume', resource_id: randomUUID() }
    await barbican.post([...path, 'consumers'], consumer)
    expect((await stack.delete()).failure?.blockedBy).toEqual([{ type: 'volume', id: consumer.resource_id }])
    expect(await barbican.find(path)).toBeDefined()
    await barbican.delete(path)
    await released(stack)
  })
})

describe.concurrent('Swift', () => {
  const swift = api(cloud, 'object-store')
  const holding = (properties: object) => ({ resources: { box: { type: 'OS::Swift::Container', properties } } })

  test('a container that exists is not taken over, and one with objects is not deleted', async (context) => {
    const [stack, other, name] = [open(context), open(context), unique('taken')]
    await stack.apply(holding({ name }))
    await swift.raw('PUT', [name, 'photo'])
    expect((await other.apply(holding({ name, PurgeOnDelete: true }))).failure?.category).toBe('InUse')
    await other.delete()
    expect((await stack.delete()).failure?.blockedBy).toEqual([{ type: 'object', id: 'photo' }])
    await swift.delete([name, 'photo'])
    await released(stack)
    expect(await swift.head([name])).toBeUndefined()
  })

  test('a purge takes objects of any name, and their earlier versions', async (context) => {
    const [stack, name] = [open(context), unique('versioned')]
    await stack.apply(holding({ name }))
    await swift.raw('PUT', [name, 'older than versioning'])
    await swift.raw('POST', [name], { headers: { 'x-versions-enabled': 'true' } })
    for (const object of ['a/b', 'a/b', 'folder/', 'a//b', 'a/../c', 'é ?#%', 'deleted'])
      await swift.raw('PUT', [name, object])
    await swift.delete([name, 'deleted'])
    const { failure } = await stack.apply({ resources: {} })
    expect(failure?.blockedBy).toContainEqual({ type: 'object_version', id: expect.stringMatching(/^deleted\?/) })
    await stack.apply(holding({ name, PurgeOnDelete: true }))
    expect((await stack.delete()).failure).toBeUndefined()
    expect(await swift.head([name])).toBeUndefined()
  })

  test("a clone of a container, with all its metadata, is not taken for the stack's", async (context) => {
    const [name, clone] = [unique('original'), unique('clone')]
    const [stack, stateless] = [open(context, { name }), open(context, { name })]
    await stack.apply(holding({}))
    const marker = 'x-container-meta-heatstack-marker'
    await swift.raw('PUT', [clone], { headers: { [marker]: (await swift.head([stack.ids.box!]))![marker]! } })
    expect((await stateless.apply(holding({}))).readiness.message).not.toContain(clone)
    await stateless.request('claim')
    expect(stateless.ids).toEqual(stack.ids)
    await stateless.delete()
    expect(await swift.delete([clone])).toBe(true)
  })

  test('a container that someone made again under the same name is left alone', async (context) => {
    const [stack, name] = [open(context), unique('again')]
    await stack.apply(holding({ name, PurgeOnDelete: true }))
    await swift.delete([name])
    await swift.raw('PUT', [name])
    expect(await stack.drift()).toMatchObject([{ path: 'box', kind: 'Missing' }])
    await stack.delete()
    expect(await swift.delete([name])).toBe(true)
  })

  test('a container that was opened to the public by hand is closed again', async (context) => {
    const stack = open(context)
    await stack.apply(holding({ 'X-Container-Read': 'auditors:*' }))
    const { box = '' } = stack.ids
    await swift.raw('POST', [box], { headers: { 'x-container-read': '.r:*' } })
    expect(await stack.drift()).toEqual([{ path: 'box', kind: 'Changed', properties: ['X-Container-Read'] }])
    stack.set({ policy: { drift: { ...CORRECT.drift, intervalMillis: 500 } } })
    const acl = async () => (await swift.head([box]))?.['x-container-read']
    await context.expect.poll(acl, { timeout: 60_000, interval: 500 }).toBe('auditors:*')
  })
})

describe.concurrent('Designate', () => {
  const dns = api(cloud, 'dns')
  const zoned = (name: string, more: object = {}) => ({
    resources: { zone: { type: 'OS::Designate::Zone', properties: { name, email: 'admin@example.org' } }, ...more },
  })

  test("a zone is not deleted with someone else's records in it", async (context) => {
    const [stack, name] = [open(context), `${unique('shared')}.example.`]
    await stack.apply(zoned(name))
    const path = ['zones', stack.ids.zone!, 'recordsets']
    const { id } = await dns.post(path, { name: `mail.${name}`, type: 'A', records: ['192.0.2.25'] })
    expect((await stack.delete()).failure?.blockedBy).toEqual([{ type: 'recordset', id }])
    await dns.delete([...path, id as string])
    await released(stack)
  })

  test.for([[null], [''], ['Ours']] as const)(
    'a zone that is adopted and retained has the description %j again',
    async ([description], context) => {
      const [stack, name] = [open(context), `${unique(`lent${description?.length}`)}.example.`]
      const id = (await dns.post(['zones'], { name, email: 'admin@example.org', description })).id as string
      context.onTestFinished(async () => void (await dns.delete(['zones', id])))
      const zone = { ...zoned(name).resources.zone, deletion_policy: 'Retain' }
      await stack.apply({ resources: { zone } }, { policy: { adopt: new Map([['zone', id]]) } })
      await vi.waitFor(async () => expect((await dns.read('zones', id))?.description).toContain('[heatstack:'), 60_000)
      await stack.delete()
      expect(await dns.read('zones', id)).toMatchObject({ description })
    },
  )

  test('a bad record is named', async (context) => {
    const www = { type: 'OS::Designate::RecordSet', properties: { zone: ref('zone'), type: 'A', records: ['nowhere'] } }
    const { failure } = await open(context).apply(zoned(`${unique('bad')}.example.`, { www }))
    expect(failure).toMatchObject({ path: 'www', category: 'Rejected', message: expect.stringContaining('nowhere') })
  })
})

describe.concurrent('Manila', () => {
  const manila = api(cloud, 'share')
  const sized = (size: number) => ({
    resources: {
      share: { type: 'OS::Manila::Share', properties: { share_protocol: 'NFS', size, share_type: 'default' } },
    },
  })

  test('a share that fits nowhere fails with the reason', async (context) => {
    const { failure } = await open(context).apply(sized(2_000_000_000))
    expect(failure).toMatchObject({
      category: expect.stringMatching(/Capacity|Quota/),
      message: expect.stringContaining('Manila:'),
    })
  })

  test("an update of a share's metadata leaves the keys that others have set", async (context) => {
    const stack = open(context)
    const tagged = (metadata?: object) => {
      const { type, properties } = sized(1).resources.share
      return stack.apply({ resources: { share: { type, properties: { ...properties, metadata } } } })
    }
    await tagged({ tier: 'gold', old: 'yes' })
    const path = ['shares', stack.ids.share!, 'metadata']
    await manila.post(path, { metadata: { __mount_options: 'fs=cephfs' } })
    const others = { __mount_options: 'fs=cephfs', [MARKER_KEY]: expect.any(String) }
    await tagged({ tier: 'silver' })
    expect(await manila.get(path)).toEqual({ metadata: { ...others, tier: 'silver' } })
    await tagged()
    expect(await manila.get(path)).toEqual({ metadata: others })
  })

  test('a share that was renamed by hand has drifted', async (context) => {
    const stack = open(context)
    await stack.apply(sized(1))
    await manila.put(['shares', stack.ids.share!], { share: { display_name: 'mine' } })
    expect(await stack.drift()).toEqual([{ path: 'share', kind: 'Changed', properties: ['name'] }])
  })
})

describe.concurrent('Aodh', () => {
  test("an application credential makes an alarm with trust+ before a signal URL, and is told why no other's works", async (context) => {
    const stack = open(context, { cloud: (await testCloud('demo-appcred')).access })
    const calling = (url: string) =>
      stack.apply({ resources: { alarm: resource('Aodh::EventAlarm', { alarm_actions: [`trust+${url}`] }) } })
    expect((await calling(`https://signals.example/team/web/${'0f'.repeat(32)}`)).failure).toBeUndefined()
    const { failure } = await calling('https://hooks.example/alarm')
    expect(failure).toMatchObject({ category: 'Rejected', hint: expect.stringContaining('log in with a password') })
  })

  test('an alarm is off while its stack is suspended, and a changed rule has drifted', async (context) => {
    const [stack, aodh] = [open(context), api(cloud, 'alarming')]
    await stack.apply({ resources: { alarm: { type: 'OS::Aodh::EventAlarm' } } })
    const path = ['alarms', stack.ids.alarm!]
    for (const powerState of ['Suspended', 'Running'] as const) {
      stack.set({ policy: { powerState } })
      await stack.settled()
      expect(await aodh.get(path)).toMatchObject({ enabled: powerState === 'Running' })
    }
    const live = await aodh.get(path)
    await aodh.put(path, { ...live, event_rule: { ...objectIn(live.event_rule), event_type: 'other' } })
    expect(await stack.drift()).toEqual([{ path: 'alarm', kind: 'Changed', properties: ['event_type'] }])
  })
})

test("another user of the project deletes all of a stack's objects", async (context) => {
  const project = await emptyProject(unique('two-users'))
  const keystone = api((await testCloud('admin')).cloud, 'identity')
  const password = unique('successor')
  const user = objectIn((await keystone.post(['users'], { user: { name: password, password } })).user).id as string
  context.onTestFinished(() => keystone.delete(['users', user]).then(project.remove))
  const [role] = await keystone.list(['roles'], 'roles', { query: { name: 'member' } })
  await keystone.put(['projects', project.cloud.projectId, 'users', user, 'roles', role!.id as string], {})
  const as = (more: object) =>
    testClouds.access({ keys: new Map(Object.entries({ ...project.variables, ...more })) }, 'test')
  const stack = open(context, { cloud: as({}) })
  const resources = {
    secret: resource('Barbican::Secret', { payload: 'key' }),
    bundle: resource('Barbican::GenericContainer'),
    order: resource('Barbican::Order', { type: 'key', algorithm: 'aes', bit_length: 256 }),
    alarm: resource('Aodh::EventAlarm'),
    box: resource('Swift::Container'),
    zone: resource('Designate::Zone', { name: `${password}.example.`, email: 'admin@example.org' }),
    directory: resource('Manila::SecurityService', { type: 'ldap' }),
  }
  expect((await stack.apply({ resources })).failure).toBeUndefined()
  const box = stack.ids.box!
  stack.set({ cloud: as({ OS_USER_ID: user, OS_PASSWORD: password }) })
  await stack.settled()
  expect(await stack.drift()).toEqual([])
  expect((await stack.delete()).failure).toBeUndefined()
  const lists = [
    ...['secrets', 'containers', 'orders'].map((kind) => api(project.cloud, 'key-manager').list([kind], kind)),
    api(project.cloud, 'alarming').list(['alarms'], 'items'),
    api(project.cloud, 'dns').list(['zones'], 'zones'),
    api(project.cloud, 'share').list(['security-services'], 'security_services'),
  ]
  expect((await Promise.all(lists)).flat()).toEqual([])
  expect(await api(project.cloud, 'object-store').head([box])).toBeUndefined()
})

import { expect, onTestFinished, test } from 'vitest'
import type { Clock } from '../../../../src/runtime/clock.ts'
import { fastClock } from '../../../../testbed/engine/fast-clock.ts'
import { Harness, inputOf } from '../../../../testbed/engine/engine.ts'
import { type Answer, endpoint, scriptedCloud } from '../../../../testbed/cloud/scripted-cloud.ts'

const [LB, SUBNET] = ['1', '2'].map((digit) => `${digit.repeat(8)}-1111-1111-1111-111111111111`)
const ROOT = '/octavia/v2.0/lbaas'
const BUSY: Answer = { status: 409, body: { faultstring: `Load Balancer ${LB} is immutable and cannot be updated.` } }

/** An Octavia with one load balancer, which is busy for two looks after each change and then goes to `outcome`. */
async function octavia() {
  const cloud = await scriptedCloud()
  cloud.token.catalog = [endpoint('load-balancer', `${cloud.url}/octavia`), endpoint('network', `${cloud.url}/neutron`)]
  const state = { busy: 0, outcome: 'ACTIVE', refused: 0, exists: true, listeners: [] as { id: string }[] }
  cloud.on(`GET /neutron/v2.0/subnets/${SUBNET}`, { body: { subnet: { id: SUBNET } } })
  cloud.on(`POST ${ROOT}/loadbalancers`, { body: { loadbalancer: { id: LB } } })
  cloud.on(`GET ${ROOT}/loadbalancers/${LB}`, () => {
    if (!state.exists) return { status: 404, body: { faultstring: 'Not found' } }
    const provisioning_status = state.busy-- > 0 ? 'PENDING_UPDATE' : state.outcome
    return { body: { loadbalancer: { id: LB, provisioning_status, listeners: state.listeners } } }
  })
  cloud.on(`DELETE ${ROOT}/loadbalancers/${LB}`, () => {
    state.exists = false
    return { status: 204 }
  })
  const create = ({ body }: { body: string }, provisioning_status = 'ACTIVE'): Answer => {
    if (state.busy > 0) return (state.refused++, BUSY)
    state.busy = 2
    const listener = { ...JSON.parse(body).listener, id: `listener${state.listeners.length}`, provisioning_status }
    state.listeners.push({ id: listener.id })
    cloud.on(`GET ${ROOT}/listeners/${listener.id}`, { body: { listener } })
    return { body: { listener } }
  }
  cloud.on(`POST ${ROOT}/listeners`, (request) => create(request))
  const open = (clock?: Clock) => {
    const stack = new Harness({ clock, cloud: cloud.clouds.access({ keys: cloud.keys }, 'stack') })
    onTestFinished(() => stack.stop())
    return stack
  }
  return { cloud, state, create, open }
}

function listeners(ports: number[], loadbalancer: unknown = LB) {
  const listener = (protocol_port: number) => ({
    type: 'OS::Octavia::Listener',
    properties: { loadbalancer, protocol: 'TCP', protocol_port },
  })
  return Object.fromEntries(ports.map((port) => [`port${port}`, listener(port)]))
}

test('the stacks that share a load balancer change it one at a time, and are never refused', async () => {
  const { state, open } = await octavia()
  const views = await Promise.all(
    [
      [1, 2, 3],
      [4, 5],
    ].map((ports) => open().apply({ resources: listeners(ports) })),
  )
  expect(views.map(({ stackStatus }) => stackStatus)).toEqual(['CREATE_COMPLETE', 'CREATE_COMPLETE'])
  expect(state).toMatchObject({ refused: 0, listeners: { length: 5 } })
})

test('a load balancer that stays busy does not hold up one with the same id in another cloud', async () => {
  const [stuck, sound] = [await octavia(), await octavia()]
  stuck.state.busy = Infinity
  stuck.open().set({ input: inputOf({ resources: listeners([1]) }) })
  await expect
    .poll(() => stuck.cloud.seen(`GET ${ROOT}/loadbalancers/${LB}`).length, { timeout: 30_000 })
    .toBeGreaterThan(2)
  expect((await sound.open().apply({ resources: listeners([1]) })).stackStatus).toBe('CREATE_COMPLETE')
})

test('a change is sent again when someone else was quicker', async () => {
  const { cloud, create, state, open } = await octavia()
  cloud.on(`POST ${ROOT}/listeners`, BUSY, BUSY, (request) => create(request))
  expect((await open().apply({ resources: listeners([1]) })).stackStatus).toBe('CREATE_COMPLETE')
  expect(state.listeners).toHaveLength(1)
})

test('a conflict that waiting cannot fix fails with the message of the cloud', async () => {
  const { cloud, open } = await octavia()
  cloud.on(`POST ${ROOT}/listeners`, { status: 409, body: { faultstring: 'Another listener has that port' } })
  const { failure } = await open().apply({ resources: listeners([1]) })
  expect(failure?.message).toContain('Another listener has that port')
  expect(cloud.seen(`POST ${ROOT}/listeners`)).toHaveLength(1)
})

test('a load balancer that goes to ERROR fails what waits for it, and nothing more is sent', async () => {
  const { cloud, create, state, open } = await octavia()
  cloud.on(`POST ${ROOT}/listeners`, (request) => {
    state.outcome = 'ERROR'
    return create(request, 'PENDING_CREATE')
  })
  const { stackStatus, failure } = await open().apply({ resources: listeners([1, 2, 3]) })
  expect(stackStatus).toBe('CREATE_FAILED')
  expect(failure).toMatchObject({ category: 'Rejected', message: expect.stringContaining(`${LB} is ERROR`) })
  expect(cloud.seen(`POST ${ROOT}/listeners`)).toHaveLength(1)
})

test('a cancel empties the queue, and leaves the load balancer to the next stack', async () => {
  const { cloud, state, open } = await octavia()
  state.busy = Infinity
  const stack = open()
  const applied = stack.apply({ resources: listeners([1, 2]) })
  await expect.poll(() => cloud.seen(`GET ${ROOT}/loadbalancers/${LB}`).length, { timeout: 20_000 }).toBeGreaterThan(3)
  await stack.request('cancel')
  expect((await applied).failure?.category).toBe('Cancelled')
  state.busy = 0
  expect((await open().apply({ resources: listeners([3]) })).stackStatus).toBe('CREATE_COMPLETE')
  expect(state.listeners).toHaveLength(1)
})

test("a load balancer in ERROR is deleted with the stack's parts, but never with someone else's", async () => {
  const { cloud, state, open } = await octavia()
  const stack = open()
  const lb = { type: 'OS::Octavia::LoadBalancer', properties: { vip_subnet: SUBNET } }
  await stack.apply({ resources: { lb, ...listeners([1], { get_resource: 'lb' }) } })
  Object.assign(state, { outcome: 'ERROR', busy: 0 })
  state.listeners.push({ id: 'theirs' })
  cloud.on(`GET ${ROOT}/listeners/theirs`, { body: { listener: { id: 'theirs', tags: [] } } })
  expect((await stack.delete()).failure).toMatchObject({ path: 'lb', blockedBy: [{ type: 'listener', id: 'theirs' }] })

  state.listeners.pop()
  await stack.ask('retry')
  await stack.until(({ released }) => released)
  expect(cloud.seen(`DELETE ${ROOT}/loadbalancers/${LB}`).map(({ query }) => String(query))).toEqual(['cascade=true'])
})

test('a change to a load balancer that is itself in ERROR fails, and is not sent for ever', async () => {
  const { cloud, state, open } = await octavia()
  const stack = open()
  const named = (name: string) => ({
    resources: { lb: { type: 'OS::Octavia::LoadBalancer', properties: { vip_subnet: SUBNET, name } } },
  })
  await stack.apply(named('first'))
  cloud.on(`PUT ${ROOT}/loadbalancers/${LB}`, () => ((state.outcome = 'ERROR'), BUSY))
  expect((await stack.apply(named('second'))).failure?.message).toContain(`${LB} is ERROR`)
})

test('a load balancer that is idle and keeps refusing fails the change', async () => {
  const { cloud, open } = await octavia()
  cloud.on(`POST ${ROOT}/listeners`, BUSY)
  const { failure } = await open(fastClock()).apply({ resources: listeners([1]) })
  expect(failure?.message).toContain('is idle, and still takes no change')
})

test('a part that stays pending in an idle load balancer fails', async () => {
  const { cloud, create, open } = await octavia()
  cloud.on(`POST ${ROOT}/listeners`, (request) => create(request, 'PENDING_CREATE'))
  const { failure } = await open(fastClock()).apply({ resources: listeners([1]) })
  expect(failure?.message).toContain('listener0 stays PENDING_CREATE')
})

test("a part's delete stops when its load balancer goes to ERROR", async () => {
  const { cloud, state, open } = await octavia()
  const stack = open(fastClock())
  await stack.apply({ resources: listeners([1]) })
  cloud.on(`DELETE ${ROOT}/listeners/listener0`, () => {
    state.outcome = 'ERROR'
    cloud.on(`GET ${ROOT}/listeners/listener0`, { body: { listener: { provisioning_status: 'PENDING_DELETE' } } })
    return { status: 204 }
  })
  expect((await stack.delete()).failure?.message).toContain(`${LB} is ERROR`)
})

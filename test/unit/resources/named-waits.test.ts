import { expect, onTestFinished, test } from 'vitest'
import { systemClock } from '../../../src/runtime/system-clock.ts'
import { endpoint, scriptedCloud } from '../../../testbed/cloud/scripted-cloud.ts'
import { Harness, inputOf } from '../../../testbed/engine/engine.ts'
import { bareServer, ref, resource } from './nova/on-cloud.ts'
import { SimulatedStacks } from './simulated-stacks.ts'

const image = resource('Glance::WebImage', {
  location: 'https://images.example/disk',
  disk_format: 'raw',
  container_format: 'bare',
})
const flow = resource('Mistral::Workflow', { type: 'direct', tasks: [{ name: 'only', action: 'std.noop' }] })
const thing = resource('Mistral::ExternalResource', { actions: { CREATE: { workflow: ref('flow') } } })

/** The status of a stack that has waited for 100 seconds, and its failure once it has timed out. */
async function timedOut(cloud: SimulatedStacks, resources: object) {
  const stack = cloud.openStack('demo')
  stack.set({ input: inputOf({ resources }), policy: { timeoutMillis: 120_000 } })
  await cloud.pass(100_000, () => stack.isAtRest)
  const waiting = stack.view.readiness.message
  await cloud.waitUntil(() => stack.isAtRest)
  return [waiting, stack.view.failure?.message]
}

const naming = (cause: RegExp) => [expect.stringMatching(cause), expect.stringMatching(cause)]

test("a server's task that never ends is named", async () => {
  await using cloud = new SimulatedStacks()
  cloud.simulator.hooks.add(({ method, path }) => {
    if (method === 'POST' && path === 'servers') cloud.simulator.stopTransitions()
  })
  expect(await timedOut(cloud, { server: bareServer() })).toEqual(naming(/its status is BUILD, its task is \w+/))
})

test('an import that stalls is named with its task', async () => {
  await using cloud = new SimulatedStacks()
  cloud.simulator.stopTransitions()
  expect(await timedOut(cloud, { image })).toEqual(naming(/its task \S+ is still reading the URL/))
})

test('an import whose task is gone fails at once', async () => {
  await using cloud = new SimulatedStacks()
  cloud.simulator.stopTransitions()
  cloud.simulator.hooks.add(({ path }) => {
    if (!path.endsWith('/tasks')) return
    for (const { fields } of cloud.simulator.store.list('image', 'images')) fields.os_glance_import_task = undefined
  })
  expect((await cloud.apply({ image })).failure?.message).toMatch(/is importing, and Glance no longer has a task/)
})

test('an execution that is paused is named', async () => {
  await using cloud = new SimulatedStacks()
  const paused = {
    ...flow,
    properties: { ...flow.properties, tasks: [{ name: 'only', action: 'std.noop', pause_before: true }] },
  }
  expect(await timedOut(cloud, { flow: paused, thing })).toEqual(naming(/paused until someone resumes it/))
})

test('a plan that deletes an external resource waits for approval', async () => {
  await using cloud = new SimulatedStacks()
  const stack = cloud.openStack('demo')
  stack.set({ policy: { requireApproval: 'DataLoss' } })
  expect((await cloud.apply({ flow, thing }, {}, stack)).stackStatus).toBe('CREATE_COMPLETE')
  expect((await cloud.apply({ flow }, {}, stack)).readiness.reason).toBe('AwaitingApproval')
})

test.for([
  ['workflowv2', 'workflows', flow, { faultstring: 'The database is full.' }],
  [
    'messaging',
    'queues',
    resource('Zaqar::Queue', { name: 'jobs' }),
    { title: 'Unavailable', description: 'The database is full.' },
  ],
] as const)(
  'a lasting error of %s fails the stack, although it has no request id',
  async ([type, path, subject, body]) => {
    const cloud = await scriptedCloud()
    cloud.token.catalog = [endpoint(type, `${cloud.url}/v2`)]
    // The first list is the search for lost state.
    cloud.on(`GET /v2/${path}`, { body: { [path]: [] } }, { status: 500, body })
    for (const route of ['POST /v2/workflows', 'GET /v2/queues/jobs']) cloud.on(route, { status: 500, body })
    const sleep = (millis: number, signal: AbortSignal) => systemClock.sleep(millis / 100, signal)
    const stack = new Harness({
      cloud: cloud.clouds.access({ keys: cloud.keys }, 'stack'),
      clock: { ...systemClock, sleep },
    })
    onTestFinished(() => stack.stop())
    const { failure } = await stack.apply({ resources: { subject } })
    expect(failure).toMatchObject({ category: 'Transport', message: expect.stringContaining('The database is full.') })
  },
)

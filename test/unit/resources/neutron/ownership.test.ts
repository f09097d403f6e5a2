import { expect, onTestFinished, test } from 'vitest'
import { systemClock } from '../../../../src/runtime/system-clock.ts'
import { api, NEVER } from '../../../../testbed/cloud/cloud.ts'
import { Harness } from '../../../../testbed/engine/engine.ts'
import { onSimulator } from '../on-simulator.ts'
import { ref, resource } from './stack.ts'

async function project() {
  const { simulator, stack } = await onSimulator()
  const { cloud } = stack.desired
  const open = (name: string, clock = systemClock) => {
    const named = new Harness({ name, cloud, clock })
    onTestFinished(() => named.stop())
    return named
  }
  return { simulator, open, neutron: api((await cloud!.connect(NEVER)).cloud, 'network') }
}

const NET = { resources: { net: resource('Net', { name: 'web' }) } }

test('stacks that start together share their search for earlier objects', async () => {
  const { simulator, open } = await project()
  await open('first').apply(NET)
  simulator.requests.length = 0
  simulator.timing.latencyMillis = 200
  await Promise.all(Array.from({ length: 20 }, (_, i) => open(`stack-${i}`).apply(NET)))
  const firstCreate = simulator.requests.findIndex(({ method }) => method === 'POST')
  expect(simulator.requests.slice(0, firstCreate).length).toBeLessThanOrEqual(2)
  expect(simulator.census()).toHaveLength(21)
})

test("a claim does not take a user's copy of an object, which has its description", async () => {
  const { open, neutron } = await project()
  const [stack, stateless] = [open('web'), open('web')]
  await stack.apply(NET)
  const { description } = (await neutron.read('networks', stack.ids.net!))!
  await neutron.post(['networks'], { network: { name: 'copy', description } })
  await stateless.apply(NET)
  await stateless.request('claim')
  expect(stateless.ids).toEqual(stack.ids)
})

test("after a lost answer, a delete takes the duplicate of a renamed object and leaves a user's copy", async () => {
  const { simulator, open, neutron } = await project()
  let skipped = 0
  const stack = open('web', { ...systemClock, now: () => systemClock.now() + skipped })
  const stop = simulator.intercept(({ method, path }) => {
    if (method !== 'POST' || path !== 'networks') return undefined
    stop()
    return { answer: 'drop', effect: 'none' }
  })
  await stack.apply(NET)
  const { description } = (await neutron.read('networks', stack.ids.net!))!
  await stack.apply({ resources: { net: resource('Net', { name: 'renamed' }) } })
  for (const name of ['web', 'copy']) await neutron.post(['networks'], { network: { name, description } })
  // A delete waits until 30 seconds after the lost answer.
  skipped = 29_000
  await stack.delete()
  expect(simulator.census()).toMatchObject([{ name: 'copy' }])
})

test('a group whose description has no room for a marker is claimed, and then outlives its first stack', async () => {
  const { simulator, open } = await project()
  const [stack, stateless] = [open('web'), open('web')]
  const template = {
    resources: { ...NET.resources, group: resource('SecurityGroup', { description: 'x'.repeat(255) }) },
  }
  await stack.apply(template)
  const objects = simulator.census()
  await stateless.apply(template)
  await stateless.request('claim')
  expect(stateless.ids).toEqual(stack.ids)
  await stack.delete()
  expect(simulator.census().map(({ id }) => id)).toEqual(objects.map(({ id }) => id))
  await stateless.delete()
  expect(simulator.census()).toEqual([])
})

test("a plan says that a router loses its public address with its gateway's network", async () => {
  const { open } = await project()
  const stack = open('edge')
  const routed = (external_gateway_info?: object, more = {}) => ({
    resources: { router: resource('Router', { external_gateway_info }), ...more },
  })
  await stack.apply(routed({ network: 'public' }))
  for (const next of [routed(), routed({ network: ref('net') }, NET.resources)]) {
    const { plan } = await stack.apply(next, { policy: { dryRun: true } })
    expect(plan?.changes.at(-1)).toMatchObject({ action: 'Update', reason: expect.stringContaining('gateway port') })
  }
})

test('an adopted group keeps its marker when its description changes, and only that text when it is retained', async () => {
  const { open, neutron } = await project()
  const { security_group: made } = await neutron.post(['security-groups'], { security_group: { description: 'Old' } })
  const [stack, { id }] = [open('web'), made as { id: string }]
  const described = (description: string) => ({
    resources: { group: { ...resource('SecurityGroup', { description }), deletion_policy: 'Retain' } },
  })
  const text = async () => (await neutron.read('security-groups', id))!.description as string
  await stack.apply(described('Old'), { policy: { adopt: new Map([['group', id]]) } })
  await expect.poll(text, { timeout: 30_000 }).toMatch(/^Old \[heatstack:/)
  const marked = await text()
  await stack.apply(described('New'))
  expect(await text()).toBe(marked.replace('Old', 'New'))
  await stack.delete()
  expect(await text()).toBe('New')
})

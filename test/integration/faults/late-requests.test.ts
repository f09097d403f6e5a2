import { expect, test } from 'vitest'
import { inputOf } from '../../../testbed/engine/engine.ts'
import type { FaultHook } from '../../../testbed/simulator/http-front-end.ts'
import { VirtualTimeCloud } from './virtual-time-cloud.ts'
import { atEachWrite, LATE_FAULTS, LATE_MILLIS, SWEEP_MILLIS } from './write-faults.ts'

const server = (networks: object[]) => ({
  type: 'OS::Nova::Server',
  properties: { image: 'cirros', flavor: 'm1.tiny', networks },
})

/** Applies the first resources with no fault, and then the second with this hook. */
async function updated(cloud: VirtualTimeCloud, before: object, after: object, hook: FaultHook) {
  const stack = cloud.openStack('demo')
  stack.set({ input: inputOf({ resources: before }) })
  await cloud.waitUntil(() => stack.isAtRest)
  expect(stack.view.stackStatus, stack.view.readiness.message).toBe('CREATE_COMPLETE')
  cloud.simulator.hooks.add(hook)
  stack.set({ input: inputOf({ resources: after }) })
  await cloud.waitUntil(() => stack.isAtRest)
  return stack.view
}

test('a volume stays attached when its growth is refused because the lost request has just landed', async () => {
  await using cloud = new VirtualTimeCloud()
  const attached = (size: number) => ({
    server: server([{ network: 'private' }]),
    disk: { type: 'OS::Cinder::Volume', properties: { size } },
    link: {
      type: 'OS::Cinder::VolumeAttachment',
      properties: { instance_uuid: { get_resource: 'server' }, volume_id: { get_resource: 'disk' } },
    },
  })
  const writes: string[] = []
  const hook = atEachWrite(LATE_FAULTS['a request that lands just before its repeat']!, expect.unreachable, writes)
  expect((await updated(cloud, attached(1), attached(2), hook)).stackStatus).toBe('UPDATE_COMPLETE')
  expect(writes).toEqual([expect.stringMatching(/^POST volumes\/.*\/action$/)])
})

test('the duplicate of a port that an update makes for a server is deleted', async () => {
  await using cloud = new VirtualTimeCloud()
  const { ports = 0 } = cloud.simulator.census()
  const late = atEachWrite(LATE_FAULTS['a request that lands after its repeat']!, expect.unreachable, [])
  const first = { network: 'private' }
  const view = await updated(
    cloud,
    { server: server([first]) },
    { server: server([first, { subnet: 'private-subnet' }]) },
    (request) => (request.path === 'ports' ? late(request) : undefined),
  )
  expect(view.stackStatus).toBe('UPDATE_COMPLETE')
  await cloud.pass(LATE_MILLIS)
  expect(cloud.simulator.census().ports).toBe(ports + 3)
  await cloud.pass(SWEEP_MILLIS)
  expect(cloud.simulator.census().ports).toBe(ports + 2)
})

test.for([
  ['goes on', { subnet: 'private-subnet' }, 2],
  ['is taken back', undefined, 1],
] as const)("a server's port that lands after a crash is deleted if the update %s", async ([, second, kept]) => {
  await using cloud = new VirtualTimeCloud()
  const { ports = 0 } = cloud.simulator.census()
  const stack = cloud.openStack('demo')
  const apply = (more?: object) =>
    stack.set({ input: inputOf({ resources: { server: server([{ network: 'private' }, ...(more ? [more] : [])]) } }) })
  apply()
  await cloud.waitUntil(() => stack.isAtRest)
  let hasCrashed = false
  cloud.simulator.hooks.add(({ method, path }) => {
    if (method !== 'POST' || path !== 'ports' || hasCrashed) return undefined
    hasCrashed = true
    stack.kill()
    apply(second)
    return { answer: 'drop', effect: { afterMillis: LATE_MILLIS } }
  })
  apply({ subnet: 'private-subnet' })
  await cloud.pass(LATE_MILLIS + 5000)
  expect([stack.view.stackStatus, cloud.simulator.census().ports]).toEqual(['UPDATE_COMPLETE', ports + kept + 1])
  await cloud.pass(SWEEP_MILLIS)
  expect(cloud.simulator.census().ports).toBe(ports + kept)
})

test.for([
  ['at once', [400]],
  ['after one more try if an earlier request was lost', [504, 400, 400]],
] as const)('a refusal fails the stack %s', async ([, answers]) => {
  await using cloud = new VirtualTimeCloud()
  const disk = (size: number) => ({ disk: { type: 'OS::Cinder::Volume', properties: { size } } })
  let attempts = 0
  const view = await updated(cloud, disk(1), disk(2), ({ method }) =>
    method === 'POST' ? { answer: answers[attempts++] ?? 400, message: 'It is too large.' } : undefined,
  )
  expect(view.readiness.message).toContain('It is too large. (HTTP 400)')
  expect(attempts).toBe(answers.length)
})

test("a VPC's router that lands after a crash is deleted if the stack is deleted at once", async () => {
  await using cloud = new VirtualTimeCloud()
  const before = cloud.simulator.census()
  const stack = cloud.openStack('demo')
  cloud.simulator.hooks.add(({ method, path }) => {
    if (method !== 'POST' || path !== 'routers') return undefined
    stack.kill()
    stack.set({ deleting: true })
    return { answer: 'drop', effect: { afterMillis: LATE_MILLIS } }
  })
  stack.set({ input: inputOf({ resources: { vpc: { type: 'AWS::EC2::VPC' } } }) })
  await cloud.waitUntil(() => stack.view.released)
  expect(stack.view.released).toBe(true)
  stack.stop()
  await cloud.pass(SWEEP_MILLIS)
  expect(cloud.simulator.census()).toEqual(before)
})

import { expect, test } from 'vitest'
import { splitCommand } from '../../../src/resources/zun/command.ts'
import { container } from '../../../src/resources/zun/container.ts'
import { TAKEN_ADDRESS } from '../../../testbed/rest-simulator/services/zun.ts'
import { checked, verdict } from './nova/checked.ts'
import { SimulatedStacks } from './simulated-stacks.ts'

const app = (given: object = {}) => ({ app: { type: 'OS::Zun::Container', properties: { image: 'nginx', ...given } } })
const on = (...networks: object[]) => ({ image: 'nginx', networks })

test.for<[object, string]>([
  [{ name: 'a b' }, 'Zun takes a letter or a digit'],
  [{ command: 'sh -c "true' }, 'a quote that is not closed'],
  [{ restart_policy: 'always:3' }, 'on-failure:RETRIES'],
  [{ mounts: [{ mount_path: '/data' }] }, 'either "volume_id" or "volume_size"'],
  [{ mounts: [{ mount_path: '/data', volume_id: 'v', volume_size: 1 }] }, 'either "volume_id" or "volume_size"'],
  [on({ fixed_ip: '10.0.0.5' }), 'needs a "network" or a "port"'],
  [on({ port: 'p', fixed_ip: '10.0.0.5' }), 'cannot be given together'],
  [on({ network: 'a' }, { network: 'a' }), 'only once'],
])('a container with %j is refused', ([given, message]) => {
  expect(() => checked(container, { image: 'nginx', ...given })).toThrow(message)
})

test.for<[string, string[] | undefined]>([
  [' a\tb\n', ['a', 'b']],
  [`a'b c'"d" '' #e`, ['ab cd', '', '#e']],
  [String.raw`"\"\\\$" '\' a\ b $'x'`, [String.raw`"\\$`, '\\', 'a b', '$x']],
  ['a\\', undefined],
])('the command %j is split as by Python', ([command, words]) => expect(splitCommand(command)).toEqual(words))

test('a plan says which changes of networks lose a port', () => {
  expect(verdict(container, on({ network: 'a' }), on({ network: 'a' }, { network: 'b' }))).toBeUndefined()
  expect(verdict(container, on({ port: 'p' }), on({ network: 'b' }))).toBeUndefined()
  expect(verdict(container, on({ network: 'a' }), on({ network: 'b' }))).toHaveProperty('destroys')
  expect(verdict(container, on({ network: 'a' }), on())?.action).toBe('replace')
})

test("each property reaches Zun in Zun's form, and addresses are known by the network's name", async () => {
  await using cloud = new SimulatedStacks()
  const same = { name: 'web', cpu: 0.5, memory: 256, workdir: '/srv', hostname: 'web', interactive: true, tty: true }
  const more = { image_driver: 'docker', image_pull_policy: 'always', hints: { rack: 'a' } }
  const given = {
    command: `sh -c 'echo "a b"'`,
    environment: { PORT: 8080 },
    labels: { tier: 'front' },
    restart_policy: 'on-failure:3',
    security_groups: ['default'],
    mounts: [{ mount_path: '/data', volume_size: 1 }],
    networks: [{ network: 'private', fixed_ip: '10.0.0.5' }],
  }
  const view = await cloud.apply(app({ ...same, ...more, ...given }), {
    ip: ['app', 'addresses', 'private', 0, 'addr'],
  })
  const id = expect.stringMatching(/^[\da-f-]{36}$/)
  expect(cloud.bodies('POST containers')).toEqual([
    {
      ...same,
      ...more,
      image: 'nginx',
      command: ['sh', '-c', 'echo "a b"'],
      environment: { PORT: '8080' },
      labels: { tier: 'front', 'heatstack:marker': expect.any(String) },
      restart_policy: { Name: 'on-failure', MaximumRetryCount: '3' },
      security_groups: [id],
      mounts: [{ destination: '/data', size: 1 }],
      nets: [{ network: id, 'v4-fixed-ip': '10.0.0.5' }],
    },
  ])
  expect(view.outputs?.get('ip')).toBe('10.0.0.5')
  expect(await cloud.drift()).toEqual([])
  Object.assign(cloud.only('container', 'containers'), { memory: '128', addresses: {} })
  expect(await cloud.drift()).toMatchObject([{ properties: ['memory', 'networks'] }])
})

test.for<[object, string | undefined]>([
  [{ command: 'true' }, undefined],
  [{ command: 'true', interactive: true }, 'Stopped. Zun: Exited(0)'],
  [{ command: 'missing' }, 'executable file not found'],
])('a container with %j has the failure %s', async ([given, message]) => {
  await using cloud = new SimulatedStacks()
  expect((await cloud.apply(app(given))).failure?.message).toEqual(message && expect.stringContaining(message))
  expect((await cloud.apply({})).failure).toBeUndefined()
})

test('an attach that fails on the host fails the update, and the old address can be had back', async () => {
  await using cloud = new SimulatedStacks()
  const at = (fixed_ip: string) => cloud.apply(app(on({ network: 'private', fixed_ip })))
  await at('10.0.0.5')
  expect((await at(TAKEN_ADDRESS)).failure).toMatchObject({
    message: expect.stringContaining('Zun failed to attach network'),
    requestId: expect.stringMatching(/^req-/),
  })
  expect((await at('10.0.0.5')).failure).toBeUndefined()
  expect(Object.values(cloud.only('container', 'containers').addresses)).toMatchObject([[{ addr: '10.0.0.5' }]])
})

test('a paused container is drift, and can be deleted', async () => {
  await using cloud = new SimulatedStacks()
  await cloud.apply(app())
  cloud.only('container', 'containers').status = 'Paused'
  expect(await cloud.drift()).toMatchObject([{ reason: expect.stringContaining('Paused') }])
  await cloud.apply({})
  expect(cloud.simulator.census()).not.toHaveProperty('container containers')
})

test('a volume that is in use is refused before Zun is asked', async () => {
  await using cloud = new SimulatedStacks()
  const server = { flavor: 'm1.tiny', image: 'cirros', networks: [{ network: 'private' }] }
  const [volume_id, instance_uuid] = [{ get_resource: 'volume' }, { get_resource: 'server' }]
  const { failure } = await cloud.apply({
    volume: { type: 'OS::Cinder::Volume', properties: { size: 1 } },
    server: { type: 'OS::Nova::Server', properties: server },
    link: { type: 'OS::Cinder::VolumeAttachment', properties: { volume_id, instance_uuid } },
    app: { ...app({ mounts: [{ mount_path: '/data', volume_id }] }).app, depends_on: 'link' },
  })
  expect(failure).toMatchObject({ category: 'InUse', blockedBy: [{ type: 'server' }] })
  expect(cloud.bodies('POST containers')).toEqual([])
})

test.for([
  ['admin', undefined],
  ['demo', 'only an administrator'],
] as const)('the container that Zun keeps from a refused request is deleted or named, as %s', async ([user, hint]) => {
  await using cloud = new SimulatedStacks(user)
  const refused = await cloud.apply(app({ mounts: [{ mount_path: '/data', volume_size: 5000 }] }))
  expect(refused.failure?.message).toContain('exceeds the quota')
  expect((await cloud.apply({})).failure?.hint).toEqual(hint && expect.stringContaining(hint))
  expect(cloud.simulator.census()['container containers']).toBe(hint && 1)
})

import { expect, test } from 'vitest'
import { fastClock } from '../fast-clock.ts'
import { onSimulator } from '../on-simulator.ts'
import { bareServer, expectStatus, ref, resource } from './on-cloud.ts'

const hurried = () => onSimulator({ transitionMillis: 1 }, { clock: fastClock() })
const withServer = (properties: object = {}) => ({ resources: { server: bareServer(properties) } })

test.for([
  ['guestsKeepInterfaces', 'Nova recorded that the detachment failed'],
  ['hostIsDown', 'has not carried out the request in 5 minutes'],
] as const)('an interface that is never released fails with its cause when %s', async ([fault, cause]) => {
  const { simulator, stack } = await hurried()
  expectStatus(await stack.apply(withServer({ networks: [{ network: 'private' }] })), 'CREATE_COMPLETE')
  simulator.novaFaults[fault] = true
  const { failure } = await stack.apply(withServer())
  expect(failure).toMatchObject({ message: expect.stringContaining(cause), requestId: expect.any(String) })
  simulator.novaFaults[fault] = false
  expectStatus(await stack.request('retry'), 'UPDATE_COMPLETE')
  expect(simulator.census().map(({ collection }) => collection)).toEqual(['servers'])
})

test('a delete that Nova accepts and drops fails', async () => {
  const { simulator, stack } = await hurried()
  await stack.apply(withServer())
  simulator.novaFaults.hostIsDown = true
  expect((await stack.delete()).failure?.message).toMatch(/failed to be deleted.*ACTIVE/)
})

test('a resize that cannot be confirmed fails with the refusal', async () => {
  const { simulator, stack, service } = await hurried()
  const nova = await service('compute')
  await stack.apply(withServer())
  simulator.intercept(async ({ body }) => {
    if (Object.hasOwn(body ?? {}, 'confirmResize'))
      await nova.post(['servers', stack.ids.server, 'action'], { lock: null })
  })
  expect((await stack.apply(withServer({ flavor: 'm1.small' }))).failure?.message).toContain('is locked')
})

test.for([
  ['detaching', /has not changed in 10 minutes: it is detaching, and held by server .*ACTIVE/],
  ['available', /Volume status must be 'in-use'/],
] as const)('a volume that is left %s on its server fails to detach, with the cause', async ([status, cause]) => {
  const { stack, service } = await hurried()
  const resources = { server: bareServer(), data: resource('Cinder::Volume', { size: 1 }) }
  const mount = resource('Cinder::VolumeAttachment', { instance_uuid: ref('server'), volume_id: ref('data') })
  expectStatus(await stack.apply({ resources: { ...resources, mount } }), 'CREATE_COMPLETE')
  await (
    await service('volume', 'admin')
  ).post(['volumes', stack.ids.data, 'action'], { 'os-reset_status': { status } })
  expect((await stack.apply({ resources })).failure?.message).toMatch(cause)
})

test('a volume that is reserved for a server that failed to build names it', async () => {
  const { simulator, stack, service } = await hurried()
  await stack.apply({ resources: { data: resource('Cinder::Volume', { size: 1, image: 'cirros' }) } })
  const disk = { source_type: 'volume', uuid: stack.ids.data, boot_index: 0 }
  const boot = { name: 'theirs', flavorRef: '6', networks: 'none', block_device_mapping_v2: [disk] }
  const { server } = await (await service('compute')).post(['servers'], { server: boot })
  await simulator.settled()
  expect((await stack.delete()).failure).toMatchObject({
    message: expect.stringContaining('is in use by server'),
    blockedBy: [{ type: 'server', id: server.id }],
  })
})

test('a multiattach volume is not taken off a shelved server, which could not get it back', async () => {
  const { simulator, stack, service } = await hurried()
  const volume_type = { name: 'shared', extra_specs: { multiattach: '<is> True' } }
  await (await service('volume', 'admin')).post(['types'], { volume_type })
  const mount = (server: string) =>
    resource('Cinder::VolumeAttachment', { instance_uuid: ref(server), volume_id: ref('data') })
  const apply = (more: object = {}) => {
    const data = resource('Cinder::Volume', { size: 1, volume_type: 'shared', ...more })
    return stack.apply({ resources: { data, a: bareServer(), b: bareServer(), onA: mount('a'), onB: mount('b') } })
  }
  expectStatus(await apply(), 'CREATE_COMPLETE')
  await (await service('compute')).post(['servers', stack.ids.a, 'action'], { shelve: null })
  await simulator.settled()
  expect(await stack.drift()).toMatchObject([{ path: 'a' }])
  expect((await apply({ read_only: true })).failure?.message).toContain(
    'attaches no multiattach volume to a shelved server',
  )
  expect(simulator.requests.filter(({ method }) => method === 'DELETE')).toEqual([])
})

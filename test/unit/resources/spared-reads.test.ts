import { setTimeout } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { bareServer, expectStatus, ref, resource } from './nova/on-cloud.ts'
import { onSimulator } from './on-simulator.ts'

const mount = resource('Cinder::VolumeAttachment', { instance_uuid: ref('server'), volume_id: ref('data') })
const ends = { server: bareServer(), data: resource('Cinder::Volume', { size: 1 }) }

/** Time passes only when the test says so. */
async function onStoppedClock() {
  let now = Date.now()
  const clock = {
    now: () => now,
    yield: async () => {},
    sleep: (millis: number, signal?: AbortSignal) =>
      setTimeout(millis > 5000 ? Math.min(millis, 2 ** 31 - 1) : 5, undefined, { signal }),
  }
  const opened = await onSimulator({ transitionMillis: 1 }, { clock })
  const reads = (part: string) =>
    opened.simulator.requests.filter(({ method, path }) => method === 'GET' && path.includes(part))
  return { ...opened, reads, pass: (millis: number) => void (now += millis) }
}

test('Nova is not asked for an attachment of a server that it has just built, or has deleted', async () => {
  const { simulator, stack, reads } = await onStoppedClock()
  expectStatus(await stack.apply({ resources: { ...ends, mount } }), 'CREATE_COMPLETE')
  expectStatus(await stack.delete(), 'DELETE_COMPLETE')
  expect(reads('os-volume_attachments')).toEqual([])
  expect(simulator.census()).toEqual([])
})

test('an attachment that someone made a while after the build is not taken', async () => {
  const { simulator, stack, service, pass } = await onStoppedClock()
  const nova = await service('compute')
  simulator.intercept(async ({ method, path }) => {
    if (method !== 'POST' || path !== 'networks') return
    const idIn = (collection: string) => simulator.census().find((each) => each.collection === collection)?.id
    await nova.post(['servers', idIn('servers'), 'os-volume_attachments'], {
      volumeAttachment: { volumeId: idIn('volumes') },
    })
    pass(3000)
  })
  const between = { ...resource('Neutron::Net'), depends_on: ['server', 'data'] }
  const { failure } = await stack.apply({ resources: { ...ends, between, mount: { ...mount, depends_on: 'between' } } })
  expect(failure).toMatchObject({ path: 'mount', message: expect.stringContaining('is already attached to server') })
})

test('an attachment that someone made between two operations is not taken', async () => {
  const { stack, service } = await onStoppedClock()
  await stack.apply({ resources: ends })
  const volumeAttachment = { volumeId: stack.ids.data }
  await (await service('compute')).post(['servers', stack.ids.server, 'os-volume_attachments'], { volumeAttachment })
  const { failure } = await stack.apply({ resources: { ...ends, mount } })
  expect(failure?.message).toContain('is already attached to server')
})

test('a volume that the server was built with is not attached again', async () => {
  const { stack } = await onStoppedClock()
  const server = bareServer({ block_device_mapping_v2: [{ volume_id: ref('data'), boot_index: -1 }] })
  const { failure } = await stack.apply({ resources: { ...ends, server, mount } })
  expect(failure?.message).toContain('is already attached to server')
})

test('a router interface looks for floating IPs to reconnect only if the stack has some', async () => {
  const { stack, reads } = await onStoppedClock()
  const resources = {
    net: resource('Neutron::Net'),
    subnet: resource('Neutron::Subnet', { network: ref('net'), cidr: '10.9.0.0/24' }),
    router: resource('Neutron::Router'),
    link: resource('Neutron::RouterInterface', { router: ref('router'), subnet: ref('subnet') }),
  }
  expectStatus(await stack.apply({ resources }), 'CREATE_COMPLETE')
  expect(reads('floatingips')).toEqual([])
})

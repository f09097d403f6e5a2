import { expect, test, type TestContext } from 'vitest'
import {
  bareServer,
  eventually,
  expectStatus,
  NOTHING,
  onCloud,
  ref,
  resource,
} from '../../unit/resources/nova/on-cloud.ts'

const volume = (properties: object = {}) => resource('Cinder::Volume', { size: 1, ...properties })
const mount = resource('Cinder::VolumeAttachment', { instance_uuid: ref('server'), volume_id: ref('data') })
const mapped = (more: object = {}) =>
  bareServer({
    block_device_mapping_v2: [{ volume_id: ref('data'), boot_index: -1, delete_on_termination: true }],
    ...more,
  })

/** A stack whose `server` has been shelved with the volume `data`. */
async function shelved(context: TestContext, resources: object) {
  const cloud = await onCloud(context)
  const { stack, nova, cinder } = cloud
  expectStatus(await stack.apply({ resources }), 'CREATE_COMPLETE')
  const { server, data } = stack.ids
  const act = async (action: string, status: string) => {
    await nova.post(['servers', server, 'action'], { [action]: null })
    await eventually(async () =>
      expect(await nova.read('servers', server)).toMatchObject({ status, 'OS-EXT-STS:task_state': null }),
    )
  }
  await act('shelve', 'SHELVED_OFFLOADED')
  expect(await cinder.read('volumes', data)).toMatchObject({ status: 'reserved', attachments: [] })
  const disks = async (id = server) => (await nova.read('servers', id))['os-extended-volumes:volumes_attached']
  return { ...cloud, server, data, act, disks }
}

test.concurrent('a volume is renamed on a shelved server, and then leaves it', async (context) => {
  const server = bareServer()
  const { stack, cinder, name, data, disks } = await shelved(context, { server, data: volume(), mount })
  expect(await stack.drift()).toMatchObject([{ path: 'server', kind: 'Unhealthy' }])
  const renamed = volume({ name, metadata: { a: 'b' } })
  expectStatus(await stack.apply({ resources: { server, data: renamed, mount } }), 'UPDATE_COMPLETE')
  expect(await cinder.read('volumes', data)).toMatchObject({ name, status: 'reserved', metadata: { a: 'b' } })
  expectStatus(await stack.apply({ resources: { server, data: renamed } }), 'UPDATE_COMPLETE')
  expect(await cinder.read('volumes', data)).toMatchObject({ status: 'available' })
  expect(await disks()).toEqual([])
})

test.concurrent('a volume with delete_on_termination survives growing on a shelved server', async (context) => {
  const { stack, cinder, server, data, act, disks, census } = await shelved(context, {
    server: mapped(),
    data: volume(),
  })
  // The first change finds the volume reserved, and the second finds it attached without a host.
  for (const size of [2, 3]) {
    expectStatus(await stack.apply({ resources: { server: mapped(), data: volume({ size }) } }), 'UPDATE_COMPLETE')
    expect(await cinder.read('volumes', data)).toMatchObject({ size })
    expect(await disks()).toEqual([{ id: data, delete_on_termination: true }])
  }
  await act('unshelve', 'ACTIVE')
  expect(await cinder.read('volumes', data)).toMatchObject({ status: 'in-use', attachments: [{ server_id: server }] })
  await stack.delete()
  expect(await census()).toEqual(NOTHING)
})

test.concurrent('a volume with delete_on_termination passes from a shelved server to its replacement', async (context) => {
  const { stack, cinder, server, data, disks } = await shelved(context, { server: mapped(), data: volume() })
  const resources = { server: mapped({ user_data: 'new' }), data: volume() }
  expectStatus(await stack.apply({ resources }), 'UPDATE_COMPLETE')
  expect(stack.ids.server).not.toBe(server)
  expect(await disks(stack.ids.server)).toEqual([{ id: data, delete_on_termination: true }])
  expect(await cinder.read('volumes', data)).toMatchObject({ status: 'in-use' })
})

test.concurrent("a shelved server's boot volume cannot grow, and stays as it was", async (context) => {
  const server = mapped({
    image: null,
    block_device_mapping_v2: [{ volume_id: ref('data'), delete_on_termination: true }],
  })
  const root = (size: number) => volume({ size, image: 'cirros' })
  const { stack, data, disks } = await shelved(context, { server, data: root(1) })
  const { failure } = await stack.apply({ resources: { server, data: root(2) } })
  expect(failure).toMatchObject({
    message: expect.stringMatching(/is a boot volume.*SHELVED_OFFLOADED/),
    blockedBy: [{ type: 'server', id: stack.ids.server }],
  })
  expect(await disks()).toEqual([{ id: data, delete_on_termination: true }])
})

test.concurrent('a shelved server is named when it stops the backup or the delete of a volume', async (context) => {
  const kept = {
    server: { ...bareServer(), deletion_policy: 'Retain' },
    mount: { ...mount, deletion_policy: 'Retain' },
  }
  const { stack, nova, server, census } = await shelved(context, { ...kept, data: volume() })
  const blockedBy = [{ type: 'server', id: server }]
  try {
    expectStatus(
      await stack.apply({ resources: { data: { ...volume(), deletion_policy: 'Snapshot' } } }),
      'UPDATE_COMPLETE',
    )
    const backup = await stack.apply({ resources: {} })
    expect(backup.failure).toMatchObject({ message: expect.stringContaining('cannot be backed up'), blockedBy })
    expectStatus(await stack.apply({ resources: { data: volume() } }), 'UPDATE_COMPLETE')
    expect((await stack.delete()).failure).toMatchObject({ category: 'InUse', blockedBy })
  } finally {
    await nova.delete(['servers', server])
    await eventually(async () => expect(await nova.read('servers', server)).toBeUndefined())
  }
  // The delete may have been retried by itself already, and then gives no answer.
  stack.set({ requests: new Map([['retry', 'now']]) })
  await stack.until(({ released }) => released)
  expect(await census()).toEqual(NOTHING)
})

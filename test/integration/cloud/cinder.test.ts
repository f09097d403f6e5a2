import { expect, test } from 'vitest'
import {
  attr,
  type Answer,
  bareServer,
  eventually,
  expectStatus,
  NOTHING,
  onCloud,
  ref,
  resource,
} from '../../unit/resources/nova/on-cloud.ts'

const volume = (properties: object = {}) => resource('Cinder::Volume', { size: 1, ...properties })
const attachment = (server: string, properties: object = {}) =>
  resource('Cinder::VolumeAttachment', { instance_uuid: ref(server), volume_id: ref('data'), ...properties })

test.concurrent("a volume has Heat's attributes, changes in place, and never shrinks", async (context) => {
  const { name, stack, lost, cinder, census } = await onCloud(context)
  const apply = (properties: object) =>
    stack.apply({ resources: { data: volume({ imageRef: 'cirros', ...properties }) }, outputs: { all: attr('data') } })
  lost.add('volumes')
  expectStatus(await apply({ metadata: { a: 'b' } }), 'CREATE_COMPLETE')
  expect(await census()).toMatchObject({ volumes: 1 })
  expect(stack.outputs.all).toEqual({
    attachments: '[]',
    attachments_list: [],
    availability_zone: 'nova',
    bootable: 'true',
    created_at: expect.any(String),
    display_description: null,
    display_name: expect.stringMatching(`^${name}-data-`),
    encrypted: 'False',
    metadata: '{"a": "b"}',
    metadata_values: { a: 'b' },
    multiattach: 'False',
    size: '1',
    snapshot_id: 'None',
    source_volid: 'None',
    status: 'available',
    volume_type: '__DEFAULT__',
  })
  const id = stack.ids.data

  lost.add('os-extend')
  const second = { size: 2, name, description: 'Orders', metadata: { c: 1 }, read_only: true }
  expectStatus(await apply(second), 'UPDATE_COMPLETE')
  expect(stack.outputs.all).toMatchObject({ size: '2', display_name: name, display_description: 'Orders' })
  expect(stack.outputs.all.metadata_values).toEqual({ c: '1', readonly: 'True' })
  expect(await stack.drift()).toEqual([])

  await cinder.put(['volumes', id], { volume: { description: 'Mine', metadata: {} } })
  await cinder.post(['volumes', id, 'action'], { 'os-update_readonly_flag': { readonly: false } })
  const properties = ['description', 'metadata', 'read_only']
  expect(await stack.drift()).toEqual([
    { path: 'data', kind: 'Changed', properties: expect.arrayContaining(properties) },
  ])

  expect((await apply({ ...second, size: 1 })).failure?.message).toContain('Shrinking volume is not supported')
  expect(stack.ids.data).toBe(id)
  await stack.delete()
  expect(await census()).toEqual(NOTHING)
})

test.concurrent("a volume that no backend can hold fails with Cinder's message", async (context) => {
  const { stack, census } = await onCloud(context)
  const { failure } = await stack.apply({ resources: { data: volume({ size: 2_000_000_000 }) } })
  expect(failure).toMatchObject({
    category: 'Capacity',
    message: expect.stringContaining('Could not find any available weighted backend'),
    requestId: expect.stringMatching(/^req-/),
  })
  await stack.delete()
  expect(await census()).toEqual(NOTHING)
})

test.concurrent("volumes come from snapshots, volumes and backups, and someone else's snapshot blocks a delete", async (context) => {
  const { name, stack, lost, cinder, census } = await onCloud(context)
  const { volume: made } = await cinder.post(['volumes'], { volume: { name, size: 2, metadata: { origin: 'yes' } } })
  const settled = (collection: string, id: string) =>
    eventually(async () => expect((await cinder.read(collection, id)).status).toBe('available'))
  await settled('volumes', made.id)
  const { snapshot } = await cinder.post(['snapshots'], { snapshot: { volume_id: made.id } })
  await settled('snapshots', snapshot.id)
  const { backup } = await cinder.post(['backups'], { backup: { volume_id: made.id } })
  context.onTestFinished(() => cinder.delete(['backups', backup.id]))
  await settled('backups', backup.id)

  const resources = {
    data: volume({ size: 2, metadata: { origin: 'yes' } }),
    thawed: volume({ size: undefined, snapshot_id: snapshot.id }),
    copy: volume({ size: undefined, source_volid: ref('data') }),
    restored: volume({ size: 3, backup_id: backup.id, metadata: { own: 'yes' } }),
  }
  await stack.apply({ resources }, { policy: { adopt: new Map([['data', made.id]]) } })
  expect(stack.view.readiness.reason, stack.view.readiness.message).toBe('Succeeded')
  expect(await cinder.read('volumes', stack.ids.thawed)).toMatchObject({ size: 2, snapshot_id: snapshot.id })
  expect(await cinder.read('volumes', stack.ids.copy)).toMatchObject({ size: 2, source_volid: made.id })
  expect(await cinder.read('volumes', stack.ids.restored)).toMatchObject({ size: 3, metadata: { own: 'yes' } })

  lost.add('restore')
  const copy = volume({ ...resources.copy.properties, backup_id: backup.id })
  expectStatus(await stack.apply({ resources: { ...resources, copy } }), 'UPDATE_COMPLETE')
  expect((await cinder.read('volumes', stack.ids.copy)).metadata).toEqual({ src_backup_id: backup.id })
  expect(await stack.drift()).toEqual([])

  const { failure } = await stack.delete()
  expect(failure).toMatchObject({ path: 'data', category: 'InUse', blockedBy: [{ type: 'snapshot', id: snapshot.id }] })
  expect(await cinder.delete(['snapshots', snapshot.id])).toBe(true)
  await stack.until(({ released }) => released)
  expect(await census()).toEqual(NOTHING)
})

test.concurrent('an attached volume grows, and is restored from a snapshot onto the same device', async (context) => {
  const { stack, lost, cinder, actionsOf, census } = await onCloud(context)
  const apply = (size: number) =>
    stack.apply({ resources: { server: bareServer(), data: volume({ size }), link: attachment('server') } })
  const backups = async () =>
    (await cinder.list(['backups', 'detail'], 'backups')).filter((item: Answer) => item.volume_id === data)
  lost.add('os-volume_attachments')
  expectStatus(await apply(1), 'CREATE_COMPLETE')
  const { data, server, link } = stack.ids
  expect(link).toBe(data)
  const [{ device }] = (await cinder.read('volumes', data)).attachments
  expectStatus(await apply(2), 'UPDATE_COMPLETE')
  expect(await actionsOf(server)).not.toContain('detach_volume')

  lost.add('backups')
  expectStatus(await stack.request('snapshot', 'one'), 'SNAPSHOT_COMPLETE')
  expect(await backups()).toHaveLength(1)
  lost.add('os-volume_attachments')
  expectStatus(await stack.request('restore', 'one'), 'RESTORE_COMPLETE')
  expect(await actionsOf(server)).toContain('detach_volume')
  expect(await cinder.read('volumes', data)).toMatchObject({ size: 2, attachments: [{ server_id: server, device }] })
  expect(await stack.drift()).toEqual([])

  stack.set({ policy: { powerState: 'Suspended' } })
  expectStatus(await stack.settled(), 'SUSPEND_COMPLETE')
  expect((await stack.delete()).released).toBe(true)
  expect(await backups()).toEqual([])
  expect(await census()).toEqual(NOTHING)
})

test.concurrent("an attachment moves and is renamed, and someone else's blocks a delete", async (context) => {
  const { stack, lost, nova, cinder, census } = await onCloud(context)
  const apply = (more: object) => stack.apply({ resources: { a: bareServer(), b: bareServer(), ...more } })
  expectStatus(await apply({ data: volume(), link: attachment('a') }), 'CREATE_COMPLETE')
  const { a, b, data } = stack.ids
  const holders = async () => (await cinder.read('volumes', data)).attachments.map((item: Answer) => item.server_id)
  expectStatus(await apply({ data: volume(), link: attachment('b') }), 'UPDATE_COMPLETE')
  lost.add('os-volume_attachments')
  expectStatus(await apply({ data: volume(), renamed: attachment('b') }), 'UPDATE_COMPLETE')
  expect(await holders()).toEqual([b])

  await nova.delete(['servers', b, 'os-volume_attachments', data])
  await eventually(async () => expect((await cinder.read('volumes', data)).status).toBe('available'))
  await nova.post(['servers', a, 'os-volume_attachments'], { volumeAttachment: { volumeId: data } })
  await eventually(async () => expect(await stack.drift()).toEqual([{ path: 'renamed', kind: 'Missing' }]))
  expect((await apply({})).failure).toMatchObject({
    path: 'data',
    category: 'InUse',
    blockedBy: [{ type: 'server', id: a }],
  })
  expect(await holders()).toEqual([a])
  await stack.delete()
  await stack.until(({ released }) => released)
  expect(await census()).toEqual(NOTHING)
})

test.concurrent('a volume changes its type, and two servers share a multiattach one', async (context) => {
  const { name, cinder: admin } = await onCloud(context, 'admin')
  const { volume_type: type } = await admin.post(['types'], {
    volume_type: { name, extra_specs: { multiattach: '<is> True' } },
  })
  context.onTestFinished(() => admin.delete(['types', type.id]))
  const { stack, cinder } = await onCloud(context)
  expectStatus(await stack.apply({ resources: { data: volume() } }), 'CREATE_COMPLETE')
  const { data } = stack.ids
  const resources = { data: volume({ volume_type: type.id }), a: bareServer(), b: bareServer() }
  expectStatus(
    await stack.apply({ resources: { ...resources, one: attachment('a'), two: attachment('b') } }),
    'UPDATE_COMPLETE',
  )
  expect(await cinder.read('volumes', data)).toMatchObject({ volume_type: name, attachments: [{}, {}] })
  expect(await stack.drift()).toEqual([])
  expect((await stack.delete()).released).toBe(true)
})

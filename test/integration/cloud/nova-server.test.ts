import { expect, test } from 'vitest'
import {
  attr,
  bareServer,
  eventually,
  expectStatus,
  NOTHING,
  onCloud,
  ref,
  resource,
} from '../../unit/resources/nova/on-cloud.ts'

test.concurrent("a server's attributes have Heat's shapes, and its drift is seen and corrected", async (context) => {
  const { name, stack, lost, nova, neutron, portsOf, census } = await onCloud(context)
  lost.add('servers').add('ports')
  const names = ['name', 'networks', 'addresses', 'first_address', 'instance_name', 'accessIPv4', 'tags', 'show']
  const template = {
    resources: {
      address: resource('Neutron::FloatingIP', { floating_network: 'public' }),
      group: resource('Nova::ServerGroup', { policies: ['soft-affinity'] }),
      key: resource('Nova::KeyPair', { name }),
      server: bareServer({
        key_name: ref('key'),
        scheduler_hints: { group: ref('group') },
        metadata: { role: 'web', ports: [80, 443] },
        tags: ['a'],
        security_groups: ['default'],
        networks: [{ subnet: 'private-subnet', floating_ip: ref('address') }],
      }),
    },
    outputs: {
      ...Object.fromEntries(names.map((key) => [key, attr('server', key)])),
      floating: attr('address', 'floating_ip_address'),
      console: attr('server', 'console_urls', 'novnc'),
    },
  }
  expectStatus(await stack.apply(template), 'CREATE_COMPLETE')
  expect(await census()).toEqual({ servers: 1, groups: 1, keys: 1, ports: 1, volumes: 0 })
  const id = stack.ids.server
  const [port] = await portsOf(id)
  const [fixed, floating] = [port.fixed_ips[0].ip_address, stack.outputs.floating]
  const common = { version: [4], 'OS-EXT-IPS-MAC:mac_addr': port.mac_address }
  expect(stack.outputs).toMatchObject({
    name: expect.stringMatching(`^${name}-server-`),
    first_address: fixed,
    instance_name: null,
    accessIPv4: '',
    tags: ['a'],
    console: expect.stringContaining('novnc'),
    show: { key_name: name, os_collect_config: {} },
  })
  expect(stack.outputs.show.metadata).toEqual({ role: 'web', ports: '[80, 443]' })
  expect(stack.outputs.networks).toEqual({ private: [fixed, floating], [port.network_id]: [fixed, floating] })
  expect(stack.outputs.addresses.private).toMatchObject([
    { ...common, addr: floating, 'OS-EXT-IPS:type': 'floating', port: null },
    { ...common, addr: fixed, port: port.id, subnets: [{ name: 'private-subnet' }], network: { name: 'private' } },
  ])
  expect((await nova.read('os-server-groups', stack.ids.group)).members).toEqual([id])
  expect(await stack.drift()).toEqual([])

  await nova.put(['servers', id], { server: { name: `${name}-renamed` } })
  await nova.post(['servers', id, 'metadata'], { metadata: { role: 'db', stray: 'yes' } })
  await nova.put(['servers', id, 'tags'], { tags: [] })
  await neutron.delete(['ports', port.id])
  const properties = expect.arrayContaining(['metadata', 'name', 'networks', 'tags'])
  expect(await stack.drift()).toEqual([{ path: 'server', kind: 'Changed', properties }])
  expect(stack.driftValues).toMatchObject({
    'server.name': [expect.stringContaining('-server-'), `${name}-renamed`],
    'server.tags': ['["a"]', '[]'],
    'server.metadata': [expect.stringContaining('"role": "web"'), expect.stringMatching(/^(?!.*stray).*"role": "db"/)],
  })
  expect(JSON.stringify(stack.driftValues)).not.toContain('marker')
  stack.set({ policy: { drift: { mode: 'Correct', intervalMillis: 1000 } } })
  await stack.until(({ drift }) => drift?.length === 0)
  expect(await nova.read('servers', id)).toMatchObject({
    name: expect.stringContaining('-server-'),
    tags: ['a'],
    metadata: { role: 'web', stray: 'yes' },
  })
  expect((await neutron.read('floatingips', stack.ids.address)).port_id).toBe((await portsOf(id))[0].id)

  expect((await stack.delete()).released).toBe(true)
  expect(await census()).toEqual(NOTHING)
})

test.concurrent('lost answers repeat no resize and no rebuild, and the server stays the same one', async (context) => {
  const { stack, lost, nova, actionsOf } = await onCloud(context)
  const apply = (properties: object) =>
    stack.apply({ resources: { server: bareServer({ user_data_update_policy: 'REBUILD', ...properties }) } })
  expectStatus(await apply({ metadata: { stale: 'yes' } }), 'CREATE_COMPLETE')
  const id = stack.ids.server
  const first = await nova.read('servers', id)

  const { failure } = await apply({ flavor: 'impossible' })
  expect(failure, failure?.message).toMatchObject({ path: 'server', category: 'Capacity' })
  expect((await nova.read('servers', id)).status).toBe('ACTIVE')

  lost.add('resize').add('confirmResize').add('rebuild')
  const second = { flavor: 'm1.small', image: 'Ubuntu 24.04', metadata: { fresh: 1 }, tags: ['b'] }
  expectStatus(await apply(second), 'UPDATE_COMPLETE')
  lost.add('rebuild')
  expectStatus(await apply({ ...second, user_data: 'new' }), 'UPDATE_COMPLETE')
  expectStatus(await apply({ ...second, user_data: 'new', admin_pass: 'correct horse' }), 'UPDATE_COMPLETE')

  const now = await nova.read('servers', id)
  expect(now).toMatchObject({ status: 'ACTIVE', flavor: { original_name: 'm1.small' }, tags: ['b'] })
  expect(now.image.id).not.toBe(first.image.id)
  expect(Object.keys(now.metadata).toSorted()).toEqual(['fresh', 'heatstack:marker'])
  expect((await actionsOf(id)).toSorted()).toEqual([
    'changePassword',
    'confirmResize',
    'create',
    'rebuild',
    'rebuild',
    'resize',
    'resize',
  ])
  expect(await stack.drift()).toEqual([])
})

test.concurrent('a server that no host can take fails with its fault, and is found after a lost answer', async (context) => {
  const { name, stack, lost, census } = await onCloud(context)
  lost.add('servers')
  const server = bareServer({ name: `${name} (1)`, flavor: 'impossible', networks: [{ subnet: 'private-subnet' }] })
  const { failure } = await stack.apply({ resources: { server } })
  expect(failure).toMatchObject({
    category: 'Capacity',
    message: expect.stringContaining('No valid host'),
    requestId: expect.stringMatching(/^req-/),
  })
  expect(await census()).toMatchObject({ servers: 1, ports: 1 })
  await stack.delete()
  expect(await census()).toEqual(NOTHING)
})

test.concurrent('a server needs no networks, and takes files and a new volume', async (context) => {
  const { stack, nova } = await onCloud(context, 'admin')
  const server = bareServer({
    networks: null,
    personality: { '/etc/motd': 'hello' },
    config_drive: true,
    diskConfig: 'AUTO',
  })
  const disks = bareServer({
    block_device_mapping_v2: [
      { image: 'cirros', volume_size: 1, boot_index: -1, delete_on_termination: true, volume_type: '__DEFAULT__' },
    ],
  })
  expectStatus(await stack.apply({ resources: { server, disks } }), 'CREATE_COMPLETE')
  expect(await nova.read('servers', stack.ids.server)).toMatchObject({ status: 'ACTIVE', 'OS-DCF:diskConfig': 'AUTO' })
  expect((await nova.read('servers', stack.ids.disks))['os-extended-volumes:volumes_attached']).toHaveLength(1)
})

test.concurrent('a snapshot is restored in place, and neither that nor suspension is drift', async (context) => {
  const { stack, lost, nova, glance } = await onCloud(context)
  expectStatus(await stack.apply({ resources: { server: bareServer() } }), 'CREATE_COMPLETE')
  const id = stack.ids.server
  lost.add('createImage')
  expectStatus(await stack.request('snapshot', 'one'), 'SNAPSHOT_COMPLETE')
  expectStatus(await stack.request('restore', 'one'), 'RESTORE_COMPLETE')
  const image = await glance.get(['images', (await nova.read('servers', id)).image.id])
  expect(await glance.list(['images'], 'images', { query: { name: image.name } })).toHaveLength(1)
  expect(image.name).toMatch(/^heatstack-/)

  stack.set({ policy: { powerState: 'Suspended' } })
  expectStatus(await stack.settled(), 'SUSPEND_COMPLETE')
  expect((await nova.read('servers', id)).status).toBe('SUSPENDED')
  expect(await stack.drift()).toEqual([])
  stack.set({ policy: { powerState: 'Running' } })
  expectStatus(await stack.settled(), 'RESUME_COMPLETE')
  expect((await nova.read('servers', id)).status).toBe('ACTIVE')

  await nova.delete(['servers', id])
  await eventually(async () => expect(await stack.drift()).toEqual([{ path: 'server', kind: 'Missing' }]))
  await stack.delete()
  expect(await glance.find(['images', image.id])).toBeUndefined()
})

test.concurrent('a server that does not run is drift, and is neither replaced nor started', async (context) => {
  const { stack, nova } = await onCloud(context)
  const instance = {
    type: 'AWS::EC2::Instance',
    properties: { ImageId: 'cirros', InstanceType: 'm1.tiny', SubnetId: 'private-subnet' },
  }
  expectStatus(await stack.apply({ resources: { instance, server: bareServer() } }), 'CREATE_COMPLETE')
  const { ids } = stack
  await nova.post(['servers', ids.instance, 'action'], { pause: null })
  await nova.post(['servers', ids.server, 'action'], { 'os-stop': null })
  const rows = [
    { path: 'instance', kind: 'Unhealthy', reason: "The server's status is PAUSED" },
    { path: 'server', kind: 'Unhealthy', reason: "The server's status is SHUTOFF" },
  ]
  await eventually(async () => expect(await stack.drift()).toEqual(rows))
  expectStatus(await stack.apply({ resources: { instance, server: bareServer({ tags: ['a'] }) } }), 'UPDATE_COMPLETE')
  expect(stack.ids).toEqual(ids)
  expect(await stack.drift()).toEqual(rows)
})

test.concurrent('removing a server waits for approval if Nova would delete an existing volume with it', async (context) => {
  const { stack, cinder } = await onCloud(context)
  const data = resource('Cinder::Volume', { size: 1 })
  const mapping = { volume_id: ref('data'), boot_index: -1, delete_on_termination: true }
  const resources = { data, server: bareServer({ block_device_mapping_v2: [mapping] }) }
  expectStatus(await stack.apply({ resources }, { policy: { requireApproval: 'DataLoss' } }), 'CREATE_COMPLETE')
  const { readiness, plan } = await stack.apply({ resources: { data } })
  expect(readiness.reason).toBe('AwaitingApproval')
  expect(plan?.changes).toMatchObject([
    { path: 'server', losesData: true, reason: expect.stringContaining(stack.ids.data!) },
  ])
  expect(await cinder.read('volumes', stack.ids.data)).toMatchObject({ status: 'in-use' })
  stack.set({ policy: { requireApproval: 'Never' }, deleting: true })
  await stack.until(({ released }) => released)
})

test.concurrent('a retained volume outlives a server that has it with delete_on_termination', async (context) => {
  const { stack, cinder } = await onCloud(context)
  const data = { ...resource('Cinder::Volume', { size: 1 }), deletion_policy: 'Retain' }
  const mapping = { volume_id: ref('data'), boot_index: -1, delete_on_termination: true }
  const resources = { data, server: bareServer({ block_device_mapping_v2: [mapping] }) }
  expectStatus(await stack.apply({ resources }), 'CREATE_COMPLETE')
  const { data: id } = stack.ids
  expect((await stack.delete()).released).toBe(true)
  expect(await cinder.read('volumes', id)).toMatchObject({ status: 'available' })
  await cinder.delete(['volumes', id])
})

test.concurrent('a new image never overwrites the volume that a server boots from', async (context) => {
  const { stack, cinder } = await onCloud(context)
  const root = resource('Cinder::Volume', { size: 1, image: 'cirros' })
  const block_device_mapping = [{ device_name: 'vda', volume_id: ref('root') }]
  const apply = (image: string) =>
    stack.apply({ resources: { root, server: bareServer({ image, block_device_mapping }) } })
  const contents = async () => (await cinder.read('volumes', stack.ids.root)).volume_image_metadata.image_id
  expectStatus(await apply('cirros'), 'CREATE_COMPLETE')
  const before = await contents()
  expect((await apply('Ubuntu 24.04')).failure?.message).toContain('volume-backed server')
  expect(await contents()).toBe(before)
})

test.concurrent('a server boots from a volume on the SATA bus', async (context) => {
  const { stack, nova, cinder } = await onCloud(context)
  const server = resource('Nova::Server', {
    flavor: 'm1.tiny',
    networks: [{ network: 'private' }],
    block_device_mapping_v2: [{ image: 'cirros', volume_size: 1, disk_bus: 'sata', delete_on_termination: true }],
  })
  expectStatus(await stack.apply({ resources: { server } }), 'CREATE_COMPLETE')
  const [root] = (await nova.read('servers', stack.ids.server))['os-extended-volumes:volumes_attached']
  expectStatus(await stack.delete(), 'DELETE_COMPLETE')
  await eventually(async () => expect(await cinder.read('volumes', root.id)).toBeUndefined())
})

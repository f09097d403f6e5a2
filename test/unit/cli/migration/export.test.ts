import { expect, onTestFinished, test } from 'vitest'
import type { TemplateBuilder } from '../../../../src/cli/migration/export/template-builder.ts'
import { buildTemplate, readProject } from '../../../../src/cli/migration/export/export-project.ts'
import type { Kind } from '../../../../src/cli/migration/export/inventory.ts'
import { retentionNote, stackDigest } from '../../../../src/engine/model/marker.ts'
import type { JsonObject } from '../../../../src/hot/value/plain.ts'
import { objectIn } from '../../../../src/openstack/http/fields.ts'
import type { Service } from '../../../../src/resources/cloud/cloud.ts'
import { idOf } from '../../../../src/resources/common/response.ts'
import { startSimulator } from '../../../../testbed/simulator/index.ts'
import { api, NEVER, testClouds } from '../../../../testbed/cloud/cloud.ts'
import { Harness } from '../../../../testbed/engine/engine.ts'
import { onSimulator } from '../../resources/on-simulator.ts'

function drafted(objects: Partial<Record<Kind, JsonObject[]>>): TemplateBuilder {
  const inventory = {
    objects: new Map(Object.entries(objects) as [Kind, JsonObject[]][]),
    owned: new Set<string>(),
    omitted: 0,
  }
  return buildTemplate({ ...inventory, networkNames: new Map([['ext', 'public']]) })
}

const resourcesOf = (builder: TemplateBuilder) =>
  builder.template('').resources as Record<string, { properties: JsonObject }>

test('objects with the same name or none get names of their own', () => {
  const networks = ['Web Net', 'web-net', '', '42', 'constructor'].map((name, index) => ({ id: `n${index}`, name }))
  expect([...drafted({ networks }).adopt.keys()]).toEqual([
    'web_net',
    'network_web_net',
    'network',
    'network_42',
    'constructor',
  ])
})

test('groups that admit each other do not depend on each other in a circle', () => {
  const group = (id: string, remote: string, protocol: string | null) => ({
    id,
    name: id,
    security_group_rules: [
      { id: `${id}-rule`, security_group_id: id, remote_group_id: remote, direction: 'ingress', protocol },
    ],
  })
  const {
    a,
    b,
    a_ingress_tcp: apart,
  } = resourcesOf(drafted({ security_groups: [group('a', 'b', 'tcp'), group('b', 'a', null)] }))
  expect(a!.properties.rules).toBeUndefined()
  expect(b!.properties.rules).toMatchObject([{ remote_group_id: { get_resource: 'a' } }])
  expect(apart!.properties.remote_group).toEqual({ get_resource: 'b' })

  const open = drafted({ security_groups: [group('a', 'b', null), group('b', 'a', null)] })
  expect(resourcesOf(open).b!.properties.rules).toMatchObject([{ remote_group_id: { get_param: 'security_group' } }])
  expect(open.warnings).toContainEqual(expect.stringContaining('admit every protocol from each other'))
})

test("a port on someone else's network does not keep its address", () => {
  const port = { id: 'p', name: 'p', network_id: 'ext', fixed_ips: [{ subnet_id: 's', ip_address: '10.0.0.5' }] }
  expect(resourcesOf(drafted({ ports: [port] })).p!.properties).toMatchObject({
    network: { get_param: 'public_network' },
    fixed_ips: [{ subnet: { get_param: 'subnet' } }],
  })
  expect(JSON.stringify(drafted({ ports: [port] }).template(''))).not.toContain('10.0.0.5')
})

test(
  'a cloud with neither Heat nor Octavia is exported, adopted with no change but markers, and rebuilt',
  { timeout: 120_000 },
  async () => {
    const simulator = await startSimulator({})
    onTestFinished(() => simulator.stop())
    const access = (name: string) =>
      testClouds.access({ keys: new Map([['clouds.yaml', simulator.cloudsYaml]]), name }, name)
    const connection = await access('other').connect(NEVER)
    const make = async (service: Service, item: string, fields: object) => {
      const made = await api(connection.cloud, service).post([`${item.replaceAll('_', '-')}s`], {
        [item]: { ...fields },
      })
      await simulator.settled()
      return idOf(objectIn(made[item]))
    }
    const find = (kind: string, name: string) => connection.lookup(kind, name, NEVER)
    const [outside, image, flavor] = [
      await find('neutron.network', 'public'),
      await find('glance.image', 'cirros'),
      await find('nova.flavor', 'm1.tiny'),
    ]
    const network = await make('network', 'network', { name: 'app', description: 'by hand' })
    const subnet = await make('network', 'subnet', { network_id: network, cidr: '10.5.0.0/24', ip_version: 4 })
    const router = await make('network', 'router', { external_gateway_info: { network_id: outside } })
    await api(connection.cloud, 'network').put(['routers', router, 'add_router_interface'], { subnet_id: subnet })
    const group = await make('network', 'security_group', { name: 'web' })
    await make('network', 'security_group_rule', {
      security_group_id: group,
      direction: 'ingress',
      remote_group_id: group,
    })
    const port = await make('network', 'port', { name: 'db0', network_id: network, security_groups: [group] })
    const root = await make('volume', 'volume', { name: 'root', size: 1, imageRef: image })
    const data = await make('volume', 'volume', { size: 1, metadata: { role: 'data' } })
    const boot = { uuid: root, source_type: 'volume', destination_type: 'volume', boot_index: 0 }
    await make('compute', 'server', {
      name: 'db',
      flavorRef: flavor,
      networks: [{ port }],
      block_device_mapping_v2: [boot],
    })
    const plain = {
      flavorRef: flavor,
      imageRef: image,
      networks: [{ uuid: network }],
      security_groups: [{ name: 'web' }],
    }
    const web = await make('compute', 'server', { name: 'web', ...plain })
    await api(connection.cloud, 'compute').post(['servers', web, 'os-volume_attachments'], {
      volumeAttachment: { volumeId: data },
    })
    const [webPort] = await api(connection.cloud, 'network').list(['ports'], 'ports', { query: { device_id: web } })
    for (const id of [port, webPort!.id])
      await make('network', 'floatingip', { floating_network_id: outside, port_id: id })

    const mark = simulator.requests.length
    const { input, adopt, warnings } = await readProject('app', connection)
    expect(warnings, input.template.text).toEqual([])
    const [original, copy] = [new Harness({ cloud: access('other') }), new Harness({ cloud: access('demo') })]
    onTestFinished(() => original.stop().then(() => copy.stop()))
    expect((await original.apply(input, { policy: { adopt } })).failure).toBeUndefined()
    expect(await original.drift()).toEqual([])
    const writes = simulator.requests
      .slice(mark)
      .filter(({ method, service }) => method !== 'GET' && service !== 'identity')
    expect(writes.filter((request) => !JSON.stringify(request.body).includes('heatstack:'))).toEqual([])
    await expect(readProject('app', connection)).rejects.toThrow('objects that Heat or a HeatStack owns are left out')

    expect((await copy.apply(input)).failure).toBeUndefined()
    expect(Object.keys(copy.ids).toSorted()).toEqual([...adopt.keys()].toSorted())
    expect((await readProject('again', await access('demo').connect(NEVER))).adopt.has('web')).toBe(false)
    expect((await original.delete()).released).toBe(true)
    await expect(readProject('app', connection)).rejects.toThrow('holds nothing to export')
  },
)

test('an object that was claimed and then retained is exported, without its note', async () => {
  const { simulator, service } = await onSimulator()
  const description = `Orders [heatstack:${retentionNote(stackDigest('', '', 'web'))}]`
  await (await service('network', 'other')).post(['networks'], { network: { name: 'kept', description } })
  const access = testClouds.access({ keys: new Map([['clouds.yaml', simulator.cloudsYaml]]), name: 'other' }, 'test')
  const { input } = await readProject('app', await access.connect(NEVER))
  expect(input.template.text).toContain('description: Orders\n')
})

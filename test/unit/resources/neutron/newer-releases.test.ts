import { expect, test } from 'vitest'
import { objectIn, objectsIn } from '../../../../src/openstack/http/fields.ts'
import { api, NEVER, testClouds } from '../../../../testbed/cloud/cloud.ts'
import { ADMIN } from '../../../../testbed/simulator/accounts.ts'
import { onSimulator } from '../on-simulator.ts'
import { BROKEN, network, ref, resource, routedNetwork } from './stack.ts'

const SSH = { direction: 'ingress', protocol: 'tcp', port_range_min: 22, port_range_max: 22 }
const EGRESS = ['IPv4', 'IPv6'].map((ethertype) => ({ direction: 'egress', ethertype }))
const WEB = { protocol: 'tcp', port_range_min: 80, port_range_max: 80 }
const group = (...rules: object[]) => ({ resources: { group: resource('SecurityGroup', { rules }) } })

async function onNewer(defaultRules: object[] = EGRESS) {
  const { simulator, stack } = await onSimulator({ newer: true, defaultRules })
  const neutron = api((await stack.desired.cloud!.connect(NEVER)).cloud, 'network')
  const rules = async (direction = 'ingress') => {
    const live = await neutron.read('security-groups', stack.ids.group!)
    return objectsIn(live!.security_group_rules).filter((rule) => rule.direction === direction)
  }
  const reach = async (template: object) => expect((await stack.apply(template)).failure).toBeUndefined()
  return { simulator, stack, neutron, rules, reach }
}

test("a cloud's default rule for an address group stays limited to that group", async () => {
  const { stack, neutron, rules, reach } = await onNewer([...EGRESS, { ...SSH, remote_address_group_id: 'bastions' }])
  await reach(group())
  const [rule, ...others] = await rules()
  expect([rule, others]).toMatchObject([{ remote_address_group_id: 'bastions' }, []])
  expect(await stack.drift()).toEqual([])

  await neutron.delete(['security-group-rules', rule!.id as string])
  await reach(group(WEB))
  expect((await rules()).filter((each) => each.port_range_min === 22)).toMatchObject([
    { remote_address_group_id: 'bastions' },
  ])
})

test('a default rule comes back with a field that only its cloud knows', async () => {
  const { rules, reach } = await onNewer([{ direction: 'egress', ethertype: 'IPv4', action: 'deny' }])
  await reach(group({ ...WEB, direction: 'egress' }))
  expect(await rules('egress')).toMatchObject([WEB])
  await reach(group())
  expect(await rules('egress')).toMatchObject([{ protocol: null, action: 'deny' }])
})

test("an adopted group keeps the cloud's default rules, and shows any other as drift", async () => {
  const defaults = [...EGRESS, { ...SSH, remote_address_group_id: 'bastions' }, { ...SSH, remote_group_id: 'PARENT' }]
  const { stack, neutron, rules } = await onNewer(defaults)
  const { security_group: made } = await neutron.post(['security-groups'], { security_group: { name: 'theirs' } })
  const { id } = made as { id: string }
  await stack.apply(group(), { policy: { adopt: new Map([['group', id]]) } })
  const before = await rules()
  expect(await stack.drift()).toEqual([])
  await stack.apply(group(WEB))
  expect(await rules()).toMatchObject([...before, WEB])

  await neutron.post(['security-group-rules'], { security_group_rule: { ...SSH, security_group_id: id } })
  expect(await stack.drift()).toMatchObject([{ properties: ['rules'] }])
})

test('a rule for any protocol is no drift, and outlives an update of the others', async () => {
  const { stack, rules, reach } = await onNewer()
  await reach(group({ protocol: 'any' }))
  const [rule] = await rules()
  expect(await stack.drift()).toEqual([])
  await reach(group({ protocol: 'any' }, WEB))
  expect(await rules()).toMatchObject([rule!, WEB])
})

test('a rule stays if the cloud says that it is the one asked for, however it spells it', async () => {
  const { rules, reach } = await onNewer()
  // Neutron takes protocol 0 for any.
  await reach(group({}))
  const [rule] = await rules()
  await reach(group({ protocol: '0' }))
  expect(await rules()).toEqual([rule])
})

test('a port with a floating IP hands its address to its successor, and gets it back on rollback', async () => {
  const { stack, neutron, reach } = await onNewer()
  const template = (port: string, more = {}) => ({
    resources: {
      ...routedNetwork(),
      [port]: resource('Port', { network: ref('net'), fixed_ips: [{ ip_address: '10.62.0.50' }] }),
      ip: resource('FloatingIP', { floating_network: 'public', port_id: ref(port) }),
      ...more,
    },
  })
  const target = () => neutron.read('floatingips', stack.ids.ip!)
  await reach(template('old'))
  const { old } = stack.ids
  stack.set({ policy: { rollbackOnFailure: true } })
  const { stackStatus } = await stack.apply(template('new', { broken: { ...BROKEN, depends_on: 'new' } }))
  expect(stackStatus).toBe('ROLLBACK_COMPLETE')
  expect(await target()).toMatchObject({ port_id: old, fixed_ip_address: '10.62.0.50' })

  await reach(template('new'))
  expect(await target()).toMatchObject({ port_id: stack.ids.new, fixed_ip_address: '10.62.0.50' })
})

test('a floating IP follows its port to another address, although Neutron refuses to move a port that has one', async () => {
  const { stack, neutron, reach } = await onNewer()
  for (const ip_address of ['10.62.0.50', '10.62.0.51']) {
    const port = resource('Port', { network: ref('net'), fixed_ips: [{ ip_address }] })
    const ip = resource('FloatingIP', { floating_network: 'public', port_id: ref('port') })
    await reach({ resources: { ...routedNetwork(), port, ip } })
    expect(await neutron.read('floatingips', stack.ids.ip!)).toMatchObject({ fixed_ip_address: ip_address })
  }
})

test('a port with a floating IP gets a further address, although its first is given only by subnet', async () => {
  const { stack, neutron, reach } = await onNewer()
  const template = (...subnets: string[]) => ({
    resources: {
      ...routedNetwork(),
      second: resource('Subnet', { network: ref('net'), cidr: '10.63.0.0/24' }),
      port: resource('Port', { network: ref('net'), fixed_ips: subnets.map((name) => ({ subnet: ref(name) })) }),
      ip: resource('FloatingIP', { floating_network: 'public', port_id: ref('port') }),
    },
  })
  await reach(template('subnet'))
  const { fixed_ip_address } = (await neutron.read('floatingips', stack.ids.ip!))!
  await reach(template('subnet', 'second'))
  expect(await neutron.read('ports', stack.ids.port!)).toMatchObject({
    fixed_ips: [{ ip_address: fixed_ip_address }, {}],
  })
  expect(await neutron.read('floatingips', stack.ids.ip!)).toMatchObject({ port_id: stack.ids.port, fixed_ip_address })
})

test("someone else's floating IP that keeps a port from moving is named", async () => {
  const { stack, neutron, reach } = await onNewer()
  const at = (ip_address: string) => ({
    resources: { ...routedNetwork(), port: resource('Port', { network: ref('net'), fixed_ips: [{ ip_address }] }) },
  })
  await reach(at('10.62.0.50'))
  const [outside] = await neutron.list(['networks'], 'networks', { query: { name: 'public' } })
  const floatingip = { floating_network_id: outside!.id, port_id: stack.ids.port }
  const { id } = objectIn((await neutron.post(['floatingips'], { floatingip })).floatingip)
  const { failure } = await stack.apply(at('10.62.0.51'))
  expect(failure).toMatchObject({ category: 'InUse', blockedBy: [{ type: 'floating_ip', id }] })
})

test("OVN's metadata port is never named as a blocker, and goes with its network", async () => {
  const { simulator, stack, neutron, reach } = await onNewer()
  const slaac = { network: ref('net'), cidr: 'fd00:62::/64', ip_version: 6, ipv6_address_mode: 'slaac' }
  await reach({ resources: { ...network(), slaac: resource('Subnet', slaac) } })
  const { net: network_id, subnet: subnet_id } = stack.ids
  const ports = () => neutron.list(['ports'], 'ports', { query: { network_id } })
  expect(await ports()).toMatchObject([{ device_owner: 'network:distributed', fixed_ips: [{}, {}] }])
  const { id } = objectIn((await neutron.post(['ports'], { port: { network_id, fixed_ips: [{ subnet_id }] } })).port)
  expect((await stack.delete()).failure?.blockedBy).toEqual([{ type: 'port', id }])
  await neutron.delete(['ports', id as string])
  await stack.ask('retry')
  await stack.until((view) => view.released)
  expect([await ports(), simulator.census()]).toEqual([[], []])
})

test('a quota is set and put back although the project uses more', async () => {
  const { simulator, stack } = await onSimulator({ newer: true })
  const cloud = testClouds.access({ keys: new Map([['clouds.yaml', simulator.cloudsYaml]]), name: 'admin' }, 'test')
  const neutron = api((await cloud.connect(NEVER)).cloud, 'network')
  const limit = async () => objectIn((await neutron.get(['quotas', ADMIN.projectId])).quota).network
  simulator.setQuota('admin', 'network', 1)
  stack.set({ cloud })
  await stack.apply({ resources: { quota: resource('Quota', { project: 'admin', network: 5 }) } })
  await neutron.post(['networks'], { network: {} })
  await stack.apply({ resources: { quota: resource('Quota', { project: 'admin', network: 0 }) } })
  expect(await limit()).toBe(0)
  expect((await stack.delete()).failure).toBeUndefined()
  expect(await limit()).toBe(1)
})

test('an elastic IP points at the first address of an instance whose port has two', async () => {
  const { stack, neutron, reach } = await onNewer()
  const fixed_ips = ['10.0.3.1', '10.0.3.2'].map((ip_address) => ({ ip_address }))
  const instance = { ImageId: 'cirros', InstanceType: 'm1.tiny', NetworkInterfaces: [ref('port')] }
  await reach({
    resources: {
      port: resource('Port', { network: 'private', fixed_ips }),
      instance: { type: 'AWS::EC2::Instance', properties: instance },
      ip: { type: 'AWS::EC2::EIP', properties: { InstanceId: ref('instance') } },
    },
  })
  expect(await neutron.read('floatingips', stack.ids.ip!)).toMatchObject({ fixed_ip_address: '10.0.3.1' })
})

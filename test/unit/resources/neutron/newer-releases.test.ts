import { expect, test } from 'vitest'
import { objectsIn } from '../../../../src/openstack/http/fields.ts'
import { api, NEVER } from '../../../../testbed/cloud/cloud.ts'
import { onSimulator } from '../on-simulator.ts'
import { BROKEN, ref, resource, routedNetwork } from './stack.ts'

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

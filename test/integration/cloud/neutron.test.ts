import { readFileSync } from 'node:fs'
import { describe, it } from 'vitest'
import { objectsIn } from '../../../src/openstack/http/fields.ts'
import { CloudFailure } from '../../../src/resources/cloud/cloud-failure.ts'
import type { Api } from '../../../src/resources/cloud/cloud.ts'
import { BROKEN, network, createEngine, ref, resource, routedNetwork } from '../../unit/resources/neutron/stack.ts'

const EVERY_TYPE = readFileSync(new URL('../../unit/resources/neutron/every-type.yaml', import.meta.url), 'utf8')
const LONG_TEXT = 'é'.repeat(255)

describe.concurrent('Neutron types', () => {
  it('are created with all their attributes, no marker in sight and no drift, and leave nothing', async (test) => {
    const { expect } = test
    const stack = await createEngine(test)
    await stack.reach(EVERY_TYPE)
    const { attributes, shown } = stack.outputs()
    const [net, subnet, port] = ['net', 'subnet', 'port'].map(stack.id)

    expect(JSON.stringify(stack.outputs())).not.toContain('heatstack:')
    expect(attributes.net).toMatchObject({ mtu: 1400, status: 'ACTIVE', admin_state_up: true, segments: [] })
    expect(attributes.net.name).toMatch(/-net-\w{12}$/)
    expect(attributes.subnet).toMatchObject({ network_id: net, gateway_ip: '10.61.0.254', ip_version: 4 })
    expect(attributes.subnet6).toMatchObject({ cidr: 'fd00:61::/64', gateway_ip: null })
    expect(attributes.router.external_gateway_info.external_fixed_ips).toHaveLength(1)
    expect(attributes.port.network).toMatchObject({ id: net, description: "the user's own", tags: ['a', 'b'] })
    expect(attributes.port.subnets).toContainEqual(expect.objectContaining({ id: subnet, description: '' }))
    expect(attributes.port.security_groups).toHaveLength(2)
    expect(attributes.address).toMatchObject({ port_id: port, fixed_ip_address: '10.61.0.20' })
    expect(shown.spare_address.port_id).toBe(stack.id('bare_port'))
    expect(shown.group.description).toBe("the user's own")
    expect(shown.group.security_group_rules).toHaveLength(5)
    expect(stack.id('uplink')).toBe(`${stack.id('router')}:subnet_id=${subnet}`)

    expect(await stack.drift()).toEqual({})
    await stack.destroy()
    expect(await stack.survivors()).toEqual([])
  })

  it('are made once although the answer to every creating request is lost', async (test) => {
    const requests: string[] = []
    const loseFirstAnswer =
      (send: Api['post']): Api['post'] =>
      async (path, body, options) => {
        const answer = await send(path, body, options)
        const request = JSON.stringify([path, body])
        requests.push(request)
        if (requests.indexOf(request) < requests.length - 1) return answer
        throw new CloudFailure('Transport', 'connection reset', { uncertain: true })
      }
    const stack = await createEngine(test, {
      intercept: (api) => ({ post: loseFirstAnswer(api.post.bind(api)), put: loseFirstAnswer(api.put.bind(api)) }),
    })
    await stack.reach(EVERY_TYPE)
    test.expect(requests).toEqual([...new Set(requests)])
    test.expect(await stack.drift()).toEqual({})
  })

  it('are adopted from their ids alone, and then deleted', async (test) => {
    const first = await createEngine(test)
    await first.reach(EVERY_TYPE)
    const ids = first.ids()
    const second = await createEngine(test, { policy: { adopt: new Map(Object.entries(ids)) } })
    await first.destroy({ deletionPolicy: 'Abandon' })

    // They still have the first stack's markers.
    await second.reach(EVERY_TYPE, 'AwaitingApproval')
    await second.approve()
    test.expect(second.ids()).toEqual(ids)
    test.expect(await second.drift()).toEqual({})
    await second.destroy()
    test.expect(await second.survivors()).toEqual([])
  })

  const bare = {
    ...network(),
    router: resource('Router'),
    group: resource('SecurityGroup'),
    unused: resource('SecurityGroup'),
    port: resource('Port', { network: ref('net') }),
  }
  const dressed = {
    net: resource('Net', { name: 'dressed', tags: ['a'], admin_state_up: false, value_specs: { mtu: 1300 } }),
    subnet: resource('Subnet', {
      ...bare.subnet.properties,
      gateway_ip: '',
      dns_nameservers: ['192.0.2.1'],
      host_routes: [{ destination: '192.0.2.0/24', nexthop: '10.62.0.9' }],
      allocation_pools: [{ start: '10.62.0.2', end: '10.62.0.99' }],
    }),
    router: resource('Router', { external_gateway_info: { network: 'public' }, tags: ['a'] }),
    unused: resource('SecurityGroup', { stateful: false }),
    group: resource('SecurityGroup', {
      description: 'dressed',
      rules: [{ direction: 'egress', protocol: 'tcp', description: 'out' }],
    }),
    port: resource('Port', {
      network: ref('net'),
      security_groups: [ref('group')],
      fixed_ips: [{ ip_address: '10.62.0.1' }],
      allowed_address_pairs: [{ ip_address: '10.62.0.7' }],
      dns_name: 'dressed',
      device_owner: 'dressed',
    }),
  }

  it('change in place, and are cleared when a property is taken out', async (test) => {
    const { expect } = test
    const stack = await createEngine(test)
    await stack.reach(dressed)
    const ids = stack.ids()
    await stack.reach({ ...bare, subnet: resource('Subnet', { ...bare.subnet.properties, gateway_ip: '10.62.0.254' }) })

    expect(stack.ids()).toEqual(ids)
    expect(await stack.live('net')).toMatchObject({
      name: expect.stringContaining('-net-'),
      tags: [],
      admin_state_up: true,
    })
    expect(await stack.live('subnet')).toMatchObject({
      gateway_ip: '10.62.0.254',
      dns_nameservers: [],
      host_routes: [],
    })
    expect(await stack.live('router')).toMatchObject({ external_gateway_info: null, tags: [] })
    expect(await stack.live('port')).toMatchObject({
      security_groups: [expect.not.stringContaining(stack.id('group'))],
      fixed_ips: [{ ip_address: '10.62.0.1' }],
      allowed_address_pairs: [],
      dns_name: '',
      device_owner: '',
    })
    expect((await stack.live('unused')).stateful).toBe(true)
    expect(await stack.live('group')).toMatchObject({
      description: expect.stringMatching(/^\[heatstack:\S+$/),
      security_group_rules: [{ protocol: null }, { protocol: null }],
    })
    expect(await stack.drift()).toEqual({})
  })

  it('get back on rollback what the cloud had chosen for them', async (test) => {
    const stack = await createEngine(test, { policy: { rollbackOnFailure: true } })
    const lasting = async () => {
      const [net, subnet, port] = await Promise.all([stack.live('net'), stack.live('subnet'), stack.live('port')])
      return [
        net.mtu,
        subnet.gateway_ip,
        subnet.allocation_pools,
        port.fixed_ips,
        port.security_groups,
        port.port_security_enabled,
      ]
    }
    await stack.reach(bare)
    const before = await lasting()
    await stack.reach(
      {
        ...bare,
        net: dressed.net,
        subnet: dressed.subnet,
        port: resource('Port', {
          network: ref('net'),
          port_security_enabled: false,
          fixed_ips: [{ ip_address: '10.62.0.77' }],
        }),
        broken: { ...BROKEN, depends_on: 'port' },
      },
      'ROLLBACK_COMPLETE',
    )
    test.expect(await lasting()).toEqual(before)
  })

  it('report and correct what was changed behind their back', async (test) => {
    const stack = await createEngine(test)
    await stack.reach({
      ...routedNetwork(),
      net: resource('Net', { tags: ['a'] }),
      group: resource('SecurityGroup'),
      rule: resource('SecurityGroupRule', { security_group: ref('group') }),
      port: resource('Port', { network: ref('net'), security_groups: [ref('group')] }),
      address: resource('FloatingIP', { floating_network: 'public', port_id: ref('port') }),
    })
    const { api, id } = stack
    await Promise.all([
      api.put(['networks', id('net'), 'tags'], { tags: [] }),
      api.put(['subnets', id('subnet')], { subnet: { dns_nameservers: ['192.0.2.1'] } }),
      api.put(['routers', id('router')], { router: { name: 'other' } }),
      api.put(['ports', id('port')], { port: { security_groups: [] } }),
      api.put(['floatingips', id('address')], { floatingip: { port_id: null } }),
      api.delete(['security-group-rules', id('rule')]),
      api.post(['security-group-rules'], {
        security_group_rule: { security_group_id: id('group'), direction: 'ingress' },
      }),
    ])
    await api.put(['routers', id('router'), 'remove_router_interface'], { subnet_id: id('subnet') })

    test.expect(await stack.drift()).toEqual({
      net: ['tags'],
      subnet: ['dns_nameservers'],
      router: ['name'],
      port: ['security_groups'],
      address: ['port_id'],
      group: ['rules'],
      rule: 'Missing',
      uplink: 'Missing',
    })
    test.expect(stack.driftValues()).toMatchObject({
      'router.name': [test.expect.any(String), 'other'],
      'port.security_groups': [`["${id('group')}"]`, '[]'],
      'address.port_id': [id('port'), 'null'],
      'group.rules': [test.expect.any(String), test.expect.stringContaining('"extra": [{"')],
    })
    await stack.correctDrift()
    test.expect(await stack.drift()).toEqual({})
  })

  it('keep a description that leaves no room for the marker', async (test) => {
    const stack = await createEngine(test)
    await stack.reach({
      group: resource('SecurityGroup', { description: LONG_TEXT }),
      rule: resource('SecurityGroupRule', { security_group: ref('group'), description: LONG_TEXT }),
    })
    test.expect((await stack.live('group')).description).toBe(LONG_TEXT)
    test.expect((await stack.live('rule')).description).toBe(LONG_TEXT)
    test.expect(await stack.drift()).toEqual({})
  })

  it('give a subnet its first address back for `gateway_ip: auto`', async (test) => {
    const stack = await createEngine(test)
    const withGateway = (gateway_ip: string | null) => ({
      ...network(),
      subnet: resource('Subnet', { ...dressed.subnet.properties, gateway_ip }),
    })
    await stack.reach(withGateway(null))
    await stack.reach(withGateway('auto'))
    test.expect((await stack.live('subnet')).gateway_ip).toBe('10.62.0.1')
  })

  it('keep a rule as it moves between a group and a resource of its own', async (test) => {
    const stack = await createEngine(test)
    const ssh = { protocol: 'tcp', port_range_min: 22, port_range_max: 22 }
    const dns = { protocol: 'udp', port_range_min: 53, port_range_max: 53 }
    const rule = resource('SecurityGroupRule', { security_group: ref('group'), ...ssh })
    const open = async () =>
      objectsIn((await stack.live('group')).security_group_rules)
        .flatMap((each) => each.port_range_min ?? [])
        .sort()

    await stack.reach({ group: resource('SecurityGroup', { rules: [ssh] }) })
    await stack.reach({ group: resource('SecurityGroup'), rule })
    await stack.reach({ group: resource('SecurityGroup', { rules: [dns] }), renamed: rule })
    test.expect(await open()).toEqual([22, 53])
    await stack.reach({ group: resource('SecurityGroup', { rules: [ssh] }) })
    test.expect(await open()).toEqual([22])
    test.expect(await stack.drift()).toEqual({})
  })
})

import { describe, expect, it } from 'vitest'
import { satisfies } from '../../../../src/resources/rest/comparison.ts'
import { ruleKey } from '../../../../src/resources/neutron/security-group/rule-identity.ts'

describe('comparing a field with the cloud', () => {
  it.each([
    ['cidr', '10.0.0.5/24', '10.0.0.0/24'],
    ['cidr', 'FD00:0:0::/64', 'fd00::/64'],
    ['mac_address', 'FA-16-3E-00-00-0A', 'fa:16:3e:00:00:0a'],
    ['mtu', '1400', 1400],
    ['port_security_enabled', 'False', false],
    ['tags', ['b', 'a', 'a'], ['a', 'b']],
    ['fixed_ips', [{ subnet_id: 's' }], [{ subnet_id: 's', ip_address: '10.0.0.4' }, { ip_address: 'fd00::4' }]],
    ['provider:network_type', 'vlan', undefined],
  ])('takes %s %j for %j', (field, wanted, actual) => {
    expect(satisfies(field, wanted, actual)).toBe(true)
  })

  it.each([
    ['name', 'Web', 'web'],
    ['dns_nameservers', ['192.0.2.1', '192.0.2.2'], ['192.0.2.2', '192.0.2.1']],
    ['security_groups', ['a'], ['a', 'b']],
    ['fixed_ips', [{ ip_address: '10.0.0.4' }], [{ ip_address: '10.0.0.4' }, { ip_address: '10.0.0.5' }]],
    ['external_gateway_info', { network_id: 'n' }, null],
    ['gateway_ip', null, '10.0.0.1'],
  ])('tells %s %j from %j', (field, wanted, actual) => {
    expect(satisfies(field, wanted, actual)).toBe(false)
  })
})

describe('security group rules', () => {
  it.each([
    [{ protocol: 'TCP' }, { protocol: '6' }],
    [{ remote_ip_prefix: '0.0.0.0/0' }, { remote_ip_prefix: null }],
    [{ remote_ip_prefix: '10.0.0.1' }, { remote_ip_prefix: '10.0.0.1/32' }],
    [{ port_range_min: 1, port_range_max: 65535 }, {}],
    [
      { ethertype: 'IPv6', protocol: 'icmp' },
      { ethertype: 'IPv6', protocol: 'ipv6-icmp' },
    ],
  ])('%j is the same as %j', (one, other) => {
    expect(ruleKey(one)).toBe(ruleKey(other))
  })

  it('ICMP type 0 is not every type', () => {
    expect(ruleKey({ protocol: 'icmp', port_range_min: 0 })).not.toBe(ruleKey({ protocol: 'icmp' }))
  })
})

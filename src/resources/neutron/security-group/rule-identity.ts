import { integer, string } from '../../../engine/resource/schema.ts'
import type { Json, JsonObject } from '../../../hot/value/plain.ts'
import { canonicalAddress } from '../../common/addresses.ts'
import { textOf } from '../../common/response.ts'

/** What a rule has both inside a group and as a resource of its own. */
export const ruleProperties = {
  description: string('What the rule is for.'),
  direction: string('Whether it admits incoming or outgoing traffic.').oneOf('ingress', 'egress').default('ingress'),
  ethertype: string('The IP version.').oneOf('IPv4', 'IPv6').default('IPv4'),
  port_range_min: integer('The first port, or the ICMP type.').range({ min: 0, max: 65535 }),
  port_range_max: integer('The last port, or the ICMP code.').range({ min: 0, max: 65535 }),
  remote_ip_prefix: string('The network at the other end.').custom('net_cidr'),
}

/** IANA's numbers for the names that Neutron knows. */
const PROTOCOL_NUMBERS = new Map(
  Object.entries({
    ah: 51,
    dccp: 33,
    egp: 8,
    esp: 50,
    gre: 47,
    hopopt: 0,
    icmp: 1,
    icmpv6: 58,
    igmp: 2,
    ip: 0,
    ipip: 4,
    'ipv6-encap': 41,
    'ipv6-frag': 44,
    'ipv6-icmp': 58,
    'ipv6-nonxt': 59,
    'ipv6-opts': 60,
    'ipv6-route': 43,
    ospf: 89,
    pgm: 113,
    rsvp: 46,
    sctp: 132,
    tcp: 6,
    udp: 17,
    udplite: 136,
    vrrp: 112,
  }),
)
export const PROTOCOL_NAMES = [...PROTOCOL_NUMBERS.keys()]

function protocolOf(rule: JsonObject): Json {
  const given = textOf(rule.protocol).toLowerCase()
  // Since 2025.1 Neutron takes `any`, and stores it as none.
  if (given === '' || given === 'any') return null
  const protocol = PROTOCOL_NUMBERS.get(given) ?? (/^\d+$/.test(given) ? Number(given) : given)
  return protocol === 1 && rule.ethertype === 'IPv6' ? 58 : protocol
}

/** The fields by which Neutron tells rules apart, in one spelling. It stores the range 1 to 65535 as no range. */
export function ruleIdentity(rule: JsonObject): JsonObject {
  const everyPort = rule.port_range_min === 1 && rule.port_range_max === 65535
  const prefix = canonicalAddress(textOf(rule.remote_ip_prefix))
  return {
    direction: rule.direction,
    ethertype: rule.ethertype,
    protocol: protocolOf(rule),
    port_range_min: everyPort ? null : (rule.port_range_min ?? null),
    port_range_max: everyPort ? null : (rule.port_range_max ?? null),
    remote_ip_prefix: prefix.endsWith('/0') ? '' : prefix,
    remote_group_id: textOf(rule.remote_group_id),
    remote_address_group_id: textOf(rule.remote_address_group_id),
  }
}

export function ruleKey(rule: JsonObject): string {
  return JSON.stringify(Object.values(ruleIdentity(rule)))
}

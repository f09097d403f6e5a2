import { z } from 'zod'
import { parse, refuse } from '../service.ts'
import type { Simulation } from '../simulation.ts'
import { type Collection, invalid, newRow, ownership, text, whole } from './collection.ts'
import { requireGroup } from './find.ts'
import { ipAddress, ipBlock, versionOf } from './ip.ts'
import type { Rule } from '../tables/neutron.ts'

const PORTED = { tcp: '6', udp: '17', dccp: '33', sctp: '132', udplite: '136' }
const ICMP = { icmp: '1', icmpv6: '58', 'ipv6-icmp': '58' }
const OTHERS = { igmp: '2', ipip: '4', egp: '8', rsvp: '46', gre: '47', esp: '50', ah: '51', ospf: '89', vrrp: '112' }
const NUMBERS = new Map(Object.entries({ ...PORTED, ...ICMP, ...OTHERS }))

const port = whole.pipe(z.int().max(65535)).nullable().default(null)
const hostBlock = ipAddress.transform((address) => `${address}/${versionOf(address) === 4 ? 32 : 128}`)
const creatable = z.strictObject({
  security_group_id: z.string(),
  description: text.optional(),
  direction: z.enum(['ingress', 'egress']),
  ethertype: z.enum(['IPv4', 'IPv6']).default('IPv4'),
  protocol: z
    .union([z.string().toLowerCase(), z.int().transform(String)])
    .nullable()
    .default(null),
  port_range_min: port,
  port_range_max: port,
  remote_ip_prefix: z.union([ipBlock, hostBlock]).nullable().default(null),
  remote_group_id: z.string().nullable().default(null),
  remote_address_group_id: z.string().nullable().default(null),
  ...ownership,
})
type RuleRequest = z.infer<typeof creatable>

/** Also takes the fields that the cloud's default rules have. */
function parseNewer({ defaultRules }: Simulation, fields: unknown): RuleRequest {
  const names = defaultRules.flatMap((rule) => Object.keys(rule))
  const more = Object.fromEntries(names.map((name) => [name, z.unknown().optional()]))
  const given: RuleRequest = parse(z.strictObject({ ...more, ...creatable.shape }), fields)
  return given.protocol === 'any' ? { ...given, protocol: null } : given
}

function numberOf({ protocol }: Pick<Rule, 'protocol'>): string | null {
  return NUMBERS.get(protocol ?? '') ?? protocol
}

function identity(rule: Rule): string {
  const prefix = rule.remote_ip_prefix?.endsWith('/0') ? null : rule.remote_ip_prefix
  const { direction, ethertype, port_range_min, port_range_max, remote_group_id, remote_address_group_id } = rule
  const remote = [prefix, remote_group_id, remote_address_group_id]
  const protocol = numberOf(rule) === '0' ? null : numberOf(rule)
  return [direction, ethertype, protocol, port_range_min, port_range_max, ...remote].join(' ')
}

function check(rule: RuleRequest): void {
  const { protocol, port_range_min: min, port_range_max: max, remote_ip_prefix: prefix, ethertype } = rule
  const number = numberOf(rule)
  if (number !== null && !/^(\d{1,3}|ipv6-\w+|pgm)$/.test(number)) {
    refuse(400, `Security group rule protocol ${protocol} not supported.`, 'SecurityGroupRuleInvalidProtocol')
  }
  if (prefix && rule.remote_group_id) invalid('Only remote_ip_prefix or remote_group_id may be provided')
  if (prefix && `IPv${versionOf(prefix)}` !== ethertype) {
    const message = `Conflicting value ethertype ${ethertype} for CIDR ${prefix}`
    refuse(400, message, 'SecurityGroupRuleParameterConflict')
  }
  if (min === null && max === null) return
  if (number === null) {
    refuse(400, 'Must also specify protocol if port range is given.', 'SecurityGroupProtocolRequiredWithPorts')
  }
  if (Object.values(PORTED).includes(number) && (!min || !max || min > max)) {
    refuse(400, 'For TCP/UDP protocols, port_range_min must be <= port_range_max', 'SecurityGroupInvalidPortRange')
  }
}

/** As Neutron stores it. */
function respelt(rule: RuleRequest): RuleRequest {
  const everyPort = rule.port_range_min === 1 && rule.port_range_max === 65535
  const icmp6 = rule.ethertype === 'IPv6' && Object.values(ICMP).includes(numberOf(rule) ?? '')
  return {
    ...rule,
    ...(everyPort && { port_range_min: null, port_range_max: null }),
    ...(icmp6 && { protocol: 'ipv6-icmp' }),
  }
}

export const securityGroupRules: Collection<Rule> = {
  item: 'security_group_rule',
  title: 'Security group rule',
  table: (tables) => tables.rules,
  create(actor, fields) {
    const { rules } = actor.simulation.neutron
    const given = actor.simulation.newer ? parseNewer(actor.simulation, fields) : parse(creatable, fields)
    check(given)
    requireGroup(actor, given.security_group_id)
    if (given.remote_group_id) requireGroup(actor, given.remote_group_id)
    const derived = { normalized_cidr: given.remote_ip_prefix }
    const rule = { ...respelt(given), ...derived, ...newRow(actor, given) }
    const duplicate = rules
      .where('security_group_id', rule.security_group_id)
      .find((row) => identity(row) === identity(rule))
    if (duplicate)
      refuse(409, `Security group rule already exists. Rule id is ${duplicate.id}.`, 'SecurityGroupRuleExists')
    return rules.add(rule)
  },
  remove: ({ simulation }, rule) => simulation.neutron.rules.delete(rule),
}

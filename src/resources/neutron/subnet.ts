import { isIP } from 'node:net'
import { boolean, integer, list, listOf, record, reference, string } from '../../engine/resource/schema.ts'
import { cidrExclusives, firstHost } from '../common/addresses.ts'
import { route, tagging, tenantId } from './common/common-properties.ts'
import { name, tags, valueSpecs } from '../clients/neutron/properties.ts'
import { neutronResource } from './common/neutron-resource.ts'
import { atLeastOne, notBoth, problemIf } from '../common/property-rules.ts'
import { portBlockers } from './common/delete.ts'
import { textOf } from '../common/response.ts'
import { neutron } from '../clients/neutron/api.ts'

const NO_GATEWAY = ['', '~']
const IPV6_MODES = ['dhcpv6-stateful', 'dhcpv6-stateless', 'slaac']

const pool = record('A range of addresses.', {
  start: string('The first address.').custom('ip_addr').required(),
  end: string('The last address.').custom('ip_addr').required(),
})

export const subnet = neutronResource('OS::Neutron::Subnet', {
  summary: 'A block of IP addresses on a network.',
  collection: 'subnets',
  item: 'subnet',
  properties: {
    name,
    network: reference('neutron.network', 'The network that it is on.').sentAs('network_id').required(),
    network_id: string('The old name of `network`.').custom('neutron.network').renamedTo('network'),
    cidr: string('Its addresses. Give this or `subnetpool`.').custom('net_cidr'),
    subnetpool: reference('neutron.subnetpool', 'The pool to take its addresses from.').sentAs('subnetpool_id'),
    prefixlen: integer('The size of the block to take from `subnetpool`.').range({ min: 0 }),
    ip_version: integer('The IP version.').oneOf(4, 6).default(4),
    gateway_ip: string('The gateway: an address, `auto` for the first one, or null or "" for none.').updatable(),
    enable_dhcp: boolean('Whether DHCP serves it.').default(true).updatable(),
    dns_nameservers: list('The name servers that DHCP hands out, in order.').default([]).updatable(),
    allocation_pools: listOf('The ranges that ports get addresses from.', pool).updatable(),
    host_routes: listOf('The routes that DHCP hands out.', route).updatable(),
    ipv6_ra_mode: string('What router advertisements announce.').oneOf(...IPV6_MODES),
    ipv6_address_mode: string('How ports get their IPv6 addresses.').oneOf(...IPV6_MODES),
    segment: reference('neutron.segment', 'Its network segment. Can be set once.').sentAs('segment_id').updatable(),
    tags,
    tenant_id: tenantId,
    value_specs: valueSpecs.updatable(),
  },
  attributes: {
    allocation_pools: 'The ranges that ports get addresses from.',
    cidr: 'Its addresses.',
    dns_nameservers: 'Its name servers.',
    enable_dhcp: 'Whether DHCP serves it.',
    gateway_ip: 'The address of its gateway.',
    host_routes: 'The routes that DHCP hands out.',
    ip_version: 'Its IP version.',
    name: 'Its name.',
    network_id: 'The id of its network.',
    tenant_id: 'The project that owns it.',
  },
  separately: { tags: tagging },

  validate(properties, terms) {
    const { ip_version, ipv6_ra_mode: ra, ipv6_address_mode: address, gateway_ip: gateway = '' } = properties
    const validGateway = [...NO_GATEWAY, 'auto'].includes(gateway) || isIP(gateway) !== 0
    return [
      ...atLeastOne(terms, 'cidr', 'subnetpool'),
      ...notBoth(properties, 'cidr', 'subnetpool'),
      ...notBoth(properties, 'cidr', 'prefixlen'),
      ...problemIf(ip_version === 4 && (ra || address), 'ip_version', 'The IPv6 modes need "ip_version: 6".'),
      ...problemIf(ra && address && ra !== address, 'ipv6_ra_mode', 'It must equal "ipv6_address_mode".'),
      ...problemIf(!validGateway, 'gateway_ip', 'It must be an IP address, "auto", or empty for no gateway.'),
    ]
  },

  body({ gateway_ip: gateway, ...fields }) {
    if (gateway === undefined || gateway === 'auto') return fields
    return { ...fields, gateway_ip: NO_GATEWAY.includes(textOf(gateway)) ? null : gateway }
  },
  cleared: {
    gateway_ip: ({ properties }, live) =>
      properties.gateway_ip === 'auto' ? (live.gateway_ip ?? firstHost(textOf(live.cidr))) : null,
  },

  classify({ before, after }) {
    if ((before.segment ?? '') === (after.segment ?? '')) return undefined
    if (!before.segment) return { action: 'update', irreversible: ['segment'] }
    return { action: 'refuse', because: ['segment'], message: 'A subnet cannot leave its segment.' }
  },

  exclusives: ({ network, cidr }) => cidrExclusives(`network:${network}`, cidr),

  /** Neutron takes automatic IPv6 addresses away from ports, where it refuses for any other kind. */
  async cascadeBlockers(context) {
    if (context.properties.ip_version !== 6 && !context.foreign) return []
    const live = await neutron(context).read('subnets', context.id)
    if (![live?.ipv6_address_mode, live?.ipv6_ra_mode].some((mode) => /slaac|stateless/.test(textOf(mode)))) return []
    const ports = await portBlockers(context, { fixed_ips: `subnet_id=${context.id}` })
    return ports.filter((port) => port.graceMillis === 0)
  },
  blockers: (context) => portBlockers(context, { fixed_ips: `subnet_id=${context.id}` }),
})

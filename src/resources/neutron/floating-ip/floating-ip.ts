import { reference, string } from '../../../engine/resource/schema.ts'
import type { Term } from '../../../hot/value/value.ts'
import { fixedIpExclusive } from '../../common/addresses.ts'
import { portForwardBlockers } from './routes.ts'
import { valueSpecs } from '../../clients/neutron/properties.ts'
import {
  detach,
  describeStale,
  isStale,
  keptFields,
  markConnected,
  repoint,
  pointAt,
  reconnecting,
  RELEASED,
  targetExclusives,
} from './target.ts'
import { neutronResource } from '../common/neutron-resource.ts'
import { isGiven, problemIf } from '../../common/property-rules.ts'
import { saveData } from '../../common/resource-data.ts'
import { neutron } from '../../clients/neutron/api.ts'
import { gatewaysTo, networkOf, routesFrom } from '../../clients/neutron/topology.ts'

export const floatingIp = neutronResource('OS::Neutron::FloatingIP', {
  summary: 'An address on an external network that can point at a port.',
  collection: 'floatingips',
  item: 'floatingip',
  properties: {
    floating_network: reference('neutron.network', 'The external network.').sentAs('floating_network_id').required(),
    floating_network_id: string('The old name of `floating_network`.')
      .custom('neutron.network')
      .renamedTo('floating_network'),
    floating_subnet: reference('neutron.subnet', 'The subnet to take the address from.').sentAs('subnet_id'),
    floating_ip_address: string('The address to take. Usually for administrators.').custom('ip_addr'),
    port_id: reference('neutron.port', 'The port that it points at.').updatable(),
    fixed_ip_address: string("Which of the port's addresses, if it has several.").custom('ip_addr').updatable(),
    dns_name: string('Its host name in external DNS.').custom('rel_dns_name').updatable(),
    dns_domain: string('Its domain in external DNS.').custom('dns_domain').updatable(),
    value_specs: valueSpecs,
  },
  attributes: {
    fixed_ip_address: { description: 'The address that it points at.', live: true },
    floating_ip_address: 'Its address.',
    floating_network_id: 'The id of its external network.',
    port_id: { description: 'The id of the port that it points at.', live: true },
    router_id: { description: 'The id of the router that carries its traffic.', live: true },
    tenant_id: 'The project that owns it.',
  },

  validate: ({ fixed_ip_address }, terms) =>
    problemIf(fixed_ip_address && !isGiven(terms.get('port_id')), 'fixed_ip_address', 'It needs "port_id" too.'),

  implicitDependencies(self, siblings) {
    const awaited = siblings.ofType('OS::Neutron::Port').filter(({ name }) => self.dependsOn.includes(name))
    const ports: (Term | undefined)[] = [self.properties.get('port_id'), ...awaited.map((port) => port.reference)]
    return [
      ...gatewaysTo(self.properties.get('floating_network'), siblings),
      ...ports.flatMap((port) => routesFrom(networkOf(port, siblings), siblings)),
    ]
  },

  classify({ before, after, data }) {
    const because = (['dns_name', 'dns_domain'] as const).filter((key) => (before[key] ?? '') !== (after[key] ?? ''))
    if (because.length === 0) return reconnecting('port_id')({ data })
    const message = "Neutron cannot change a floating IP's DNS name. Rename the resource to get a new address with it."
    return { action: 'refuse', because, message }
  },

  sendMarker: (object, fields, live) => object.put({ ...keptFields(live), ...fields }),
  separately: {
    port_id: {
      sentOnCreate: true,
      async apply(context) {
        const live = await neutron(context).read('floatingips', context.id)
        if (live && context.properties.port_id) await repoint(context, live, context.properties)
        await markConnected(context)
      },
      isApplied: async (context, live) => !context.properties.port_id || !(await isStale(context, live)),
      actual: (_context, live) => describeStale(live),
    },
  },
  blockers: (context) => portForwardBlockers(context, context.id),
  cleared: { fixed_ip_address: () => null },
  /** Neutron takes the port and its address as a pair. */
  alwaysSend: (wanted, live) => ({
    ...keptFields(live),
    port_id: wanted.port_id ?? null,
    fixed_ip_address: wanted.fixed_ip_address ?? null,
  }),

  exclusives: (properties) => [
    ...(properties.floating_ip_address
      ? [fixedIpExclusive(properties.floating_network, properties.floating_ip_address)]
      : []),
    ...targetExclusives(properties),
  ],
  async release(context) {
    await saveData(context, RELEASED, true)
    if (context.properties.port_id) await detach(context, context.id, context.properties.port_id)
  },
  async reclaim(context) {
    const live = await neutron(context).read('floatingips', context.id)
    if (live && context.properties.port_id) await pointAt(context, live, context.properties)
    await saveData(context, RELEASED, undefined)
  },
})

import { boolean, list, listOf, record, reference, string } from '../../engine/resource/schema.ts'
import { isDict, isList } from '../../hot/value/value.ts'
import { objectIn, objectsIn } from '../../openstack/http/fields.ts'
import { fixedIpExclusive } from '../common/addresses.ts'
import { hosting, tagging, tenantId } from './common/common-properties.ts'
import { adminStateUp, name, tags, valueSpecs } from '../clients/neutron/properties.ts'
import { neutronResource } from './common/neutron-resource.ts'
import { notBoth, problemIf } from '../common/property-rules.ts'
import { blockedBy } from '../rest/delete.ts'
import { isRouterInterface, listBlockers, portBlockers } from './common/delete.ts'
import { gatewayNetworkOf, subnetsOf } from '../clients/neutron/topology.ts'

const externalAddress = record('An address, a subnet to take one from, or both.', {
  ip_address: string('The address.').custom('ip_addr'),
  subnet: reference('neutron.subnet', 'The subnet.').sentAs('subnet_id'),
})

export const router = neutronResource('OS::Neutron::Router', {
  summary: 'Routes between subnets, and to an external network.',
  collection: 'routers',
  item: 'router',
  builds: true,
  statusOnCreate: true,
  properties: {
    name,
    admin_state_up: adminStateUp,
    external_gateway_info: record('Its connection to an external network.', {
      network: string('The external network.').resolves('neutron.network').sentAs('network_id').required().updatable(),
      enable_snat: boolean('Whether outgoing traffic takes its address. For administrators.').updatable(),
      external_fixed_ips: listOf('Its addresses on that network.', externalAddress).updatable(),
    }).updatable(),
    distributed: boolean('Whether it runs on every compute host. For administrators.'),
    ha: boolean('Whether it has standby copies. For administrators.'),
    availability_zone_hints: list('The availability zones to prefer for it.').updatable(),
    l3_agent_ids: listOf('The agents that run it. For administrators.', string('An agent.')).updatable().sentAs(false),
    l3_agent_id: string('The old form of `l3_agent_ids`, for one agent.').updatable().hidden().sentAs(false),
    tags,
    tenant_id: tenantId,
    value_specs: valueSpecs.updatable(),
  },
  attributes: {
    admin_state_up: 'Whether it forwards traffic.',
    external_gateway_info: 'Its external network and its addresses there.',
    name: 'Its name.',
    status: 'Its status.',
    tenant_id: 'The project that owns it.',
  },
  separately: { tags: tagging, l3_agent_ids: hosting('l3', 'router') },

  translate(given) {
    const agent = given.get('l3_agent_id')
    const agents = given.get('l3_agent_ids') ?? []
    if (!agent || !isList(agents)) return given
    return new Map([...given].filter(([key]) => key !== 'l3_agent_id')).set('l3_agent_ids', [...agents, agent])
  },

  validate: (properties, terms) => [
    ...notBoth(properties, 'l3_agent_ids', 'l3_agent_id'),
    ...notBoth(properties, 'distributed', 'l3_agent_ids'),
    ...notBoth(properties, 'distributed', 'ha'),
    ...problemIf(
      !terms.get('ha') && (properties.l3_agent_ids?.length ?? 0) > 1,
      'l3_agent_ids',
      'More than one agent needs "ha: true".',
    ),
  ],

  implicitDependencies: (self, siblings) => subnetsOf(gatewayNetworkOf(self), siblings),

  classify({ before, after, unknown }) {
    const network = before.external_gateway_info?.network
    const coming = unknown?.get('external_gateway_info')
    const stays =
      coming === undefined
        ? after.external_gateway_info?.network === network
        : isDict(coming) && coming.get('network') === network
    if (!network || stays) return undefined
    return { action: 'update', destroys: `its gateway port on network ${network}, with its addresses` }
  },

  body({ external_gateway_info: given, ...fields }) {
    const { external_fixed_ips: addresses, ...gateway } = objectIn(given)
    if (gateway.network_id === undefined) return fields
    const chosen = objectsIn(addresses).filter((address) => Object.keys(address).length > 0)
    return {
      ...fields,
      external_gateway_info: { ...gateway, ...(chosen.length > 0 && { external_fixed_ips: chosen }) },
    }
  },

  /**
   * Neutron resets `enable_snat` if a request for the gateway leaves it out. Only an administrator may send it, and only
   * an administrator changes a gateway's addresses.
   */
  updateBody(fields, live, previous) {
    const [gateway = {}, found = {}, before = {}] = [fields, live, previous].map((each) =>
      objectIn(each.external_gateway_info),
    )
    const isReaddressed =
      gateway.network_id &&
      gateway.network_id === found.network_id &&
      (gateway.external_fixed_ips ?? before.external_fixed_ips)
    if (!isReaddressed || 'enable_snat' in before) return fields
    return { ...fields, external_gateway_info: { enable_snat: found.enable_snat, ...gateway } }
  },
  exclusives: ({ external_gateway_info: gateway }) =>
    gateway?.external_fixed_ips?.flatMap(({ ip_address }) =>
      ip_address ? [fixedIpExclusive(gateway.network, ip_address)] : [],
    ) ?? [],

  /** The router is every such port's device, which does not make the port one of the stack's. */
  async blockers(context) {
    const ports = await portBlockers(context, { device_id: context.id }, isRouterInterface)
    if (ports.length === 0) return listBlockers(context, 'floatingip', { router_id: context.id })
    return ports.map(({ objects }) => blockedBy(context, ...objects.filter(({ id }) => id !== context.id)))
  },
})

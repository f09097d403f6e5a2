import { z } from 'zod'
import { type Actor, parse, refuse } from '../service.ts'
import { type Collection, flag, forbidden, invalid, newRow, noPolicy, ownership, text, whole } from './collection.ts'
import { seesNetwork, SERVICE_OWNERS } from './find.ts'
import { addMetadataPort } from './metadata-ports.ts'
import type { Network } from '../tables/neutron.ts'

const LARGEST_MTU = 1450

const changeable = z
  .strictObject({
    name: text,
    description: text,
    admin_state_up: flag,
    shared: flag,
    'router:external': flag,
    port_security_enabled: flag,
    dns_domain: text.toLowerCase(),
    mtu: whole,
    qos_policy_id: noPolicy,
  })
  .partial()
const creatable = changeable.extend({ availability_zone_hints: z.array(text).optional(), ...ownership })

const DEFAULTS = {
  name: '',
  status: 'ACTIVE',
  admin_state_up: true,
  shared: false,
  'router:external': false,
  is_default: false,
  port_security_enabled: true,
  mtu: LARGEST_MTU,
  dns_domain: '',
  qos_policy_id: null,
  availability_zone_hints: [],
  availability_zones: [],
  ipv4_address_scope: null,
  ipv6_address_scope: null,
  l2_adjacency: true,
}

function checked<T extends z.infer<typeof changeable>>({ who }: Actor, given: T): T {
  if (!who.admin && (given.shared || given['router:external'])) forbidden('create_network:shared')
  if ((given.mtu ?? 0) > LARGEST_MTU) invalid(`Requested MTU is too big, maximum is ${LARGEST_MTU}`)
  return given
}

export const networks: Collection<Network> = {
  item: 'network',
  title: 'Network',
  table: (tables) => tables.networks,
  visible: seesNetwork,
  derived: ({ simulation }, { id }) => ({
    subnets: simulation.neutron.subnets.where('network_id', id).map((row) => row.id),
  }),
  create(actor, fields) {
    const given = checked(actor, parse(creatable, fields))
    const network = actor.simulation.neutron.networks.add({ ...DEFAULTS, ...given, ...newRow(actor, given) })
    addMetadataPort(actor, network)
    return network
  },
  change: (actor, _, fields) => checked(actor, parse(changeable, fields)),
  remove({ simulation: { neutron, newer } }, network) {
    const ports = neutron.ports.where('network_id', network.id)
    const users = ports.filter((port) => !SERVICE_OWNERS.has(port.device_owner)).map((port) => port.id)
    if (users.length > 0) {
      const ids = newer ? `, id for these ports is: ${users.join(',')}` : ''
      const reason = `There are one or more ports still in use on the network${ids}`
      refuse(409, `Unable to complete operation on network ${network.id}. ${reason}.`, 'NetworkInUse')
    }
    for (const port of ports) neutron.ports.delete(port)
    for (const subnet of neutron.subnets.where('network_id', network.id)) neutron.subnets.delete(subnet)
    neutron.networks.delete(network)
  },
}

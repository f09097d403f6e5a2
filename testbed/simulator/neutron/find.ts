import { type Actor, owns, refuse } from '../service.ts'
import type { Network, Port, Row, SecurityGroup, Subnet } from '../tables/neutron.ts'

export function seesNetwork(actor: Actor, network: Network | undefined): boolean {
  return network !== undefined && (owns(actor, network) || network.shared || network['router:external'])
}

/** The subnets of an external network that is not shared are hidden from members. */
export function seesSubnet(actor: Actor, subnet: Subnet): boolean {
  return owns(actor, subnet) || actor.simulation.neutron.networks.get(subnet.network_id)?.shared === true
}

/** `title` is as in Neutron's messages, such as `Security group`. */
export function missing(title: string, id: string): never {
  const type = `${title.replaceAll(/ (.)/g, (_, letter: string) => letter.toUpperCase())}NotFound`
  return refuse(404, `${title} ${id} ${title.startsWith('Security') ? 'does not exist' : 'could not be found.'}`, type)
}

function owned<T extends Row>(actor: Actor, row: T | undefined): T | undefined {
  return row && owns(actor, row) ? row : undefined
}

export function requireNetwork(actor: Actor, id: string): Network {
  const network = actor.simulation.neutron.networks.get(id)
  return network && seesNetwork(actor, network) ? network : missing('Network', id)
}

export function requireSubnet(actor: Actor, id: string): Subnet {
  const { subnets, networks } = actor.simulation.neutron
  const subnet = subnets.get(id)
  return subnet && seesNetwork(actor, networks.get(subnet.network_id)) ? subnet : missing('Subnet', id)
}

export function requirePort(actor: Actor, id: string): Port {
  return owned(actor, actor.simulation.neutron.ports.get(id)) ?? missing('Port', id)
}

export function requireGroup(actor: Actor, id: string): SecurityGroup {
  return owned(actor, actor.simulation.neutron.groups.get(id)) ?? missing('Security group', id)
}

/** By name or id, in the actor's own project. */
export function findGroup({ simulation, who }: Actor, name: string): SecurityGroup | undefined {
  const { groups } = simulation.neutron
  return [...groups.where('id', name), ...groups.where('name', name)].find((row) => row.project_id === who.projectId)
}

export const GATEWAY_OWNER = 'network:router_gateway'
export const METADATA_OWNER = 'network:distributed'
/** Neutron deletes these ports along with their network. */
export const SERVICE_OWNERS = new Set([METADATA_OWNER, 'network:dhcp', 'network:floatingip_agent_gateway'])
export const INTERFACE_OWNER = 'network:router_interface'

export function routerPorts({ simulation }: Actor, routerId: string, owner: string): Port[] {
  return simulation.neutron.ports.where('device_id', routerId).filter((port) => port.device_owner === owner)
}

export function isOnSubnet(port: Port, subnetId: string): boolean {
  return port.fixed_ips.some((ip) => ip.subnet_id === subnetId)
}

import { z } from 'zod'
import { type Actor, ok, owns, parse, refuse, type Routes } from '../service.ts'
import { INTERFACE_OWNER, isOnSubnet, missing, requirePort, requireSubnet, routerPorts } from './find.ts'
import { overlap, rangeOf, within } from './ip.ts'
import { dropPort, ports } from './ports.ts'
import type { Port, Router, Subnet } from '../tables/neutron.ts'

const interfaceRequestShape = z.object({ subnet_id: z.string().optional(), port_id: z.string().optional() })
type InterfaceRequest = z.infer<typeof interfaceRequestShape>

function badRequest(reason: string): never {
  return refuse(400, `Bad router request: ${reason}.`, 'BadRequest')
}

function subnetsOf({ simulation }: Actor, port: Port): Subnet[] {
  return port.fixed_ips.flatMap((ip) => simulation.neutron.subnets.get(ip.subnet_id) ?? [])
}

function requireNoOverlap(actor: Actor, router: Router, { id, cidr }: Subnet): void {
  for (const other of routerPorts(actor, router.id, INTERFACE_OWNER).flatMap((port) => subnetsOf(actor, port))) {
    if (other.id === id) badRequest(`Router already has a port on subnet ${id}`)
    if (overlap(other.cidr, cidr)) {
      badRequest(`Cidr ${cidr} of subnet ${id} overlaps with cidr ${other.cidr} of subnet ${other.id}`)
    }
  }
}

export function addInterface(actor: Actor, router: Router, { subnet_id, port_id }: InterfaceRequest): Port {
  const device = { device_id: router.id, device_owner: INTERFACE_OWNER }
  if (port_id) {
    const port = requirePort(actor, port_id)
    if (port.device_id) {
      const reason = `Port already has an attached device ${port.device_id}`
      refuse(
        409,
        `Unable to complete operation on port ${port.id} for network ${port.network_id}. ${reason}.`,
        'PortInUse',
      )
    }
    if (port.fixed_ips.length === 0) badRequest('Router port must have at least one fixed IP')
    for (const subnet of subnetsOf(actor, port)) requireNoOverlap(actor, router, subnet)
    return actor.simulation.neutron.ports.update(port, device)
  }
  const subnet = requireSubnet(actor, subnet_id ?? badRequest('Either subnet_id or port_id must be specified'))
  const ip_address = subnet.gateway_ip ?? badRequest('Subnet for router interface must have a gateway IP')
  requireNoOverlap(actor, router, subnet)
  return ports.create(actor, { network_id: subnet.network_id, fixed_ips: [{ subnet_id, ip_address }], ...device })
}

function removeInterface(actor: Actor, router: Router, { subnet_id = '', port_id }: InterfaceRequest): Port {
  const port = routerPorts(actor, router.id, INTERFACE_OWNER).find((each) =>
    port_id ? each.id === port_id : isOnSubnet(each, subnet_id),
  )
  if (!port) {
    if (port_id)
      refuse(404, `Router ${router.id} does not have an interface with id ${port_id}`, 'RouterInterfaceNotFound')
    refuse(404, `Router ${router.id} has no interface on subnet ${subnet_id}`, 'RouterInterfaceNotFoundForSubnet')
  }
  const routed = actor.simulation.neutron.floatingIps.where('router_id', router.id)
  for (const { id, cidr } of subnetsOf(actor, port)) {
    if (!routed.some(({ fixed_ip_address: address }) => address && within(rangeOf(cidr), address))) continue
    const reason = 'as it is required by one or more floating IPs'
    const message = `Router interface for subnet ${id} on router ${router.id} cannot be deleted, ${reason}.`
    refuse(409, message, 'RouterInterfaceInUseByFloatingIP')
  }
  const used = subnetsOf(actor, port).find(({ cidr }) =>
    router.routes.some(({ nexthop }) => within(rangeOf(cidr), nexthop)),
  )
  if (used) {
    const message = `Router interface for subnet ${used.id} on router ${router.id} cannot be deleted, as it is required by one or more routes.`
    refuse(409, message, 'RouterInterfaceInUseByRoute')
  }
  dropPort(actor, port)
  return port
}

function route(action: typeof addInterface): Routes[string] {
  return (call, id) => {
    const router = call.simulation.neutron.routers.get(id)
    if (!router || !owns(call, router)) missing('Router', id)
    const port = action(call, router, parse(interfaceRequestShape, call.body))
    const subnet_ids = port.fixed_ips.map((ip) => ip.subnet_id)
    return ok({ id, port_id: port.id, network_id: port.network_id, subnet_id: subnet_ids[0], subnet_ids })
  }
}

export const interfaceRoutes: Routes = {
  'PUT routers/:/add_router_interface': route(addInterface),
  'PUT routers/:/remove_router_interface': route(removeInterface),
}

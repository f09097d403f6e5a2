import { z } from 'zod'
import { type Actor, parse, refuse } from '../service.ts'
import { addressRequests } from './allocation.ts'
import { type Collection, flag, forbidden, newRow, ownership, text } from './collection.ts'
import { GATEWAY_OWNER, INTERFACE_OWNER, requireNetwork, routerPorts } from './find.ts'
import { ipAddress, ipBlock } from './ip.ts'
import { addServicePort } from './ports.ts'
import type { Router } from '../tables/neutron.ts'

const gatewayShape = z
  .strictObject({ network_id: z.string(), enable_snat: flag, external_fixed_ips: addressRequests })
  .partial()
  .nullable()
const changeable = z
  .strictObject({
    name: text,
    description: text,
    admin_state_up: flag,
    external_gateway_info: gatewayShape,
    routes: z.array(z.strictObject({ destination: ipBlock, nexthop: ipAddress })),
  })
  .partial()
const creatable = changeable.extend({ availability_zone_hints: z.array(text).optional(), ...ownership })

const DEFAULTS = {
  name: '',
  status: 'ACTIVE',
  admin_state_up: true,
  routes: [],
  flavor_id: null,
  availability_zones: [],
  availability_zone_hints: [],
}

function setGateway(actor: Actor, routerId: string, gateway: z.infer<typeof gatewayShape>): void {
  const { ports, floatingIps } = actor.simulation.neutron
  const { network_id, enable_snat, external_fixed_ips: addresses } = gateway ?? {}
  if (!actor.who.admin && (enable_snat !== undefined || addresses)) forbidden('create_router:external_gateway_info')
  if (network_id && !requireNetwork(actor, network_id)['router:external']) {
    refuse(400, `Bad router request: Network ${network_id} is not an external network.`, 'BadRequest')
  }
  const [present] = routerPorts(actor, routerId, GATEWAY_OWNER)
  const isHeld = ({ ip_address }: { ip_address?: string }): boolean =>
    !ip_address || Boolean(present?.fixed_ips.some((held) => held.ip_address === ip_address))
  const stays = present?.network_id === network_id
  if (stays && (addresses ?? []).every(isHeld)) return
  if (!stays && floatingIps.count('router_id', routerId) > 0) {
    const reason = `a gateway to external network ${present?.network_id} is required by one or more floating IPs`
    const message = `Gateway cannot be updated for router ${routerId}, since ${reason}.`
    refuse(409, message, 'RouterExternalGatewayInUseByFloatingIp')
  }
  if (network_id) addServicePort(actor, { network_id, device_id: routerId, device_owner: GATEWAY_OWNER }, addresses)
  if (present) ports.delete(present)
}

export const routers: Collection<Router> = {
  item: 'router',
  title: 'Router',
  table: (tables) => tables.routers,
  derived(actor, router) {
    const [port] = routerPorts(actor, router.id, GATEWAY_OWNER)
    const enable_snat = router.external_gateway_info?.enable_snat ?? true
    const gateway = port && { network_id: port.network_id, external_fixed_ips: port.fixed_ips, enable_snat }
    return { external_gateway_info: gateway ?? null }
  },
  create(actor, fields) {
    const { external_gateway_info: gateway = null, ...given } = parse(creatable, fields)
    const router = { ...DEFAULTS, ...given, external_gateway_info: gateway, ...newRow(actor, given) }
    setGateway(actor, router.id, gateway)
    return actor.simulation.neutron.routers.add(router)
  },
  change(actor, router, fields) {
    const given = parse(changeable, fields)
    if (given.external_gateway_info !== undefined) setGateway(actor, router.id, given.external_gateway_info)
    return given
  },
  remove(actor, router) {
    if (routerPorts(actor, router.id, INTERFACE_OWNER).length > 0) {
      refuse(409, `Router ${router.id} still has ports`, 'RouterInUse')
    }
    setGateway(actor, router.id, null)
    actor.simulation.neutron.routers.delete(router)
  },
}

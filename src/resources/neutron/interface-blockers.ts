import { objectsIn } from '../../openstack/http/fields.ts'
import { neutron } from '../clients/neutron/api.ts'
import { rangeOf } from '../common/addresses.ts'
import type { HookContext } from '../common/hook-context.ts'
import { idOf, textOf } from '../common/response.ts'
import { type DeleteBlocker, OWN_DELETE_MILLIS } from '../rest/delete.ts'
import { searchBlockers } from './common/delete.ts'
import { floatingIpsThrough, portForwardBlockers } from './floating-ip/routes.ts'

const ROUTE_TYPES = ['OS::Neutron::ExtraRoute', 'OS::Neutron::ExtraRouteSet']

function contains(cidr: string, address: string): boolean {
  const [network, host] = [rangeOf(cidr), rangeOf(address)]
  return Boolean(network && host && network[0] <= host[0] && host[0] <= network[1])
}

/** A route has no id, so its ends name it. */
async function routesVia(
  context: HookContext,
  router: string,
  isWithin: (address: string) => boolean,
): Promise<DeleteBlocker[]> {
  const mayBeOwn = ROUTE_TYPES.flatMap((type) => context.peersOfType(type)).some(({ id }) => id.startsWith(router))
  return objectsIn((await neutron(context).read('routers', router))?.routes)
    .filter(({ nexthop }) => isWithin(textOf(nexthop)))
    .map(({ destination, nexthop }) => ({
      objects: [{ type: 'route', id: `${textOf(destination)} via ${textOf(nexthop)}` }],
      graceMillis: mayBeOwn ? OWN_DELETE_MILLIS : 0,
    }))
}

async function forwardsInto(
  context: HookContext,
  router: string,
  subnets: readonly string[],
): Promise<DeleteBlocker[]> {
  const all = await neutron(context).list(['floatingips'], 'floatingips', { query: { router_id: router } })
  const forwarding = all.filter(({ port_id }) => !port_id)
  return (await Promise.all(forwarding.map((each) => portForwardBlockers(context, idOf(each), subnets)))).flat()
}

/** What needs a router's interface on these subnets. */
export async function interfaceBlockers(
  context: HookContext,
  router: string,
  subnets: readonly string[],
): Promise<DeleteBlocker[]> {
  const cidrs = await Promise.all(subnets.map(async (id) => textOf((await neutron(context).read('subnets', id))?.cidr)))
  const isWithin = (address: string): boolean => cidrs.some((cidr) => contains(cidr, address))
  const found = await Promise.all([
    floatingIpsThrough(context, router, subnets),
    forwardsInto(context, router, subnets),
    routesVia(context, router, isWithin),
    searchBlockers(context, 'ndp_proxy', (each) => each.router_id === router && isWithin(textOf(each.ip_address))),
  ])
  return found.flat()
}

import type { Sibling, Siblings } from '../../../engine/resource/resource-type.ts'
import { isDict, reveal, type Term, UNKNOWN } from '../../../hot/value/value.ts'

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i

/** Names are not resolved yet, so a possible match counts as one: a needless wait costs less than a race. */
export function mayBeSame(a: Term | undefined, b: Term | undefined, siblings: Siblings): boolean {
  if (a === undefined || b === undefined) return false
  if (a === UNKNOWN || b === UNKNOWN) return true
  const [first, second] = [siblings.referredToBy(a), siblings.referredToBy(b)]
  if (first && second) return first.name === second.name
  if (first || second) return (first ?? second)?.properties.get('name') === (first ? b : a)
  const [x, y] = [reveal(a), reveal(b)]
  return x === y || (typeof x === 'string' && typeof y === 'string' && UUID.test(x) !== UUID.test(y))
}

/** A network has no addresses to give until its subnets exist. */
export function subnetsOf(network: Term | undefined, siblings: Siblings): Sibling[] {
  const subnets = siblings.ofType('OS::Neutron::Subnet')
  return subnets.filter((subnet) => mayBeSame(subnet.properties.get('network'), network, siblings))
}

export function gatewayNetworkOf(router: Sibling): Term | undefined {
  const gateway = router.properties.get('external_gateway_info')
  if (gateway === UNKNOWN) return UNKNOWN
  return isDict(gateway) ? gateway.get('network') : undefined
}

/** The routers and gateways that lead to an external network. */
export function gatewaysTo(network: Term | undefined, siblings: Siblings): Sibling[] {
  const leadsThere = (term: Term | undefined): boolean => mayBeSame(term, network, siblings)
  return [
    ...siblings.ofType('OS::Neutron::Router').filter((router) => leadsThere(gatewayNetworkOf(router))),
    ...siblings.ofType('OS::Neutron::RouterGateway').filter((gateway) => leadsThere(gateway.properties.get('network'))),
  ]
}

/** The network of a port or subnet. */
export function networkOf(term: Term | undefined, siblings: Siblings): Term | undefined {
  if (term === undefined || term === null || term === '') return undefined
  return siblings.referredToBy(term)?.properties.get('network') ?? UNKNOWN
}

/** The router interfaces on a network, without which a floating IP cannot reach its ports. */
export function routesFrom(network: Term | undefined, siblings: Siblings): Sibling[] {
  return siblings.ofType('OS::Neutron::RouterInterface').filter(({ properties }) => {
    const joined = networkOf(properties.get('subnet'), siblings) ?? networkOf(properties.get('port'), siblings)
    return mayBeSame(joined, network, siblings)
  })
}

/** What connects a router to the networks in which a route's next hop can be. */
export function routerLinksOf(router: Term | undefined, siblings: Siblings): Sibling[] {
  return [...siblings.ofType('OS::Neutron::RouterInterface'), ...siblings.ofType('OS::Neutron::RouterGateway')].filter(
    ({ properties }) => mayBeSame(properties.get('router') ?? properties.get('router_id'), router, siblings),
  )
}

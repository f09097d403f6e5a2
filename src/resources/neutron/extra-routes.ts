import { poll } from '../../engine/resource/poll.ts'
import { listOf, reference, string } from '../../engine/resource/schema.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { objectIn, objectsIn } from '../../openstack/http/fields.ts'
import { hasStatus } from '../cloud/cloud-failure.ts'
import { type Entries, members, membershipResource } from '../rest/membership.ts'
import type { HookContext } from '../common/hook-context.ts'
import { textOf } from '../common/response.ts'
import { canonicalAddress } from '../common/addresses.ts'
import { route } from './common/common-properties.ts'
import { feature } from '../cloud/features.ts'
import { requireExtension } from './common/extensions.ts'
import { neutron } from '../clients/neutron/api.ts'
import { routerLinksOf } from '../clients/neutron/topology.ts'

const VIA = ' via '

function keyOf({ destination, nexthop }: JsonObject): string {
  return canonicalAddress(textOf(destination)) + VIA + canonicalAddress(textOf(nexthop))
}

function routeOf(key: string): JsonObject {
  const [destination = '', nexthop] = key.split(VIA)
  const host = destination.includes(':') ? '/128' : '/32'
  return { destination: destination.includes('/') ? destination : destination + host, nexthop }
}

async function routesOn(context: HookContext, router: string): Promise<Entries> {
  return members(objectsIn((await neutron(context).read('routers', router))?.routes).map(keyOf))
}

/** Without the atomic calls, the whole list is written back, unless someone changed the router meanwhile. */
async function edit(
  context: HookContext,
  router: string,
  verb: 'add' | 'remove',
  keys: readonly string[],
): Promise<void> {
  const api = neutron(context)
  if (await api.supports('extraroute-atomic')) {
    await api.put(['routers', router, `${verb}_extraroutes`], { router: { routes: keys.map(routeOf) } })
    return
  }
  await poll(context, `router ${router} to stop changing`, async () => {
    const { routes: live, revision_number: revision } = objectIn((await api.get(['routers', router])).router)
    const others = objectsIn(live).filter((each) => !keys.includes(keyOf(each)))
    const routes = verb === 'add' ? [...others, ...keys.map(routeOf)] : others
    const headers = typeof revision === 'number' ? { 'if-match': `revision_number=${revision}` } : undefined
    return api.put(['routers', router], { router: { routes } }, { headers }).catch((error: unknown) => {
      if (!hasStatus(error, 412)) throw error
      return false
    })
  })
}

async function prepare(context: HookContext): Promise<Record<string, never>> {
  await requireExtension(context, 'extraroute')
  return {}
}

const needs = [feature('network', 'extraroute')]
const router = reference('neutron.router', 'The router.').required()

export const extraRouteSet = membershipResource('OS::Neutron::ExtraRouteSet', {
  summary: 'Static routes on a router, beside any that others add.',
  properties: { router, routes: listOf('The routes.', route).default([]).updatable() },
  property: 'routes',
  ifExisting: 'refuse',
  needs,
  prepare,
  id: (properties) => properties.router,
  implicitDependencies: (self, siblings) => routerLinksOf(self.properties.get('router'), siblings),
  wanted: ({ routes }) => members(routes.map(keyOf)),
  exclusiveKey: (properties, key) => `route:${properties.router}:${key}`,
  current: (context) => routesOn(context, context.properties.router),
  add: (context, entries) => edit(context, context.properties.router, 'add', [...entries.keys()]),
  remove: (context, keys) => edit(context, context.properties.router, 'remove', keys),
})

export const extraRoute = membershipResource('OS::Neutron::ExtraRoute', {
  summary: 'One static route on a router. Retired in favour of OS::Neutron::ExtraRouteSet.',
  properties: {
    router_id: router,
    destination: string('The network to reach.').required(),
    nexthop: string('The address to send its traffic to.').required(),
  },
  property: 'destination',
  ifExisting: 'refuse',
  needs,
  prepare,
  id: ({ router_id, destination, nexthop }) => `${router_id}:${destination}:${nexthop}`,
  implicitDependencies: (self, siblings) => routerLinksOf(self.properties.get('router_id'), siblings),
  wanted: (properties) => members([keyOf(properties)]),
  exclusiveKey: (properties, key) => `route:${properties.router_id}:${key}`,
  current: (context) => routesOn(context, context.properties.router_id),
  add: (context, entries) => edit(context, context.properties.router_id, 'add', [...entries.keys()]),
  remove: (context, keys) => edit(context, context.properties.router_id, 'remove', keys),
})

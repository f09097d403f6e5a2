import type { Blocker } from '../../engine/model/failure.ts'
import type { Json, JsonObject } from '../../hot/value/plain.ts'
import { objectsIn } from '../../openstack/http/fields.ts'
import { plainTerms, type HookContext } from '../common/hook-context.ts'
import { idOf, textOf } from '../common/response.ts'
import { octavia } from './lock.ts'

/** By the property that names a parent: its collection. */
const PARENTS = { listener: 'listeners', pool: 'pools', default_pool: 'pools', l7policy: 'l7policies' }

/** The load balancer that these properties lead to. Empty if a parent is gone. */
export async function balancerOf(context: HookContext, properties: JsonObject): Promise<string> {
  if (properties.loadbalancer) return textOf(properties.loadbalancer)
  const [property = '', collection] = Object.entries(PARENTS).find(([name]) => properties[name]) ?? []
  if (collection === undefined) return ''
  const id = textOf(properties[property])
  // A default pool may name its listener in turn.
  const peer = property === 'default_pool' ? undefined : context.peer(id)
  const known = peer && (await balancerOf(context, plainTerms(peer.terms)))
  if (known) return known
  const live = (await octavia(context).read(`lbaas/${collection}`, id)) ?? {}
  return balancerOf(context, { loadbalancer: objectsIn(live.loadbalancers)[0]?.id, listener: live.listener_id })
}

export function blockersIn(type: string, list: Json | undefined): Blocker[] {
  return objectsIn(list).map((item) => ({ type, id: idOf(item) }))
}

/** What Octavia deletes along with a listener, a pool or an L7 policy. */
export function childrenOf(live: JsonObject | undefined = {}): Blocker[] {
  return [
    ...blockersIn('l7policy', live.l7policies),
    ...blockersIn('l7rule', live.rules),
    ...blockersIn('member', live.members),
    ...blockersIn('healthmonitor', live.healthmonitor_id ? [{ id: live.healthmonitor_id }] : []),
  ]
}

import { Failure } from '../../../engine/model/failure.ts'
import type { JsonObject } from '../../../hot/value/plain.ts'
import type { Term } from '../../../hot/value/value.ts'
import { octavia } from '../../octavia/lock.ts'
import { idOf, textOf } from '../../common/response.ts'
import type { InstanceAddress } from '../common/instance-address.ts'
import { instanceAddresses, memberKey, part } from './parts.ts'
import { ON_OVN, poolKey } from './pools.ts'
import { isOnOvn } from './provider.ts'
import type { BalancerContext } from './schema.ts'

type Listener = BalancerContext['properties']['Listeners'][number]
/** A part's key, its id and the properties by which it is reached. */
type FoundPart = readonly [key: string, id: string, properties: object]

function required({ id }: BalancerContext, found: string, what: string): string {
  if (found !== '') return found
  throw new Failure('Template', `load balancer ${id} cannot be adopted: it has no ${what}`, {
    hint: 'Make the template say what the load balancer has now, and change it after the adoption.',
  })
}

async function listenerParts(
  context: BalancerContext,
  { LoadBalancerPort: listenerPort, InstancePort: port, Protocol: protocol }: Listener,
  listeners: readonly JsonObject[],
  addresses: readonly InstanceAddress[],
): Promise<FoundPart[]> {
  const live = listeners.find((each) => each.protocol_port === listenerPort && each.protocol === protocol) ?? {}
  const listener = required(context, idOf(live), `${protocol} listener on port ${listenerPort}`)
  const pool = required(context, textOf(live.default_pool_id), `pool behind port ${listenerPort}`)
  const members = await octavia(context).list(['lbaas', 'pools', pool, 'members'], 'members')
  const found: FoundPart[] = [
    [`listener-${listenerPort}`, listener, { loadbalancer: context.id }],
    [poolKey(listenerPort), pool, { listener }],
    ...addresses.map(({ address }): FoundPart => {
      const member = members.find((each) => each.address === address && each.protocol_port === port) ?? {}
      const id = required(context, idOf(member), `member ${address}:${port} behind port ${listenerPort}`)
      return [memberKey(listenerPort, address), id, { pool }]
    }),
  ]
  if (!context.properties.HealthCheck) return found
  const monitor = textOf((await octavia(context).read('lbaas/pools', pool))?.healthmonitor_id)
  return [
    ...found,
    [`monitor-${listenerPort}`, required(context, monitor, `health monitor behind port ${listenerPort}`), { pool }],
  ]
}

/**
 * The data that adopts the listeners, pools, monitors and members that the template describes. Others are left alone.
 */
export async function adoptParts(context: BalancerContext): Promise<Record<string, Term>> {
  const query = { load_balancer_id: context.id }
  const listeners = await octavia(context).list(['lbaas', 'listeners'], 'listeners', { query })
  const addresses = await instanceAddresses(context)
  const isOvn = await isOnOvn(context)
  const found = await Promise.all(
    context.properties.Listeners.map((listener) =>
      listenerParts(context, isOvn ? { ...listener, Protocol: 'TCP' } : listener, listeners, addresses),
    ),
  )
  const entries = found.flat().map(([key, id, properties]) => part(context, key).adoptionEntry(id, properties))
  return { ...Object.fromEntries(entries), ...(isOvn && { [ON_OVN]: true }) }
}

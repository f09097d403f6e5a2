import { Failure } from '../../../engine/model/failure.ts'
import type { JsonObject } from '../../../hot/value/plain.ts'
import type { Term } from '../../../hot/value/value.ts'
import { octavia } from '../../octavia/lock.ts'
import { idOf, textOf } from '../../common/response.ts'
import type { InstanceAddress } from '../common/instance-address.ts'
import { instanceAddresses, memberKey, part } from './parts.ts'
import { poolKey } from './pools.ts'
import type { Balancer } from './schema.ts'

type Listener = Balancer['properties']['Listeners'][number]
/** A part's key, its id and the properties by which it is reached. */
type Found = readonly [key: string, id: string, properties: object]

function required({ id }: Balancer, found: string, what: string): string {
  if (found !== '') return found
  throw new Failure('Template', `load balancer ${id} cannot be adopted: it has no ${what}`, {
    hint: 'Make the template say what the load balancer has now, and change it after the adoption.',
  })
}

async function partsBehind(
  context: Balancer,
  { LoadBalancerPort: front, InstancePort: port, Protocol: protocol }: Listener,
  listeners: readonly JsonObject[],
  addresses: readonly InstanceAddress[],
): Promise<Found[]> {
  const live = listeners.find((each) => each.protocol_port === front && each.protocol === protocol) ?? {}
  const listener = required(context, idOf(live), `${protocol} listener on port ${front}`)
  const pool = required(context, textOf(live.default_pool_id), `pool behind port ${front}`)
  const members = await octavia(context).list(['lbaas', 'pools', pool, 'members'], 'members')
  const found: Found[] = [
    [`listener-${front}`, listener, { loadbalancer: context.id }],
    [poolKey(front), pool, { listener }],
    ...addresses.map(({ address }): Found => {
      const member = members.find((each) => each.address === address && each.protocol_port === port) ?? {}
      const id = required(context, idOf(member), `member ${address}:${port} behind port ${front}`)
      return [memberKey(front, address), id, { pool }]
    }),
  ]
  if (!context.properties.HealthCheck) return found
  const monitor = textOf((await octavia(context).read('lbaas/pools', pool))?.healthmonitor_id)
  return [...found, [`monitor-${front}`, required(context, monitor, `health monitor behind port ${front}`), { pool }]]
}

/** The notes for the listeners, pools, monitors and members that the template describes. Any others stay strangers. */
export async function adoptParts(context: Balancer): Promise<Record<string, Term>> {
  const query = { load_balancer_id: context.id }
  const listeners = await octavia(context).list(['lbaas', 'listeners'], 'listeners', { query })
  const addresses = await instanceAddresses(context)
  const found = await Promise.all(
    context.properties.Listeners.map((listener) => partsBehind(context, listener, listeners, addresses)),
  )
  return Object.fromEntries(found.flat().map(([key, id, properties]) => part(context, key).adopted(id, properties)))
}

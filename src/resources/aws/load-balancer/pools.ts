import type { PeerResource } from '../../../engine/resource/context.ts'
import { objectIn, objectsIn } from '../../../openstack/http/fields.ts'
import { plainTerms } from '../../common/hook-context.ts'
import { textOf } from '../../common/response.ts'
import { partId } from '../../alias/part.ts'

export const LOAD_BALANCER = 'AWS::ElasticLoadBalancing::LoadBalancer'

export interface Probe {
  readonly type: string
  readonly port?: number
  readonly path?: string
}

/** Reads a health check's target, such as `HTTP:80/ping`. Heat ignores the target, and asks for `/` on the instance port. */
export function probeOf(target: string): Probe {
  const [, scheme = 'HTTP', port, path] = /^(HTTPS?|TCP|SSL):(\d+)(\/.*)?$/i.exec(target) ?? []
  const type = scheme.toUpperCase().replace('SSL', 'TCP')
  return { type, port: port === undefined ? undefined : Number(port), path: type === 'TCP' ? undefined : (path ?? '/') }
}

/**
 * Data key: the load balancer is OVN's, which forwards TCP connections, picks a member by source address and port, and
 * probes with TCP on the member's own port. It refuses anything else.
 */
export const ON_OVN = 'ovn'

export interface ListenerPool {
  /** The port that the listener is on. */
  readonly listenerPort: number
  /** The properties that all members of the pool share. */
  readonly member: { readonly pool: string; readonly protocol_port: number; readonly monitor_port?: number }
}

export const poolKey = (listenerPort: number): string => `pool-${listenerPort}`

/** The Octavia pool behind each listener of a load balancer. */
export function poolsOf({ terms, data }: Pick<PeerResource, 'terms' | 'data'>): ListenerPool[] {
  const { Listeners: listeners, HealthCheck: check } = plainTerms(terms)
  const probed = probeOf(textOf(objectIn(check).Target)).port
  return objectsIn(listeners).map((listener) => {
    const [listenerPort, port] = [Number(listener.LoadBalancerPort), Number(listener.InstancePort)]
    const pool = partId(data, poolKey(listenerPort))
    return {
      listenerPort,
      member: { pool, protocol_port: port, monitor_port: probed === port || data.has(ON_OVN) ? undefined : probed },
    }
  })
}

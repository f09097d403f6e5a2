import type { PeerResource } from '../../../engine/resource/context.ts'
import type { JsonObject } from '../../../hot/value/plain.ts'
import { hasStatus } from '../../cloud/cloud-failure.ts'
import { plainTerms, type HookContext } from '../../common/hook-context.ts'
import { textOf } from '../../common/response.ts'
import { associatingResource, reconnect } from './routes.ts'
import { DISCONNECTED, pointAt } from './target.ts'
import { neutron } from '../../clients/neutron/api.ts'

/** The stack's floating IPs that point at these addresses of a port, each with the resource that says so. */
async function floatingIpsAt(port: HookContext, addresses: readonly string[]): Promise<[JsonObject, PeerResource][]> {
  const pointed = await neutron(port).list(['floatingips'], 'floatingips', { query: { port_id: port.id } })
  return pointed.flatMap((floatingIp): [JsonObject, PeerResource][] => {
    const holder = associatingResource(port, floatingIp)
    return holder && addresses.includes(textOf(floatingIp.fixed_ip_address)) ? [[floatingIp, holder]] : []
  })
}

/**
 * Runs a request that removes addresses from a port. Neutron would delete the port forwards to them, and leave floating
 * IPs on them or, since 2023.2, refuse. So the stack's own forwards and floating IPs are first marked as disconnected,
 * which makes their next update apply their properties again.
 */
export async function whileDisconnected<T>(
  port: HookContext,
  addresses: readonly string[],
  request: () => Promise<T>,
): Promise<T> {
  if (addresses.length === 0) return request()
  for (const forward of port.peersOfType('OS::Neutron::FloatingIPPortForward')) {
    const { internal_port, internal_ip_address } = plainTerms(forward.terms)
    if (internal_port === port.id && addresses.includes(textOf(internal_ip_address)))
      await port.save({ [DISCONNECTED]: true }, forward.id)
  }
  const found = await floatingIpsAt(port, addresses)
  for (const [floatingIp, holder] of found) {
    await port.save({ [DISCONNECTED]: true }, holder.id)
    await pointAt(port, floatingIp, {})
  }
  const reconnectAll = async (): Promise<void> => {
    // A holder that is being changed at this moment points it by itself.
    for (const [floatingIp] of found.filter(([each]) => !associatingResource(port, each)?.busy)) {
      // The new address may have no route yet, or the template may point the floating IP elsewhere.
      await reconnect(port, { ...floatingIp, port_id: null }).catch((error: unknown) => {
        if (!hasStatus(error, 400, 404, 409)) throw error
      })
    }
  }
  return request().finally(reconnectAll)
}

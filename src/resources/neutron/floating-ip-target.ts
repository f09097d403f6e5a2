import type { Claim } from '../../engine/resource-type.ts'
import type { JsonObject } from '../../hot/plain.ts'
import { canonical, rangeOf } from './addresses.ts'
import { idOf, textOf } from '../rest/response.ts'
import type { Session } from '../rest/notes.ts'
import { neutron } from './session.ts'

/** The note of a resource that has given its target up to a successor. */
export const RELEASED = 'released'

export interface Target {
  readonly port_id?: string
  readonly fixed_ip_address?: string
}

/** Each fixed address takes one floating IP. A target that names none may mean any of the port's. */
export function targetClaims({ port_id, fixed_ip_address }: Target): Claim[] {
  if (!port_id) return []
  const range = fixed_ip_address ? rangeOf(fixed_ip_address) : undefined
  return [{ key: `floating-ip-target:${port_id}`, releasable: true, ...(range && { range }) }]
}

/** Some releases of Neutron drop a floating IP's QoS policy on any update that does not repeat it. */
export function keptFields(floatingIp: JsonObject): JsonObject {
  return floatingIp.qos_policy_id ? { qos_policy_id: floatingIp.qos_policy_id } : {}
}

export function pointsAt(floatingIp: JsonObject, { port_id, fixed_ip_address }: Target): boolean {
  if (textOf(floatingIp.port_id) !== (port_id ?? '')) return false
  return !fixed_ip_address || canonical(textOf(floatingIp.fixed_ip_address)) === canonical(fixed_ip_address)
}

/** An empty target disassociates it. */
export async function pointAt(session: Session, floatingIp: JsonObject, target: Target): Promise<void> {
  if (pointsAt(floatingIp, target)) return
  const fields = { port_id: target.port_id || null, fixed_ip_address: target.fixed_ip_address || undefined }
  await neutron(session).put(['floatingips', idOf(floatingIp)], {
    floatingip: { ...keptFields(floatingIp), ...fields },
  })
}

/** Leaves a floating IP that is gone, or that has since been pointed elsewhere. */
export async function detach(session: Session, floatingIpId: string, port: string): Promise<void> {
  const live = await neutron(session).read('floatingips', floatingIpId)
  if (live?.port_id === port) await pointAt(session, live, {})
}

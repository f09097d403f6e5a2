import type { Change, Exclusive, ChangeMethod } from '../../../engine/resource/resource-type.ts'
import type { JsonObject } from '../../../hot/value/plain.ts'
import { objectsIn } from '../../../openstack/http/fields.ts'
import { canonicalAddress, rangeOf } from '../../common/addresses.ts'
import { idOf, textOf } from '../../common/response.ts'
import type { HookContext } from '../../common/hook-context.ts'
import { saveData } from '../../common/resource-data.ts'
import { neutron } from '../../clients/neutron/api.ts'

/** Data key: the resource has released its target to its replacement. */
export const RELEASED = 'released'
/** Data key: the port no longer has the address that the resource pointed at. */
export const DISCONNECTED = 'disconnected'

/** Applies `property` again if the resource has been disconnected. */
export function reconnecting(property: string): (change: Pick<Change, 'data'>) => ChangeMethod | undefined {
  return ({ data }) => (data.has(DISCONNECTED) ? { action: 'update', reapply: [property] } : undefined)
}

export async function markConnected(context: HookContext): Promise<void> {
  if (context.data.has(DISCONNECTED)) await saveData(context, DISCONNECTED, undefined)
}

export interface Target {
  readonly port_id?: string
  readonly fixed_ip_address?: string
}

/** Each fixed address takes one floating IP. A target that names none may mean any of the port's. */
export function targetExclusives({ port_id, fixed_ip_address }: Target): Exclusive[] {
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
  return (
    !fixed_ip_address || canonicalAddress(textOf(floatingIp.fixed_ip_address)) === canonicalAddress(fixed_ip_address)
  )
}

/** An empty target disassociates it. */
export async function pointAt(context: HookContext, floatingIp: JsonObject, target: Target): Promise<void> {
  if (pointsAt(floatingIp, target)) return
  const fields = { port_id: target.port_id || null, fixed_ip_address: target.fixed_ip_address || undefined }
  await neutron(context).put(['floatingips', idOf(floatingIp)], {
    floatingip: { ...keptFields(floatingIp), ...fields },
  })
}

/** Whether it points at an address that its port no longer has. */
export async function isStale(context: HookContext, floatingIp: JsonObject): Promise<boolean> {
  const port = floatingIp.port_id ? await neutron(context).read('ports', textOf(floatingIp.port_id)) : undefined
  return (
    port !== undefined &&
    !objectsIn(port.fixed_ips).some(({ ip_address }) => ip_address === floatingIp.fixed_ip_address)
  )
}

export function describeStale({ port_id: port, fixed_ip_address: address }: JsonObject): string {
  return `${textOf(port)}, at ${textOf(address)}, which the port no longer has`
}

/** Like `pointAt`, and also moves it off an address that its port no longer has. */
export async function repoint(context: HookContext, floatingIp: JsonObject, target: Target): Promise<void> {
  const stale = pointsAt(floatingIp, target) && (await isStale(context, floatingIp))
  // Neutron keeps the address while the port stays the same.
  if (stale) await pointAt(context, floatingIp, {})
  await pointAt(context, stale ? { ...floatingIp, port_id: null } : floatingIp, target)
  await markConnected(context)
}

/** Leaves a floating IP that is gone, or that has since been pointed elsewhere. */
export async function detach(context: HookContext, floatingIpId: string, port: string): Promise<void> {
  const live = await neutron(context).read('floatingips', floatingIpId)
  if (live?.port_id === port) await pointAt(context, live, {})
}

import { Failure } from '../../engine/model/failure.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { objectIn, objectsIn } from '../../openstack/http/fields.ts'
import { whileDisconnected } from './floating-ip/address-change.ts'
import { canonicalAddress, fixedIpExclusive } from '../common/addresses.ts'
import { textOf } from '../common/response.ts'
import type { HookContext } from '../common/hook-context.ts'
import { neutron } from '../clients/neutron/api.ts'

function isAmongKeys(port: JsonObject, address: JsonObject, keys: readonly string[]): boolean {
  return keys.includes(fixedIpExclusive(textOf(port.network_id), textOf(address.ip_address)).key)
}

async function setAddresses(context: HookContext, addresses: readonly JsonObject[]): Promise<void> {
  await neutron(context).put(['ports', context.id], { port: { fixed_ips: addresses } })
}

/** The port's addresses that these `fixed_ips` would take away. An entry with only a subnet keeps one in that subnet. */
function droppedBy(port: JsonObject | undefined, wanted: readonly JsonObject[]): string[] {
  const named = wanted.map(({ ip_address }) => canonicalAddress(textOf(ip_address)))
  const subnets = wanted.filter(({ ip_address }) => !ip_address).map(({ subnet_id }) => subnet_id)
  const unnamed = objectsIn(port?.fixed_ips).filter(
    ({ ip_address }) => !named.includes(canonicalAddress(textOf(ip_address))),
  )
  return [...Map.groupBy(unnamed, ({ subnet_id }) => subnet_id)].flatMap(([subnet, held]) =>
    held.length > subnets.filter((each) => each === subnet).length
      ? held.map(({ ip_address }) => textOf(ip_address))
      : [],
  )
}

/** Neutron accepts another subnet for an address that the port holds, and leaves the address where it was. */
export async function updatePort(context: HookContext, fields: JsonObject): Promise<void> {
  const api = neutron(context)
  const dropped = fields.fixed_ips ? droppedBy(await api.read('ports', context.id), objectsIn(fields.fixed_ips)) : []
  const { port } = await whileDisconnected(context, dropped, () => api.put(['ports', context.id], { port: fields }))
  const held = objectsIn(objectIn(port).fixed_ips)
  for (const { subnet_id, ip_address } of objectsIn(fields.fixed_ips)) {
    const [subnet, address] = [textOf(subnet_id), textOf(ip_address)]
    if (!subnet || !address) continue
    const found = held.find((each) => canonicalAddress(textOf(each.ip_address)) === canonicalAddress(address))
    if (!found || found.subnet_id === subnet) continue
    const message = `Neutron left the address ${address} in subnet ${textOf(found.subnet_id)}, and did not move it to ${subnet}.`
    throw new Failure('Rejected', message, {
      property: 'fixed_ips',
      hint: "Give the port an address in the new subnet's range.",
    })
  }
}

/** The port keeps its other addresses and its device. */
export async function releaseAddresses(context: HookContext, keys: readonly string[]): Promise<void> {
  const port = await neutron(context).read('ports', context.id)
  if (!port) return
  const held = objectsIn(port.fixed_ips)
  const kept = held.filter((address) => !isAmongKeys(port, address, keys))
  if (kept.length < held.length)
    await whileDisconnected(context, droppedBy(port, kept), () => setAddresses(context, kept))
}

export async function reclaimAddresses(
  context: HookContext,
  keys: readonly string[],
  wanted: readonly JsonObject[],
): Promise<void> {
  const port = await neutron(context).read('ports', context.id)
  if (!port) return
  const held = objectsIn(port.fixed_ips)
  const isHeld = (address: JsonObject): boolean =>
    held.some((each) => canonicalAddress(textOf(each.ip_address)) === canonicalAddress(textOf(address.ip_address)))
  const missing = wanted.filter((address) => isAmongKeys(port, address, keys) && !isHeld(address))
  if (missing.length > 0) await setAddresses(context, [...held, ...missing])
}

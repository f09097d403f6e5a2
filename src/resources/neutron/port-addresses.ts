import { Failure } from '../../engine/model/failure.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { objectIn, objectsIn } from '../../openstack/http/fields.ts'
import { whileDisconnected } from './floating-ip/address-change.ts'
import { canonicalAddress, fixedIpExclusive } from '../common/addresses.ts'
import { hasStatus } from '../cloud/cloud-failure.ts'
import { idOf, textOf } from '../common/response.ts'
import type { HookContext } from '../common/hook-context.ts'
import { neutron } from '../clients/neutron/api.ts'

function isAmongKeys(port: JsonObject, address: JsonObject, keys: readonly string[]): boolean {
  return keys.includes(fixedIpExclusive(textOf(port.network_id), textOf(address.ip_address)).key)
}

async function setAddresses(context: HookContext, addresses: readonly JsonObject[]): Promise<void> {
  await putPort(context, { fixed_ips: addresses })
}

/** Gives each of these addresses to an entry that has only its subnet. */
function withAddresses(wanted: readonly JsonObject[], held: readonly JsonObject[]): JsonObject[] {
  const left = [...held]
  return wanted.map((entry) => {
    const index = entry.ip_address ? -1 : left.findIndex(({ subnet_id }) => subnet_id === entry.subnet_id)
    return index < 0 ? entry : (left.splice(index, 1)[0] ?? entry)
  })
}

/**
 * Since 2023.2, Neutron refuses `fixed_ips` that do not spell out the address which a floating IP points at, even if the
 * port would keep it. Only a network's owner may spell one out, so that is not done from the start.
 */
async function putPort(context: HookContext, fields: JsonObject): Promise<JsonObject> {
  const api = neutron(context)
  try {
    return await api.put(['ports', context.id], { port: fields })
  } catch (error) {
    if (!fields.fixed_ips || !hasStatus(error, 400)) throw error
    const wanted = objectsIn(fields.fixed_ips)
    const pointed = await api.list(['floatingips'], 'floatingips', { query: { port_id: context.id } })
    const missedBy = (addresses: readonly JsonObject[]): JsonObject[] =>
      pointed.filter(({ fixed_ip_address }) => !addresses.some(({ ip_address }) => ip_address === fixed_ip_address))
    const needed = new Set(missedBy(wanted).map(({ fixed_ip_address }) => fixed_ip_address))
    if (needed.size === 0 || !/floating ip/i.test(error.message)) throw error
    const held = objectsIn((await api.read('ports', context.id))?.fixed_ips)
    const fixed_ips = withAddresses(
      wanted,
      held.filter(({ ip_address }) => needed.has(ip_address)),
    )
    const blockedBy = missedBy(fixed_ips).map((floatingIp) => ({ type: 'floating_ip', id: idOf(floatingIp) }))
    if (blockedBy.length === 0) return api.put(['ports', context.id], { port: { ...fields, fixed_ips } })
    const hint = 'Disassociate the floating IP first; the stack moves only its own.'
    throw new Failure('InUse', error.message, { ...error.details, property: 'fixed_ips', hint, blockedBy })
  }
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
  const { port } = await whileDisconnected(context, dropped, () => putPort(context, fields))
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

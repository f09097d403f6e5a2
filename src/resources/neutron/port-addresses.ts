import { Failure } from '../../engine/failure.ts'
import type { JsonObject } from '../../hot/plain.ts'
import { objectIn, objectsIn } from '../../openstack/fields.ts'
import { canonical, fixedIpClaim } from './addresses.ts'
import { textOf } from '../rest/response.ts'
import type { Session } from '../rest/notes.ts'
import { neutron } from './session.ts'

function isClaimed(port: JsonObject, address: JsonObject, keys: readonly string[]): boolean {
  return keys.includes(fixedIpClaim(textOf(port.network_id), textOf(address.ip_address)).key)
}

async function setAddresses(session: Session, addresses: readonly JsonObject[]): Promise<void> {
  await neutron(session).put(['ports', session.id], { port: { fixed_ips: addresses } })
}

/** Neutron accepts another subnet for an address that the port holds, and leaves the address where it was. */
export async function updatePort(session: Session, fields: JsonObject): Promise<void> {
  const { port } = await neutron(session).put(['ports', session.id], { port: fields })
  const held = objectsIn(objectIn(port).fixed_ips)
  for (const { subnet_id, ip_address } of objectsIn(fields.fixed_ips)) {
    const [subnet, address] = [textOf(subnet_id), textOf(ip_address)]
    if (!subnet || !address) continue
    const found = held.find((each) => canonical(textOf(each.ip_address)) === canonical(address))
    if (!found || found.subnet_id === subnet) continue
    const message = `Neutron left the address ${address} in subnet ${textOf(found.subnet_id)}, and did not move it to ${subnet}.`
    throw new Failure('Rejected', message, {
      property: 'fixed_ips',
      hint: "Give the port an address in the new subnet's range.",
    })
  }
}

/** The port keeps its other addresses, its device and its floating IPs. */
export async function releaseAddresses(session: Session, keys: readonly string[]): Promise<void> {
  const port = await neutron(session).read('ports', session.id)
  if (!port) return
  const held = objectsIn(port.fixed_ips)
  const kept = held.filter((address) => !isClaimed(port, address, keys))
  if (kept.length < held.length) await setAddresses(session, kept)
}

export async function reclaimAddresses(
  session: Session,
  keys: readonly string[],
  wanted: readonly JsonObject[],
): Promise<void> {
  const port = await neutron(session).read('ports', session.id)
  if (!port) return
  const held = objectsIn(port.fixed_ips)
  const isHeld = (address: JsonObject): boolean =>
    held.some((each) => canonical(textOf(each.ip_address)) === canonical(textOf(address.ip_address)))
  const missing = wanted.filter((address) => isClaimed(port, address, keys) && !isHeld(address))
  if (missing.length > 0) await setAddresses(session, [...held, ...missing])
}

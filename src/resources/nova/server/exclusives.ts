import { z } from 'zod'
import type { ResourceData } from '../../../engine/resource/context.ts'
import type { Exclusive } from '../../../engine/resource/resource-type.ts'
import { fromPlain } from '../../../hot/value/plain.ts'
import { reveal } from '../../../hot/value/value.ts'
import { attachVolume, detachVolume, volumeKey } from '../../clients/attachments.ts'
import { readVolume } from '../../clients/cinder.ts'
import { canonicalAddress, fixedIpExclusive } from '../../common/addresses.ts'
import { portExclusives } from '../../clients/neutron/port-schema.ts'
import { readServer, suspendAgain, whileChangeable } from '../../clients/nova.ts'
import { readData } from '../../common/resource-data.ts'
import { interfacesOf, servingPorts } from './port-matching.ts'
import { connect, recordIntent, unpointFloatingIp } from './networks.ts'
import {
  attachedPorts,
  deletePort,
  floatingIpsOn,
  hasAddress,
  pointFloatingIp,
  type Port,
  readFloatingIp,
  readPort,
  detachPort,
} from './ports.ts'
import { neutron } from '../../clients/neutron/api.ts'
import { mappedVolumes, preserveVolumes } from './volumes.ts'
import type { NetworkEntry, ServerContext, ServerProperties } from './schema.ts'

/** Where an address was before it was released, and the floating IPs that pointed at it. */
const releasedAddressShape = z.object({ port: z.string(), subnet: z.string(), floating: z.array(z.string()) })

function keysOf(
  entry: NetworkEntry,
  peer: ResourceData['peer'],
): Record<'port' | 'address' | 'mac' | 'floating', string[]> {
  const { fixed_ip: address, port, floating_ip: floating } = entry
  const mac = port ? undefined : entry.port_extra_properties?.mac_address
  // The network of a subnet from outside the stack is not known here.
  const network = entry.network || reveal(peer(entry.subnet ?? '')?.terms.get('network') ?? null)
  const places = [network, entry.subnet].filter((id) => typeof id === 'string').filter(Boolean)
  return {
    port: port ? [`port:${port}`] : [],
    address: address ? places.map((place) => fixedIpExclusive(place, address).key) : [],
    mac: mac
      ? places
          .flatMap((place) => portExclusives({ network: place, mac_address: mac }))
          .map((exclusive) => exclusive.key)
      : [],
    floating: floating ? [`floating-ip:${floating}`] : [],
  }
}

function allKeysOf(entry: NetworkEntry, peer: ResourceData['peer']): string[] {
  return Object.values(keysOf(entry, peer)).flat()
}

function isAmong(context: ServerContext, entry: NetworkEntry, keys: readonly string[]): boolean {
  return allKeysOf(entry, (id) => context.peer(id)).some((key) => keys.includes(key))
}

export function serverExclusives(properties: ServerProperties, peer: ResourceData['peer']): Exclusive[] {
  return [
    ...interfacesOf(properties)
      .flatMap((entry) => allKeysOf(entry, peer))
      .map((key) => ({ key, releasable: true })),
    ...mappedVolumes(properties).map((volume) => ({ key: volumeKey(volume.id), releasable: !volume.boots })),
  ]
}

/** The port stays plugged in without the address, so the guest keeps its interface and a rollback is exact. */
async function releaseAddress(context: ServerContext, port: Port, address: string): Promise<void> {
  const held = port.fixed_ips.find((ip) => canonicalAddress(ip.ip_address) === canonicalAddress(address))
  if (!held) return
  // Neutron keeps an address for as long as a floating IP points at it.
  const floating = (await floatingIpsOn(context, [port])).filter((ip) => ip.fixed_ip_address === held.ip_address)
  const earlier = readData(context, `lent:${address}`, releasedAddressShape)?.floating ?? []
  const released = { port: port.id, subnet: held.subnet_id, floating: [...earlier, ...floating.map((ip) => ip.id)] }
  await context.save({ [`lent:${address}`]: fromPlain(released) })
  for (const ip of floating) await pointFloatingIp(context, ip.id, null)
  await neutron(context).put(['ports', port.id], { port: { fixed_ips: port.fixed_ips.filter((ip) => ip !== held) } })
}

async function reclaimAddress(context: ServerContext, address: string): Promise<void> {
  const released = readData(context, `lent:${address}`, releasedAddressShape)
  if (!released) return
  const port = await readPort(context, released.port)
  if (port && !hasAddress(port, address)) {
    const addresses = [{ subnet_id: released.subnet, ip_address: address }, ...port.fixed_ips]
    await neutron(context).put(['ports', port.id], { port: { fixed_ips: addresses } })
  }
  for (const id of released.floating) {
    if (port && (await readFloatingIp(context, id))?.port_id === null)
      await pointFloatingIp(context, id, port.id, address)
  }
  await context.save({ [`lent:${address}`]: undefined })
}

/** A port whose address is no longer wanted matches no entry, so the next update is told to remove it. */
async function forgetAddresses(context: ServerContext, entries: readonly NetworkEntry[]): Promise<void> {
  for (const name of [...context.data.keys()].filter((key) => key.startsWith('lent:'))) {
    if (entries.some((entry) => name === `lent:${entry.fixed_ip}`)) continue
    await recordIntent(context, [{ port: readData(context, name, releasedAddressShape)?.port, floating_ip: undefined }])
    await context.save({ [name]: undefined })
  }
}

async function releaseInterface(
  context: ServerContext,
  entry: NetworkEntry,
  port: Port,
  keys: readonly string[],
): Promise<void> {
  const asked = (kind: keyof ReturnType<typeof keysOf>): boolean =>
    keysOf(entry, (id) => context.peer(id))[kind].some((key) => keys.includes(key))
  if (entry.floating_ip) await unpointFloatingIp(context, entry.floating_ip, [port])
  if (asked('port'))
    await whileChangeable(context, context.id, () => detachPort(context, port.id), { evenBroken: true })
  // A bound port cannot change its MAC address. Nova unplugs a port that is deleted.
  else if (asked('mac')) await deletePort(context, port.id)
  else if (asked('address') && entry.fixed_ip) await releaseAddress(context, port, entry.fixed_ip)
}

export async function releaseServer(context: ServerContext, keys: readonly string[]): Promise<void> {
  for (const [entry, port] of servingPorts(context, interfacesOf(context.properties), await attachedPorts(context))) {
    if (isAmong(context, entry, keys)) await releaseInterface(context, entry, port, keys)
  }
  for (const { id } of mappedVolumes(context.properties)) {
    if (!keys.includes(volumeKey(id))) continue
    if ((await readVolume(context, id))?.multiattach) await preserveVolumes(context, [volumeKey(id)])
    else await detachVolume(context, context.id, id)
  }
  await suspendAgain(context, context.id)
}

export async function reclaimServer(context: ServerContext, keys: readonly string[]): Promise<void> {
  if (!(await readServer(context, context.id))) return
  const all = interfacesOf(context.properties)
  const entries = all.filter((entry) => isAmong(context, entry, keys))
  for (const entry of entries) if (entry.fixed_ip) await reclaimAddress(context, entry.fixed_ip)
  await forgetAddresses(context, all)
  if (entries.length > 0) {
    const serving = servingPorts(context, all, await attachedPorts(context))
    await whileChangeable(context, context.id, () => connect(context, entries, serving))
  }
  for (const { id, device, deleteOnTermination } of mappedVolumes(context.properties)) {
    if (keys.includes(volumeKey(id)))
      await attachVolume(context, id, { server: context.id, device, deleteOnTermination })
  }
}

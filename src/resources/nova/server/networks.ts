import { z } from 'zod'
import { Failure } from '../../../engine/model/failure.ts'
import type { Json, JsonObject } from '../../../hot/value/plain.ts'
import { canonicalAddress } from '../../common/addresses.ts'
import { nova, type Server } from '../../clients/nova.ts'
import { readData } from '../../common/resource-data.ts'
import { noteLostPortRequest, requestPort } from './late-ports.ts'
import { fits, interfacesOf, isAutomatic, matchEntries, servingPorts } from './port-matching.ts'
import {
  hasChosenGroups,
  hasPortSecurity,
  securityGroupNames,
  statedSecurity,
  unfilteredFailure,
} from './port-security.ts'
import { canChangePort, changePort, keepSettingsOf, storedSettings } from './port-settings.ts'
import {
  attachedPorts,
  createOwnPort,
  deletePort,
  isOwnPort,
  needsOwnPort,
  networkOf,
  ownDescription,
  ownPorts,
  attachPort,
  pointFloatingIp,
  type Port,
  readFloatingIp,
  readPort,
  settingsOf,
  detachPort,
} from './ports.ts'
import { neutron } from '../../clients/neutron/api.ts'
import type { NetworkEntry, ServerContext, ServerProperties } from './schema.ts'

const ids = z.array(z.string())

/** The networks that Nova would choose from. */
async function availableNetworks(context: ServerContext): Promise<string[]> {
  const queries = [{ project_id: context.cloud.projectId, shared: false, admin_state_up: true }, { shared: true }]
  const lists = await Promise.all(queries.map((query) => neutron(context).list(['networks'], 'networks', { query })))
  return ids.parse(lists.flat().map((network) => network['id']))
}

/** Whether the server names groups, and one of these interfaces is on a network that has no port security. Throws if none could take the groups. */
async function needsOwnPortsForGroups(context: ServerContext, entries: readonly NetworkEntry[]): Promise<boolean> {
  if (!hasChosenGroups(context)) return false
  const networks = await Promise.all(entries.map((entry) => networkOf(context, entry)))
  const secured = await Promise.all(networks.map((network) => hasPortSecurity(context, network)))
  if (!secured.includes(false)) return false
  if (secured.includes(true) || entries.some((entry) => statedSecurity(entry) !== undefined)) return true
  throw unfilteredFailure(networks)
}

async function automaticNetworks(context: ServerContext): Promise<Json | undefined> {
  const asked = context.properties.networks?.[0]?.allocate_network
  if (asked === 'none' || (asked && !hasChosenGroups(context))) return asked
  if (!asked && !(await nova(context).supports('2.37'))) return undefined
  const available = await availableNetworks(context)
  if (hasChosenGroups(context) && available.length === 1 && !(await hasPortSecurity(context, available[0])))
    throw unfilteredFailure(available)
  // With nothing to choose from, `auto` would build a network and a router that no stack owns.
  return asked ?? (available.length > 0 ? 'auto' : 'none')
}

/** The `networks` and `security_groups` of the boot request. Makes the server's own ports, unless an earlier attempt did. */
export async function bootNetworking(context: ServerContext): Promise<JsonObject> {
  const entries = interfacesOf(context.properties)
  // Nova fails a build that has groups and any network without port security, even if it is given the port on that
  // network. So the server then makes every port itself, and puts the groups on those that can take them.
  const makesAll = await needsOwnPortsForGroups(context, entries)
  const groups = makesAll ? [] : securityGroupNames(context)
  const own = entries.filter((entry) => needsOwnPort(entry) || (makesAll && !entry.port))
  return {
    security_groups: groups.length > 0 ? groups.map((name) => ({ name })) : undefined,
    networks: await (entries.length > 0 ? bootInterfaces(context, entries, own) : automaticNetworks(context)),
  }
}

async function bootInterfaces(
  context: ServerContext,
  entries: readonly NetworkEntry[],
  own: readonly NetworkEntry[],
): Promise<Json> {
  const made = servingPorts(context, own, await ownPorts(context))
  const requested: Json[] = []
  for (const [index, entry] of entries.entries()) {
    const port = own.includes(entry) ? (made.get(entry) ?? (await createOwnPort(context, entry, index))).id : entry.port
    if (port && entry.floating_ip) await pointFloatingIp(context, entry.floating_ip, port, entry.fixed_ip)
    const place = port ? { port } : { uuid: entry.network, fixed_ip: entry.fixed_ip || undefined }
    requested.push({ ...place, tag: entry.tag || undefined })
  }
  return requested
}

/** A port whose creating request landed late, or that an interrupted update never attached. */
export async function deleteUnattachedPorts(context: ServerContext): Promise<void> {
  for (const port of await ownPorts(context)) if (!port.device_id) await deletePort(context, port.id)
}

/** Leaves alone a floating IP that has moved on to another port. */
export async function unpointFloatingIp(context: ServerContext, id: string, ports: readonly Port[]): Promise<void> {
  const target = (await readFloatingIp(context, id))?.port_id
  if (ports.some((port) => port.id === target)) await pointFloatingIp(context, id, null)
}

/** Attaches a port for each entry that has none, and points the floating IPs. */
export async function connect(
  context: ServerContext,
  entries: readonly NetworkEntry[],
  serving: ReadonlyMap<NetworkEntry, Port>,
): Promise<void> {
  await noteLostPortRequest(context)
  const lacking = entries.filter((entry) => !serving.has(entry) && !entry.port)
  const unattached = servingPorts(
    context,
    lacking,
    (await ownPorts(context)).filter((port) => !port.device_id),
  )
  for (const [index, entry] of entries.entries()) {
    const port =
      entry.port || (serving.get(entry) ?? unattached.get(entry) ?? (await requestPort(context, entry, index))).id
    if (!serving.has(entry)) await attachPort(context, port, entry.tag)
    if (entry.floating_ip) await pointFloatingIp(context, entry.floating_ip, port, entry.fixed_ip)
  }
}

async function wantedInterfaces(context: ServerContext): Promise<NetworkEntry[]> {
  if (!isAutomatic(context.properties)) return interfacesOf(context.properties)
  const networks = await availableNetworks(context)
  if (networks.length > 1) {
    const message = `The project has several networks, so networks must name one of: ${networks.join(', ')}`
    throw new Failure('Template', message, { property: 'networks' })
  }
  const rest = { uuid: undefined, allocate_network: undefined, port: undefined, port_extra_properties: undefined }
  const unset = { ...rest, subnet: undefined, fixed_ip: undefined, floating_ip: undefined, tag: undefined }
  return networks.map((network) => ({ ...unset, network }))
}

/** The attached ports that the template accounts for, with the entry that each served. The rest are someone else's. */
function managedPorts(
  context: ServerContext,
  before: ServerProperties,
  attached: readonly Port[],
): Map<Port, NetworkEntry | undefined> {
  const named = readData(context, 'plugging', ids) ?? []
  const ours = attached.filter(
    (port) =>
      isAutomatic(before) || isOwnPort(context, port) || storedSettings(context, port) || named.includes(port.id),
  )
  const entries = interfacesOf(before)
  const candidates = attached.filter(
    (port) => !named.includes(port.id) || entries.some((entry) => entry.port === port.id),
  )
  return new Map([
    ...ours.map((port) => [port, undefined] as const),
    ...[...servingPorts(context, entries, candidates)].map(([entry, port]) => [port, entry] as const),
  ])
}

/** Saves what an update is about to connect, so that it can be undone even if the update never completes. */
export async function recordIntent(
  context: ServerContext,
  wanted: readonly Pick<NetworkEntry, 'port' | 'floating_ip'>[],
): Promise<void> {
  const merged = (name: string, more: (string | undefined)[]): string[] => [
    ...new Set([...(readData(context, name, ids) ?? []), ...more.flatMap((id) => id || [])]),
  ]
  const plugging = merged(
    'plugging',
    wanted.map((entry) => entry.port),
  )
  const pointing = merged(
    'pointing',
    wanted.map((entry) => entry.floating_ip),
  )
  await context.save({ plugging, pointing })
}

/** For the entries that no port serves as it is, the ports that can be changed to. */
async function portsToChange(
  context: ServerContext,
  wanted: readonly NetworkEntry[],
  ours: ReadonlyMap<Port, NetworkEntry | undefined>,
  exact: ReadonlyMap<NetworkEntry, Port>,
): Promise<Map<NetworkEntry, Port>> {
  const open = wanted.filter((entry) => !entry.port && !exact.has(entry))
  if (open.length === 0) return new Map()
  const taken = [...(readData(context, 'plugging', ids) ?? []), ...[...exact.values()].map((port) => port.id)]
  // An interrupted change may have left a port unplugged.
  const unplugged = (await ownPorts(context)).filter((port) => !port.device_id && storedSettings(context, port))
  const free = [...ours.keys(), ...unplugged].filter((port) => !taken.includes(port.id) && !ours.get(port)?.port)
  const networks = new Map(
    await Promise.all(open.map(async (entry) => [entry, await networkOf(context, entry)] as const)),
  )
  return matchEntries(open, free, (entry, port) => {
    const placed = networks.get(entry) === port.network_id && (port.fixed_ips.length === 0 || fits(entry, port))
    return placed && canChangePort(context, port, ours.get(port), entry)
  })
}

/** Brings the interfaces from whatever they are now to what the properties ask for. */
export async function updateNetworks(context: ServerContext, before: ServerProperties): Promise<void> {
  await noteLostPortRequest(context)
  if (isAutomatic(before) && isAutomatic(context.properties) && !context.data.has('plugging')) return
  const wanted = await wantedInterfaces(context)
  await recordIntent(context, wanted)
  const attached = await attachedPorts(context)
  const ours = managedPorts(context, before, attached)
  const named = readData(context, 'plugging', ids) ?? []
  const exact = matchEntries(wanted, attached, (entry, port) => {
    const served = ours.get(port)
    if (!fits(entry, port)) return false
    if (!entry.port && isOwnPort(context, port)) return port.description === ownDescription(context, entry)
    if (!entry.port && (!ours.has(port) || served?.port || named.includes(port.id))) return false
    return served
      ? settingsOf(served) === settingsOf(entry)
      : Boolean(entry.port) || !(entry.tag || entry.port_extra_properties)
  })
  const changing = await portsToChange(context, wanted, ours, exact)
  const serving = new Map([...exact, ...changing])
  // This throws before anything is unplugged, if none of the new interfaces could take the server's groups.
  if (serving.size === 0) await needsOwnPortsForGroups(context, wanted)
  const pointed = [
    ...interfacesOf(before).flatMap((entry) => entry.floating_ip || []),
    ...(readData(context, 'pointing', ids) ?? []),
  ]
  for (const id of new Set(pointed)) {
    if (!wanted.some((entry) => entry.floating_ip === id)) await unpointFloatingIp(context, id, attached)
  }
  const kept = new Set(serving.values())
  const removed = [...ours].filter(([port]) => !kept.has(port))
  await recordAdoptedPorts(context, removed)
  for (const [port] of removed) await detachPort(context, port.id)
  await deleteAdoptedPorts(context)
  for (const [entry, port] of serving) {
    if (changing.has(entry) || (!entry.port && storedSettings(context, port)))
      await changePort(context, port, ours.get(port), entry)
  }
  await deleteUnattachedPorts(context)
  await connect(context, wanted, serving)
  await keepSettingsOf(context, [...kept])
  await context.save({ plugging: undefined, pointing: undefined })
}

/** An adopted server's own ports carry no marker, and cannot be told from others once they are detached. */
async function recordAdoptedPorts(
  context: ServerContext,
  served: readonly (readonly [Port, NetworkEntry | undefined])[],
): Promise<void> {
  const found = served.filter(([port, entry]) => entry && needsOwnPort(entry) && !isOwnPort(context, port))
  if (found.length === 0) return
  await context.save({ inherited: [...(readData(context, 'inherited', ids) ?? []), ...found.map(([port]) => port.id)] })
}

async function deleteAdoptedPorts(context: ServerContext): Promise<void> {
  for (const id of readData(context, 'inherited', ids) ?? []) {
    const port = await readPort(context, id)
    if (port && !port.device_id) await deletePort(context, id)
  }
}

/** What must be done while the ports are still on the server that is about to be deleted. */
export async function disconnect(context: ServerContext): Promise<void> {
  const entries = interfacesOf(context.properties)
  if (!entries.some((entry) => entry.floating_ip || (context.foreign && needsOwnPort(entry)))) return
  const attached = await attachedPorts(context)
  for (const entry of entries) if (entry.floating_ip) await unpointFloatingIp(context, entry.floating_ip, attached)
  await recordAdoptedPorts(
    context,
    [...servingPorts(context, entries, attached)].map(([entry, port]) => [port, entry]),
  )
}

export async function deleteOwnPorts(context: ServerContext): Promise<void> {
  await deleteAdoptedPorts(context)
  for (const port of await ownPorts(context)) {
    if (!port.device_id || port.device_id === context.id) await deletePort(context, port.id)
  }
}

/** A cheap check from the server's addresses and batched reads. It may return false for a server that is connected. */
async function looksConnected(context: ServerContext, server: Server, entry: NetworkEntry): Promise<boolean> {
  if (entry.port) return (await readPort(context, entry.port))?.device_id === server.id
  const addresses = Object.values(server.addresses).flat()
  const interfaces = new Set(addresses.map((address) => address['OS-EXT-IPS-MAC:mac_addr']))
  if (interfaces.size !== interfacesOf(context.properties).length) return false
  const wanted = entry.fixed_ip && canonicalAddress(entry.fixed_ip)
  return !wanted || addresses.some((address) => canonicalAddress(address.addr) === wanted)
}

async function isPointedAt(context: ServerContext, floatingIp: string): Promise<boolean> {
  const port = (await readFloatingIp(context, floatingIp))?.port_id
  return Boolean(port && (await readPort(context, port))?.device_id === context.id)
}

/** An interface that someone else added is not drift, since no update would remove it. */
export async function networksDiffer(context: ServerContext, server: Server): Promise<boolean> {
  const entries = interfacesOf(context.properties)
  const [pointed, connected] = await Promise.all([
    Promise.all(entries.flatMap((entry) => entry.floating_ip || []).map((id) => isPointedAt(context, id))),
    Promise.all(entries.map((entry) => looksConnected(context, server, entry))),
  ])
  if (pointed.includes(false)) return true
  return connected.includes(false) && matchEntries(entries, await attachedPorts(context), fits).size < entries.length
}

import { createHash } from 'node:crypto'
import { z } from 'zod'
import { Failure } from '../../../engine/model/failure.ts'
import { poll } from '../../../engine/resource/poll.ts'
import type { ResourceContext, ResourceData } from '../../../engine/resource/context.ts'
import { dumps } from '../../../hot/value/json.ts'
import { fromPlain, type JsonObject } from '../../../hot/value/plain.ts'
import type { Term } from '../../../hot/value/value.ts'
import type { Cloud, RequestOptions } from '../../cloud/cloud.ts'
import { hasStatus } from '../../cloud/cloud-failure.ts'
import { markerIn, markText, unmarkText } from '../../common/marker.ts'
import { canonicalAddress } from '../../common/addresses.ts'
import { portBody } from '../../clients/neutron/port-schema.ts'
import { textIn } from '../../../openstack/http/fields.ts'
import { deadline } from '../../clients/deadline.ts'
import { lastAction, nova, retryWhileBusy, requireMicroversion } from '../../clients/nova.ts'
import { readData } from '../../common/resource-data.ts'
import { hasPortSecurity, securityGroupIds, statedSecurity } from './port-security.ts'
import type { NetworkEntry, ServerContext } from './schema.ts'
import { neutron } from '../../clients/neutron/api.ts'

/** Most guests release an interface within this time, so Nova's record of the action is not read before. */
const USUAL_DETACH_MILLIS = 2000
/** Nova's libvirt driver asks the guest 8 times, 20 seconds apart, before it records a failure. */
const MAX_DETACH_MINUTES = 5

const portShape = z.object({
  id: z.string(),
  network_id: z.string(),
  device_id: z.string(),
  mac_address: z.string(),
  'binding:vnic_type': z.string().default('normal'),
  port_security_enabled: z.boolean().default(true),
  description: z.string().nullish(),
  created_at: z.string().default(''),
  fixed_ips: z.array(z.object({ subnet_id: z.string(), ip_address: z.string() })),
})
export type Port = z.infer<typeof portShape>

const floatingShape = z.object({
  id: z.string(),
  floating_ip_address: z.string(),
  fixed_ip_address: z.string().nullable(),
  port_id: z.string().nullable(),
})
export type FloatingIp = z.infer<typeof floatingShape>

export function hasAddress(port: Port, address: string): boolean {
  return port.fixed_ips.some((ip) => canonicalAddress(ip.ip_address) === canonicalAddress(address))
}

export async function readPort(context: ResourceContext<Cloud>, id: string): Promise<Port | undefined> {
  return portShape.optional().parse(await neutron(context).read('ports', id))
}

async function listPorts(context: ResourceContext<Cloud>, query: RequestOptions['query']): Promise<Port[]> {
  const ports = z.array(portShape).parse(await neutron(context).list(['ports'], 'ports', { query }))
  return ports.toSorted((a, b) => a.created_at.localeCompare(b.created_at))
}

/** Oldest first. */
export function attachedPorts(context: ResourceContext<Cloud>): Promise<Port[]> {
  return listPorts(context, { device_id: context.id })
}

export async function readFloatingIp(context: ResourceContext<Cloud>, id: string): Promise<FloatingIp | undefined> {
  return floatingShape.optional().parse(await neutron(context).read('floatingips', id))
}

export async function floatingIpsOn(context: ResourceContext<Cloud>, ports: readonly Port[]): Promise<FloatingIp[]> {
  if (ports.length === 0) return []
  const query = { port_id: ports.map((port) => port.id) }
  try {
    return z.array(floatingShape).parse(await neutron(context).list(['floatingips'], 'floatingips', { query }))
  } catch (error) {
    // A cloud of provider networks alone has no such collection.
    if (hasStatus(error, 404)) return []
    throw error
  }
}

export async function pointFloatingIp(
  context: ResourceContext<Cloud>,
  id: string,
  port: string | null,
  address?: string,
): Promise<void> {
  await neutron(context).put(['floatingips', id], {
    floatingip: { port_id: port, fixed_ip_address: address || undefined },
  })
}

/** Nova makes a port itself when a network and an address say all there is to say. */
export function needsOwnPort(entry: NetworkEntry): boolean {
  return !entry.port && Boolean(entry.subnet || entry.port_extra_properties)
}

/** Stands for the settings of an interface that cannot be compared with the cloud. */
export function settingsOf(entry: NetworkEntry): string {
  const settings = fromPlain([entry.tag || null, (!entry.port && entry.port_extra_properties) || null])
  return createHash('sha256')
    .update(dumps(settings, { sortKeys: true }))
    .digest('hex')
    .slice(0, 8)
}

function givenSettings(entry: NetworkEntry): JsonObject {
  return entry.port_extra_properties ? portBody(entry.port_extra_properties) : {}
}

export function givenDescription(entry: NetworkEntry): string | undefined {
  return textIn(givenSettings(entry)['description'])
}

export function vnicTypeOf(entry: NetworkEntry): string {
  return textIn(givenSettings(entry)['binding:vnic_type']) ?? 'normal'
}

export function requestedAddress({ subnet, fixed_ip: address }: NetworkEntry): JsonObject | undefined {
  return subnet || address ? { subnet_id: subnet || undefined, ip_address: address || undefined } : undefined
}

/** The server's key and the entry's settings, by which a port that the server made is found again. */
export function ownDescription(context: ServerContext, entry: NetworkEntry): string {
  return markText(givenDescription(entry), `${context.key}-${settingsOf(entry)}`)
}

function ownDescriptions(known: Pick<ResourceData, 'data'>): string[] {
  return readData(known, 'portDescriptions', z.array(z.string())) ?? []
}

/** Gives the description for the entry's port, once a port that has it would be found. */
export async function recordOwnDescription(context: ServerContext, entry: NetworkEntry): Promise<string> {
  const description = ownDescription(context, entry)
  const known = ownDescriptions(context)
  if (!known.includes(description)) await context.save({ portDescriptions: [...known, description] })
  return description
}

export function madePortFor(known: Pick<ResourceData, 'data'>, entry: NetworkEntry): boolean {
  return ownDescriptions(known).some((description) => markerIn(description)?.endsWith(`-${settingsOf(entry)}`))
}

export function isOwnPort(context: ServerContext, port: Port): boolean {
  return ownDescriptions(context).includes(port.description ?? '')
}

/** The ports that this server made, attached or not. */
export async function ownPorts(context: ServerContext): Promise<Port[]> {
  const description = ownDescriptions(context)
  if (description.length === 0) return []
  return (await listPorts(context, { description })).filter((port) => isOwnPort(context, port))
}

/** The data with which an adopted or recovered server owns the ports that it created. An external server owns none. */
export async function ownPortsData(context: ServerContext): Promise<Record<string, Term>> {
  const descriptions = (context.terms.size > 0 ? await attachedPorts(context) : [])
    .flatMap((port) => port.description ?? [])
    .filter((description) => markerIn(description)?.startsWith(`${context.key}-`))
  return descriptions.length > 0 ? { portDescriptions: [...new Set(descriptions)] } : {}
}

export async function unmarkOwnPorts(context: ServerContext): Promise<void> {
  for (const { id, description } of await ownPorts(context))
    await neutron(context).put(['ports', id], { port: { description: unmarkText(description ?? '') } })
}

export async function networkOf(context: ServerContext, entry: NetworkEntry): Promise<string | undefined> {
  if (!entry.subnet) return entry.network
  const subnet = z
    .object({ network_id: z.string() })
    .optional()
    .parse(await neutron(context).read('subnets', entry.subnet))
  if (subnet && (!entry.network || entry.network === subnet.network_id)) return subnet.network_id
  const problem = subnet ? `is not on network ${entry.network}` : 'does not exist'
  throw new Failure('Template', `Subnet ${entry.subnet} ${problem}`, { property: 'networks' })
}

export async function createOwnPort(context: ServerContext, entry: NetworkEntry, index: number): Promise<Port> {
  const description = await recordOwnDescription(context, entry)
  const [network, chosen] = await Promise.all([networkOf(context, entry), securityGroupIds(context)])
  // Neutron refuses groups for a port without port security.
  const groups = chosen.length > 0 && (statedSecurity(entry) ?? (await hasPortSecurity(context, network))) ? chosen : []
  const address = requestedAddress(entry)
  const port = {
    name: `${context.physicalName.slice(-240)}-port-${index}`,
    network_id: network,
    ...givenSettings(entry),
    ...(groups.length > 0 && { security_groups: groups }),
    ...(address && !entry.port_extra_properties?.no_fixed_ips && { fixed_ips: [address] }),
    description,
  }
  return portShape.parse((await neutron(context).post(['ports'], { port }))['port'])
}

export async function deletePort(context: ResourceContext<Cloud>, id: string): Promise<void> {
  await neutron(context).delete(['ports', id])
}

/** Nova answers once the port is plugged in. */
export async function attachPort(context: ServerContext, port: string, tag: string | undefined): Promise<void> {
  if (tag) await requireMicroversion(nova(context), '2.49', 'networks')
  const body = { interfaceAttachment: { port_id: port, tag: tag || undefined } }
  await retryWhileBusy(context, context.id, async () => {
    if ((await readPort(context, port))?.device_id === context.id) return
    await nova(context).post(['servers', context.id, 'os-interface'], body)
  })
}

function unreleasedFailure(context: ServerContext, port: string, cause: string, requestId?: string): Failure {
  return new Failure('Rejected', `Server ${context.id} did not release port ${port}: ${cause}`, {
    requestId,
    hint: 'A guest that is still booting, has hung or lacks hot-plugging keeps its interface. Stop the server, then retry.',
  })
}

/** Nova accepts the request at once, and a later failure shows only in its action. It deletes a port that it made itself. */
export async function detachPort(context: ServerContext, port: string): Promise<void> {
  await retryWhileBusy(context, context.id, () => nova(context).delete(['servers', context.id, 'os-interface', port]))
  const [isSlow, isOverdue] = [deadline(context, USUAL_DETACH_MILLIS), deadline(context, MAX_DETACH_MINUTES * 60_000)]
  await poll(context, `port ${port} to leave server ${context.id}`, async () => {
    const action = isSlow() ? await lastAction(context, context.id, 'detach_interface') : undefined
    if ((await readPort(context, port))?.device_id !== context.id) return true
    if (action?.message === 'Error') {
      const cause = action.events?.find(({ details }) => details)?.details ?? 'Nova recorded that the detachment failed'
      throw unreleasedFailure(context, port, cause, action.request_id)
    }
    if (!isOverdue()) return false
    const cause = `Nova has not carried out the request in ${MAX_DETACH_MINUTES} minutes, so its host may be down`
    throw unreleasedFailure(context, port, cause, action?.request_id)
  })
}

import { z } from 'zod'
import type { DataPatch } from '../../../engine/resource/context.ts'
import { fromPlain, type JsonObject } from '../../../hot/value/plain.ts'
import { Part } from '../../alias/part.ts'
import { canonicalMac } from '../../common/addresses.ts'
import { port as portType } from '../../neutron/port.ts'
import { extraPortProperties } from '../../clients/neutron/port-schema.ts'
import { textsOf } from '../../common/response.ts'
import { readData } from '../../common/resource-data.ts'
import {
  givenDescription,
  isOwnPort,
  recordOwnDescription,
  attachPort,
  type Port,
  requestedAddress,
  settingsOf,
  detachPort,
  vnicTypeOf,
} from './ports.ts'
import { neutron } from '../../clients/neutron/api.ts'
import { hasPortSecurity, securityGroupIds, statedSecurity } from './port-security.ts'
import type { NetworkEntry, ServerContext } from './schema.ts'

const SETTINGS_PREFIX = 'settings:'

/**
 * Of a port that was changed in place. `tag` is null while it is not known which tag the port was plugged in with.
 * `secured` is whether the port has port security when its entry does not say.
 */
const storedSettingsShape = z.object({
  settings: z.string(),
  tag: z.string().nullable(),
  described: z.boolean(),
  secured: z.boolean().optional(),
})
type StoredSettings = z.infer<typeof storedSettingsShape>

export function storedSettings(context: ServerContext, port: Pick<Port, 'id'>): StoredSettings | undefined {
  return readData(context, SETTINGS_PREFIX + port.id, storedSettingsShape)
}

function partFor(context: ServerContext, id: string): Part {
  return new Part(context, `port-${id}`, portType)
}

/** Nova takes a tag, and Neutron a vNIC type, only for a port that is not plugged in. */
function mustReplug(
  context: ServerContext,
  port: Port,
  served: NetworkEntry | undefined,
  entry: NetworkEntry,
): boolean {
  const stored = storedSettings(context, port)
  const unknown = isOwnPort(context, port) ? null : ''
  const tag = stored ? stored.tag : served ? (served.tag ?? '') : unknown
  return !port.device_id || tag !== (entry.tag ?? '') || port['binding:vnic_type'] !== vnicTypeOf(entry)
}

/** Only an administrator may change a MAC address, and Nova deletes a port of its own making when it is unplugged. */
export function canChangePort(
  context: ServerContext,
  port: Port,
  served: NetworkEntry | undefined,
  entry: NetworkEntry,
): boolean {
  const mac = entry.port_extra_properties?.mac_address
  if (mac && canonicalMac(mac) !== canonicalMac(port.mac_address)) return false
  return isOwnPort(context, port) || !mustReplug(context, port, served, entry)
}

/** As an OS::Neutron::Port would have them. Addresses and the description are changed apart. */
async function portProperties(
  context: ServerContext,
  port: Port,
  entry: NetworkEntry | undefined,
  secured: boolean,
): Promise<object> {
  const { mac_address: _, no_fixed_ips: __, value_specs: specs, ...settings } = entry?.port_extra_properties ?? {}
  const groups = (statedSecurity(entry) ?? secured) ? await securityGroupIds(context) : []
  return {
    ...settings,
    network: port.network_id,
    security_groups: groups.length > 0 ? groups : undefined,
    value_specs: new Map([...(specs ?? [])].filter(([field]) => field !== 'description')),
  }
}

async function addressChange(context: ServerContext, port: Port, entry: NetworkEntry): Promise<JsonObject> {
  const wantsNone = entry.port_extra_properties?.no_fixed_ips === true
  if (wantsNone === (port.fixed_ips.length === 0)) return {}
  if (wantsNone) return { fixed_ips: [] }
  const requested = requestedAddress(entry)
  if (requested) return { fixed_ips: [requested] }
  const subnets = textsOf((await neutron(context).read('networks', port.network_id))?.subnets)
  return { fixed_ips: subnets.slice(0, 1).map((id) => ({ subnet_id: id })) }
}

/** Gives a port the entry's settings. `served` is the entry that it had, if that is known. May be repeated. */
export async function changePort(
  context: ServerContext,
  port: Port,
  served: NetworkEntry | undefined,
  entry: NetworkEntry,
): Promise<void> {
  const part = partFor(context, port.id)
  const earlier = storedSettings(context, port)
  const replug = mustReplug(context, port, served, entry)
  const described = [served, entry].some((each) => each && givenDescription(each)) || earlier?.described === true
  // A port keeps the default that its network had when the port was made.
  const hasDefault = served !== undefined && statedSecurity(served) === undefined
  const secured =
    earlier?.secured ?? (hasDefault ? port.port_security_enabled : await hasPortSecurity(context, port.network_id))
  const stored = (tag: string | null): DataPatch => ({
    [SETTINGS_PREFIX + port.id]: fromPlain({ settings: settingsOf(entry), tag, described, secured }),
  })
  const unsure = served ? [] : Object.keys(extraPortProperties)
  const first = earlier
    ? []
    : [part.adoptionEntry(port.id, await portProperties(context, port, served, secured), unsure)]
  await context.save({ ...Object.fromEntries(first), ...stored(replug ? null : (entry.tag ?? '')) })

  if (replug && port.device_id) await detachPort(context, port.id)
  await part.update(await portProperties(context, port, entry, secured))
  const plain = described ? (givenDescription(entry) ?? '') : port.description
  const description = isOwnPort(context, port) ? await recordOwnDescription(context, entry) : plain
  const rest = {
    ...(await addressChange(context, port, entry)),
    ...(description !== port.description && { description }),
  }
  if (Object.keys(rest).length > 0) await neutron(context).put(['ports', port.id], { port: rest })
  if (!replug) return
  await attachPort(context, port.id, entry.tag)
  await context.save(stored(entry.tag ?? ''))
}

/** Deletes the stored settings of all other ports. */
export async function keepSettingsOf(context: ServerContext, ports: readonly Port[]): Promise<void> {
  const stored = [...context.data.keys()]
    .filter((name) => name.startsWith(SETTINGS_PREFIX))
    .map((name) => name.slice(SETTINGS_PREFIX.length))
  for (const id of stored.filter((each) => !ports.some((port) => port.id === each)))
    await context.save({ [SETTINGS_PREFIX + id]: undefined, ...partFor(context, id).removalPatch() })
}

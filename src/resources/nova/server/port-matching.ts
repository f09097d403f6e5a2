import { storedSettings } from './port-settings.ts'
import { hasAddress, isOwnPort, ownDescription, type Port, settingsOf } from './ports.ts'
import type { NetworkEntry, ServerContext, ServerProperties } from './schema.ts'

export function interfacesOf({ networks = [] }: ServerProperties): NetworkEntry[] {
  return networks.filter((entry) => !entry.allocate_network)
}

export function isAutomatic({ networks = [] }: ServerProperties): boolean {
  return networks.length === 0 || networks[0]?.allocate_network === 'auto'
}

export function fits(entry: NetworkEntry, port: Port): boolean {
  if (entry.port) return entry.port === port.id
  if (entry.network && entry.network !== port.network_id) return false
  if (entry.port_extra_properties?.no_fixed_ips) return true
  if (entry.subnet && !port.fixed_ips.some((ip) => ip.subnet_id === entry.subnet)) return false
  return !entry.fixed_ip || hasAddress(port, entry.fixed_ip)
}

function vagueness(entry: NetworkEntry): number {
  return [entry.port, entry.fixed_ip, entry.subnet, entry.port_extra_properties, entry.tag, true].findIndex(Boolean)
}

/** Gives each entry a candidate of its own, the most exact entries first. */
export function matchEntries<T>(
  entries: readonly NetworkEntry[],
  candidates: readonly T[],
  suits: (entry: NetworkEntry, candidate: T) => boolean,
): Map<NetworkEntry, T> {
  const free = new Set(candidates)
  const matches = new Map<NetworkEntry, T>()
  for (const entry of entries.toSorted((a, b) => vagueness(a) - vagueness(b))) {
    const match = [...free].find((candidate) => suits(entry, candidate))
    if (match === undefined) continue
    free.delete(match)
    matches.set(entry, match)
  }
  return matches
}

/** Which of the ports serves each entry. A port that the server made or changed serves the entry with its settings. */
export function servingPorts(
  context: ServerContext,
  entries: readonly NetworkEntry[],
  ports: readonly Port[],
): Map<NetworkEntry, Port> {
  const isKnown = (port: Port): boolean => isOwnPort(context, port) || storedSettings(context, port) !== undefined
  const knownFirst = ports.toSorted((a, b) => Number(isKnown(b)) - Number(isKnown(a)))
  const hasSettings = (entry: NetworkEntry, port: Port): boolean => {
    const stored = storedSettings(context, port)?.settings
    if (stored === undefined) return !isOwnPort(context, port) || port.description === ownDescription(context, entry)
    // An interrupted update may have left it with settings that no entry has.
    return stored === settingsOf(entry) || entries.every((other) => settingsOf(other) !== stored)
  }
  return matchEntries(
    entries,
    knownFirst,
    (entry, port) => fits(entry, port) && (Boolean(entry.port) || hasSettings(entry, port)),
  )
}

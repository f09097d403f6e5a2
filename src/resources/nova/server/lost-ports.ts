import { entries, items } from '../../../engine/resource/coerce.ts'
import type { Change } from '../../../engine/resource/resource-type.ts'
import { typed } from '../../../engine/resource/typed-properties.ts'
import { isKnown, reveal, type Term, type TermDict } from '../../../hot/value/value.ts'
import { canonicalAddress, canonicalMac } from '../../common/addresses.ts'
import { interfacesOf, isAutomatic, matchEntries } from './port-matching.ts'
import { madePortFor, needsOwnPort, settingsOf, vnicTypeOf } from './ports.ts'
import { type NetworkEntry, networkEntry, type ServerSchema } from './schema.ts'

/** A port has to be made for an entry in which one of these is not known yet. */
const PLACE = ['network', 'subnet', 'port', 'fixed_ip']

function knownPart(terms: TermDict): TermDict {
  return new Map([...terms].filter(([, term]) => isKnown(term)))
}

/** The entries whose place is known, without the settings that are not. */
function placedEntries(networks: Term): NetworkEntry[] {
  return (items(networks) ?? []).flatMap((item) => {
    const fields = entries(item)
    if (!fields || PLACE.some((name) => !isKnown(fields.get(name) ?? null))) return []
    const settings = entries(fields.get('port_extra_properties') ?? null)
    return typed(networkEntry, settings ? new Map(fields).set('port_extra_properties', knownPart(settings)) : fields)
  })
}

function isSamePlace({ peer }: Change<ServerSchema>, had: NetworkEntry, entry: NetworkEntry): boolean {
  const networkOf = ({ network, subnet = '' }: NetworkEntry): Term =>
    network || reveal(peer(subnet)?.terms.get('network') ?? null)
  if (entry.fixed_ip && canonicalAddress(entry.fixed_ip) !== canonicalAddress(had.fixed_ip ?? '')) return false
  return entry.subnet ? entry.subnet === had.subnet : Boolean(entry.network) && entry.network === networkOf(had)
}

/** Whether the port of `had` is sure to serve `entry` with its addresses. */
function keepsPort(change: Change<ServerSchema>, had: NetworkEntry, entry: NetworkEntry): boolean {
  const [old, next] = [had.port_extra_properties, entry.port_extra_properties]
  if (entry.port || !isSamePlace(change, had, entry) || (next?.no_fixed_ips && !old?.no_fixed_ips)) return false
  if (next?.mac_address && canonicalMac(next.mac_address) !== canonicalMac(old?.mac_address ?? '')) return false
  const replug = (had.tag ?? '') !== (entry.tag ?? '') || vnicTypeOf(had) !== vnicTypeOf(entry)
  return !replug || (needsOwnPort(had) && madePortFor(change, had))
}

/** The ports of the server's own making that an update deletes, as a phrase. A `port` is only unplugged. */
export function lostPorts(change: Change<ServerSchema>): string | undefined {
  const { before, after, changed, unknown } = change
  if (!changed.has('networks')) return undefined
  const networks = unknown?.get('networks')
  const had = interfacesOf(before)
  if (networks === undefined && isAutomatic(after)) {
    // Nova's choice is the project's only network, on which one port stays.
    return had.filter((entry) => !entry.port).length > 1 ? 'all but one of its ports, with their addresses' : undefined
  }
  if (isAutomatic(before))
    return 'the port that Nova chose for it, with its addresses, unless that fits the new networks'
  const wanted = networks === undefined ? interfacesOf(after) : placedEntries(networks)
  const own = had.filter((entry) => !entry.port)
  const same = matchEntries(
    wanted,
    own,
    (entry, old) => keepsPort(change, old, entry) && settingsOf(old) === settingsOf(entry),
  )
  const rest = own.filter((old) => ![...same.values()].includes(old))
  const open = wanted.filter((entry) => !same.has(entry))
  const kept = [...matchEntries(open, rest, (entry, old) => keepsPort(change, old, entry)).values()]
  const lost = rest.filter((old) => !kept.includes(old)).map((old) => `networks[${had.indexOf(old)}]`)
  if (lost.length === 0) return undefined
  return lost.length > 1
    ? `the ports of ${lost.join(', ')}, with their addresses`
    : `the port of ${lost.join()}, with its addresses`
}

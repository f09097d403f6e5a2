import type {
  Change,
  PropertyProblem,
  Sibling,
  Siblings,
  ChangeMethod,
} from '../../../engine/resource/resource-type.ts'
import { isDict, isList, type Term, type TermDict, UNKNOWN } from '../../../hot/value/value.ts'
import { transportProblems } from '../../common/agent-metadata.ts'
import { routesFrom, subnetsOf } from '../../clients/neutron/topology.ts'
import { givenKeys, isGiven } from '../../common/property-rules.ts'
import { lostPorts } from './lost-ports.ts'
import type { ServerProperties, ServerSchema } from './schema.ts'

const VOLUME_SOURCES = ['volume_id', 'snapshot_id', 'image']

/** The items of a list that can be looked into already. */
function entriesOf(term: Term | undefined): TermDict[] {
  return isList(term) ? term.filter((item) => isDict(item)) : []
}

/** Whether some of the list is hidden or not known yet. */
function isOpaque(term: Term | undefined): boolean {
  return isGiven(term) && !(isList(term) && term.every((item) => isDict(item)))
}

function legacyMappingProblem(entry: TermDict): string | undefined {
  const sources = givenKeys(entry, ['volume_id', 'snapshot_id'])
  if (sources.length === 0) return 'needs volume_id or snapshot_id'
  return sources.filter((key) => entry.get(key) !== UNKNOWN).length > 1
    ? 'has both volume_id and snapshot_id'
    : undefined
}

function mappingProblem(entry: TermDict): string | undefined {
  const scratch = givenKeys(entry, ['ephemeral_size', 'ephemeral_format']).slice(0, 1)
  const sources = [...givenKeys(entry, [...VOLUME_SOURCES, 'swap_size']), ...scratch]
  if (sources.length === 0) return 'needs volume_id, snapshot_id, image, swap_size, ephemeral_size or ephemeral_format'
  const certain = sources.filter((key) => entry.get(key) !== UNKNOWN)
  if (certain.length > 1) return `has more than one source: ${certain.join(' and ')}`
  if (isGiven(entry.get('volume_type')) && givenKeys(entry, ['image', 'snapshot_id']).length === 0) {
    return 'has volume_type, which needs image or snapshot_id'
  }
  return undefined
}

function networkProblem(entry: TermDict, count: number): string | undefined {
  const has = (key: string): boolean => isGiven(entry.get(key))
  const surely = (key: string): boolean => has(key) && entry.get(key) !== UNKNOWN
  if (!['network', 'port', 'subnet', 'allocate_network'].some(has))
    return 'needs network, subnet, port or allocate_network'
  if (surely('allocate_network') && (count > 1 || givenKeys(entry, [...entry.keys()]).length > 1)) {
    return 'has allocate_network, which cannot be combined with other keys or other networks'
  }
  if (has('port') && surely('fixed_ip')) return 'has both port and fixed_ip; set the address on the port'
  if (has('floating_ip') && !['port', 'subnet', 'port_extra_properties'].some(has))
    return 'has floating_ip, which needs port, subnet or port_extra_properties'
  return undefined
}

function entryProblems(
  terms: TermDict,
  property: string,
  check: (entry: TermDict, count: number) => string | undefined,
): PropertyProblem[] {
  const entries = terms.get(property)
  if (!isList(entries)) return []
  return entries.flatMap((entry, index) => {
    const problem = isDict(entry) ? check(entry, entries.length) : undefined
    return problem ? [{ property, message: `${property}[${index}] ${problem}` }] : []
  })
}

function bootProblems(terms: TermDict): PropertyProblem[] {
  const legacy = terms.get('block_device_mapping')
  const current = terms.get('block_device_mapping_v2')
  const image = terms.get('image')
  const property = 'block_device_mapping_v2'
  if (entriesOf(legacy).length > 0 && entriesOf(current).length > 0) {
    return [{ property, message: 'block_device_mapping and block_device_mapping_v2 cannot be used together' }]
  }
  const volumes = entriesOf(current).filter((entry) => givenKeys(entry, VOLUME_SOURCES).length > 0)
  const booting = volumes.filter((entry) => (entry.get('boot_index') ?? 0n) === 0n).length
  if (booting + Number(typeof image === 'string' && image !== '') > 1) {
    return [{ property, message: 'there is more than one thing to boot from; give the other volumes boot_index: -1' }]
  }
  const mayBoot =
    isGiven(image) ||
    isOpaque(legacy) ||
    isOpaque(current) ||
    volumes.some((entry) => typeof entry.get('boot_index') !== 'bigint' || entry.get('boot_index') === 0n) ||
    entriesOf(legacy).some(
      (entry) => typeof entry.get('device_name') !== 'string' || entry.get('device_name') === 'vda',
    )
  return mayBoot ? [] : [{ message: 'there is nothing to boot from; give an image or map a bootable volume' }]
}

export function validateServer(properties: ServerProperties, terms: TermDict): PropertyProblem[] {
  const problems = [
    ...entryProblems(terms, 'block_device_mapping', legacyMappingProblem),
    ...entryProblems(terms, 'block_device_mapping_v2', mappingProblem),
    ...entryProblems(terms, 'networks', networkProblem),
    ...bootProblems(terms),
  ]
  const groups = terms.get('security_groups')
  if (
    isList(groups) &&
    groups.length > 0 &&
    entriesOf(terms.get('networks')).some((entry) => isGiven(entry.get('port')))
  ) {
    const message = 'security_groups cannot be combined with a port in networks; set them on the port'
    problems.push({ property: 'security_groups', message })
  }
  if (properties.user_data_format === 'SOFTWARE_CONFIG') problems.push(...transportProblems(terms))
  return problems
}

function networkOfEntry(entry: TermDict): Term | undefined {
  if (entry.get('allocate_network') === 'none') return undefined
  return isGiven(entry.get('network')) ? entry.get('network') : UNKNOWN
}

/** A port gets its address from whichever subnets exist by then, and a floating IP needs a route to it. */
export function serverDependencies(self: Sibling, siblings: Siblings): Sibling[] {
  const networks = self.properties.get('networks')
  const entries = entriesOf(networks)
  const places = isOpaque(networks) ? ([UNKNOWN] as const) : entries.map(networkOfEntry)
  const floating = entries.filter((entry) => isGiven(entry.get('floating_ip'))).map(networkOfEntry)
  return [
    ...places.flatMap((network) => subnetsOf(network, siblings)),
    ...floating.flatMap((network) => routesFrom(network, siblings)),
  ]
}

export function classifyServer(change: Change<ServerSchema>): ChangeMethod | undefined {
  const { after, changed } = change
  const destroys = lostPorts(change)
  const policies = [
    ['flavor', after.flavor_update_policy],
    ['image', after.image_update_policy],
    ['user_data', after.user_data_update_policy],
  ] as const
  for (const action of ['replace', 'rebuild'] as const) {
    const because = policies
      .filter(([name, policy]) => changed.has(name) && policy.startsWith(action.toUpperCase()))
      .map(([name]) => name)
    if (because.length > 0) return { action, because, ...(action === 'rebuild' && { destroys }) }
  }
  return destroys === undefined ? undefined : { action: 'update', destroys }
}

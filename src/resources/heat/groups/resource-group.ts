import { entries, items } from '../../../engine/resource/coerce.ts'
import type { Expanding, Expansion } from '../../../engine/resource/expansion.ts'
import { integer, list, listOf, map, record, string } from '../../../engine/resource/schema.ts'
import { typed } from '../../../engine/resource/typed-properties.ts'
import type { Member } from '../../../hot/core/definition.ts'
import { equal, isKnown, mapLeaves, reveal, Secret, type Term, UNKNOWN } from '../../../hot/value/value.ts'
import { compositeType } from '../../common/define.ts'
import { inBatches, rollingBatches, type BatchSchedule, updatePolicy } from './group-batches.ts'
import { removals } from './group-removals.ts'
import { byMember, membersAttribute, checkMemberLimit } from './members.ts'

const properties = {
  count: integer('How many members there are.').default(1).range({ min: 0 }).updatable(),
  index_var: string("Text that is replaced by a member's name wherever it occurs in the member's property values.")
    .default('%index%')
    .length({ min: 3 }),
  resource_def: record('What each member is.', {
    type: string('A type or a template file.').required(),
    properties: map('Its properties. One that is null is left out.'),
    metadata: map('Its metadata.'),
  })
    .required()
    .updatable(),
  removal_policies: listOf(
    'Members to remove. Their names are not used again.',
    record('One policy.', { resource_list: list('Names or ids of members.').default([]) }),
  )
    .default([])
    .updatable(),
  removal_policies_mode: string(
    'Whether names removed earlier stay removed (`append`) or only those listed (`update`).',
  )
    .default('append')
    .oneOf('append', 'update')
    .updatable(),
}
type Group = Expanding<typeof properties>

const MEMBERSHIP_PROPERTIES = ['count', 'removal_policies', 'removal_policies_mode']

/** Counts from 0, passing over the names in `taken`. */
function nameGenerator(taken: ReadonlySet<string>): () => string {
  let next = 0
  return () => {
    while (taken.has(String(next))) next++
    return String(next++)
  }
}

function withIndex(term: Term, variable: string | undefined, name: string): Term {
  return mapLeaves(term, (leaf): Term => {
    if (leaf instanceof Secret) return variable ? new Secret(reveal(withIndex(leaf.value, variable, name))) : UNKNOWN
    if (typeof leaf !== 'string') return leaf
    return variable ? leaf.replaceAll(variable, name) : UNKNOWN
  })
}

function isNull(term: Term): boolean {
  return term === null || (term instanceof Secret && term.value === null)
}

/** Undefined while the members' type is not known. */
function memberFactory({ terms, properties: settings }: Group): ((name: string) => Member) | undefined {
  const definition = entries(terms.get('resource_def') ?? UNKNOWN)
  const type = reveal(definition?.get('type') ?? null)
  if (typeof type !== 'string') return undefined
  const given = entries(definition?.get('properties') ?? new Map())
  const present = given ? new Map([...given].filter(([, term]) => !isNull(term))) : UNKNOWN
  return (name) => ({
    name,
    type,
    properties: withIndex(present, settings.index_var, name),
    metadata: definition?.get('metadata'),
    origin: ['resource_def'],
  })
}

function definitionChanged({ terms, previous }: Group): boolean {
  const before: Term = previous?.terms.get('resource_def') ?? null
  const after: Term = terms.get('resource_def') ?? null
  return !isKnown(after) || !equal(reveal(before), reveal(after))
}

function schedule(group: Group, names: readonly string[], removed: readonly string[]): BatchSchedule | undefined {
  const { previous, facade } = group
  const policy = typed(updatePolicy, entries(facade.updatePolicy) ?? new Map())
  if (!previous?.created) return policy.batch_create && inBatches(names, policy.batch_create)
  if (!policy.rolling_update) return undefined
  const serving = new Set(previous.members.filter(({ failed }) => !failed).map(({ name }) => name))
  if (!previous.interrupted && !definitionChanged(group)) {
    // A member's template file or environment may have changed, which the group's own properties do not show.
    return inBatches(names.filter((name) => serving.has(name)).toReversed(), policy.rolling_update)
  }
  const taken = new Set([...removed, ...names, ...previous.members.map(({ name }) => name)])
  for (const name of removed) serving.delete(name)
  return rollingBatches(names, serving, policy.rolling_update, nameGenerator(taken))
}

function expand(group: Group): Expansion {
  const { parent, definition, identity, terms } = group
  const size = terms.get('count') === UNKNOWN ? 1 : group.properties.count
  checkMemberLimit(group, size, 'count', terms.get('resource_def'), group.properties.index_var)
  const { removed, data } = removals(group)
  const member = memberFactory(group)
  if (!member) return { stack: parent.assemble(definition, [], identity), data, undecided: size > 0 }
  const names = Array.from({ length: Math.min(size, group.sample ?? size) }, nameGenerator(new Set(removed)))
  const batching = schedule(group, names, removed)
  return {
    stack: parent.assemble(definition, [...names, ...(batching?.temporary ?? [])].map(member), identity),
    ...batching,
    unsampled: size - names.length,
    data,
    undecided: MEMBERSHIP_PROPERTIES.some((name) => !isKnown(terms.get(name) ?? null)),
  }
}

export const resourceGroup = compositeType({
  name: 'OS::Heat::ResourceGroup',
  summary: 'A number of like resources, named 0, 1, 2 and so on.',
  properties,
  updatePolicy,
  attributes: {
    refs: 'The ids of the members, in order.',
    refs_map: "A map from each member's name to its id.",
    attributes: "A map from each member's name to the attribute that the path names.",
    removed_rsrc_list: 'The names that removal policies have taken out of use.',
  },
  expand,
  attribute(nested, name, path) {
    if (name !== 'refs_map' && name !== 'removed_rsrc_list') return membersAttribute(nested, name, path)
    if (nested.expansion.undecided) return UNKNOWN
    // Heat follows no path into these two.
    if (name === 'refs_map') return byMember(nested, (member) => nested.reference(member))
    return items(nested.expansion.data?.get('removed') ?? []) ?? []
  },
  attributeNames: () => ['refs', 'refs_map', 'removed_rsrc_list'],
})

import { entries, items, surface } from '../../../engine/resource/coerce.ts'
import { memberAttribute } from '../../../engine/resource/template-resource.ts'
import type { Nested } from '../../../engine/resource/expansion.ts'
import type { PropertyProblem } from '../../../engine/resource/resource-type.ts'
import { integer, map, record } from '../../../engine/resource/schema.ts'
import type { Member } from '../../../hot/core/definition.ts'
import { TemplateError } from '../../../hot/core/template-error.ts'
import { str } from '../../../hot/value/python.ts'
import { didYouMean } from '../../../hot/core/suggest.ts'
import { reveal, Secret, type Term, type TermDict, UNKNOWN } from '../../../hot/value/value.ts'
import { compositeType } from '../../common/define.ts'
import { rollingFields } from '../groups/group-batches.ts'
import { expandScalingGroup, scaledMembers, sizeProblems } from './scaling-group.ts'

const SIZES = ['min_size', 'max_size', 'desired_capacity'] as const
const MEMBER_KEYS = ['type', 'properties', 'metadata', 'depends_on', 'deletion_policy', 'update_policy', 'description']
const ONE_BY_ONE = { min_in_service: 0, max_batch_size: 1, pause_time: 0 }

function build(name: string, memberDefinition: Term): Member[] {
  const written = entries(memberDefinition)
  const type = reveal(written?.get('type') ?? null)
  if (!written || typeof type !== 'string') return []
  const needs = written.get('depends_on') ?? []
  return [
    {
      name,
      type,
      properties: written.get('properties') ?? null,
      metadata: written.get('metadata'),
      deletionPolicy: written.get('deletion_policy'),
      updatePolicy: written.get('update_policy'),
      dependsOn: (items(needs) ?? [needs]).map((each) => str(reveal(each))),
      origin: ['resource'],
    },
  ]
}

function resourceProblems(terms: TermDict): PropertyProblem[] {
  const type = entries(terms.get('resource') ?? UNKNOWN)?.get('type')
  if (terms.get('resource') === UNKNOWN || type === UNKNOWN || typeof surface(type ?? null) === 'string') return []
  return [{ property: 'resource', message: 'it needs a "type": the name of a type or of a template file' }]
}

function unusedKeys(terms: TermDict): PropertyProblem[] {
  const keys = [...(entries(terms.get('resource') ?? UNKNOWN)?.keys() ?? [])]
  return (terms.get('resource') instanceof Secret ? [] : keys)
    .filter((key) => !MEMBER_KEYS.includes(key))
    .map((key) => ({
      property: 'resource',
      message: `"${key}" has no effect on a group's members, as in Heat.${didYouMean(key, MEMBER_KEYS)}`,
    }))
}

/** `resource.2` is the third oldest member, and `resource.-1` the newest. */
function indexed(nested: Nested, name: string, path: readonly Term[]): Term {
  const [, index = '', ...rest] = name.split('.')
  const members = scaledMembers(nested)
  const member = /^-?\d+$/.test(index) ? members.at(Number(index)) : undefined
  if (member === undefined) {
    throw TemplateError.at(
      undefined,
      `"${name}": the group has no such member; it has ${members.length}, counted from 0`,
    )
  }
  const steps = rest.length > 0 ? [rest.join('.'), ...path] : path
  return steps.length > 0 ? memberAttribute(nested, member, steps) : nested.reference(member)
}

/** Heat follows no path into `refs` and `refs_map`. */
function attribute(nested: Nested, name: string, path: readonly Term[]): Term | undefined {
  const members = scaledMembers(nested)
  if (name.startsWith('resource.')) return indexed(nested, name, path)
  if (name === 'current_size') return BigInt(members.length)
  if (name === 'refs') return members.map((member) => nested.reference(member))
  if (name === 'refs_map') return new Map(members.map((member) => [member, nested.reference(member)]))
  if (name !== 'outputs' && name !== 'outputs_list') return name === 'show' ? null : undefined
  if (path.length === 0) {
    throw TemplateError.at(undefined, `"${name}" must be followed by the name of an attribute of the members`)
  }
  const outputs = new Map<string, Term>(members.map((member) => [member, memberAttribute(nested, member, path)]))
  return name === 'outputs' ? outputs : [...outputs.values()]
}

export const autoScalingGroup = compositeType({
  name: 'OS::Heat::AutoScalingGroup',
  scales: true,
  summary: 'A number of like resources that scaling policies can change.',
  properties: {
    resource: map('What each member is, written like a resource of a template.').required().updatable(),
    min_size: integer('The fewest members.').required().range({ min: 0 }).updatable(),
    max_size: integer('The most members.').required().range({ min: 0 }).updatable(),
    desired_capacity: integer('How many members there are at first, and whenever this value changes.').updatable(),
    cooldown: integer('Seconds after any change of the group in which signals are ignored.').updatable(),
    rolling_updates: record('How a new `resource` reaches the members, oldest first.', rollingFields)
      .default(ONE_BY_ONE)
      .updatable(),
  },
  attributes: {
    current_size: 'How many members there are.',
    outputs: "A map from each member's name to the attribute that the path names.",
    outputs_list: 'The attribute that the path names, of each member, oldest first.',
    refs: 'The ids of the members, oldest first.',
    refs_map: "A map from each member's name to its id.",
  },
  validate: (_, terms) => [...sizeProblems(terms, SIZES), ...resourceProblems(terms)],
  warnings: unusedKeys,
  expand(group) {
    const { min_size: min, max_size: max, desired_capacity: desired, cooldown, rolling_updates } = group.properties
    return expandScalingGroup(group, {
      sizing: { min, max, desired, cooldown, property: desired ? 'desired_capacity' : 'min_size' },
      sizedBy: SIZES,
      memberDefinition: group.terms.get('resource') ?? UNKNOWN,
      source: 'resource',
      rolling: rolling_updates ?? ONE_BY_ONE,
      build,
    })
  },
  lateAttributes: true,
  attribute,
  attributeNames: () => ['current_size', 'refs', 'refs_map'],
})

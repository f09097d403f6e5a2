import { entries, items, surface } from '../../../engine/resource/coerce.ts'
import { boolean, list, map } from '../../../engine/resource/schema.ts'
import type { Member } from '../../../hot/core/definition.ts'
import { isKnown, reveal, UNKNOWN } from '../../../hot/value/value.ts'
import { compositeType } from '../../common/define.ts'
import { membersAttribute, checkMemberLimit } from './members.ts'

export const resourceChain = compositeType({
  name: 'OS::Heat::ResourceChain',
  summary: 'One resource of each type in a list, all with the same properties.',
  properties: {
    resources: list('The types or template files, in order.').required().updatable(),
    concurrent: boolean('Whether members are made at once, instead of each after the one before.').default(false),
    resource_properties: map('The properties of every member.'),
  },
  attributes: {
    refs: 'The ids of the members, in order.',
    attributes: "A map from each member's name to the attribute that the path names.",
  },
  validate: (_, terms) =>
    (items(terms.get('resources') ?? []) ?? []).every((type) => type === UNKNOWN || typeof surface(type) === 'string')
      ? []
      : [{ property: 'resources', message: 'each item must be the name of a type or of a template file' }],
  expand(expanding) {
    const { parent, definition, identity, properties, terms } = expanding
    const types = terms.get('resources') ?? []
    const given = terms.get('resource_properties') ?? new Map()
    checkMemberLimit(expanding, items(types)?.length ?? 0, 'resources')
    const members: Member[] = []
    for (const [index, term] of (items(types) ?? []).entries()) {
      const type = reveal(term)
      if (typeof type !== 'string') continue
      const before = properties.concurrent ? undefined : members.at(-1)
      members.push({
        name: String(index),
        type,
        properties: entries(given) ?? UNKNOWN,
        dependsOn: before ? [before.name] : [],
        origin: ['resources', index],
      })
    }
    return { stack: parent.assemble(definition, members, identity), undecided: !isKnown(types) }
  },
  attribute: membersAttribute,
  attributeNames: () => ['refs'],
})

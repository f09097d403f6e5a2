import type { ResourceDefinition } from '../../hot/core/definition.ts'
import { didYouMean } from '../../hot/core/suggest.ts'
import { TemplateError } from '../../hot/core/template-error.ts'
import { followPath } from '../../hot/functions/select-path.ts'
import { str } from '../../hot/value/python.ts'
import { derive, isList, reveal, Secret, type Term, UNKNOWN } from '../../hot/value/value.ts'
import { ANY_PROPERTY } from './check-properties.ts'
import type { Catalogue } from './catalogue.ts'
import type { Nested } from './expansion.ts'
import type { CompositeType, ResourceType } from './resource-type.ts'

const STACK_ID = 'OS::stack_id'

/** `path` is the name of a member's attribute, and then a path into it. */
export function memberAttribute(nested: Nested, member: string, [first = null, ...path]: readonly Term[]): Term {
  if (first === UNKNOWN) return UNKNOWN
  const found = nested.attribute(member, str(reveal(first)), path)
  return first instanceof Secret ? derive([first, found], () => reveal(found)) : found
}

/** `resource.NAME` is a member's reference; `resource.NAME.ATTRIBUTE`, or a path, leads to its attributes. */
export function nestedAttribute(nested: Nested, name: string, path: readonly Term[]): Term {
  const [, member = '', ...rest] = name.split('.')
  if (nested.expansion.stack.switchedOff.has(member)) return null
  if (!nested.expansion.stack.resources.has(member)) {
    if (nested.expansion.undecided) return UNKNOWN
    const advice = didYouMean(member, nested.members)
    throw TemplateError.at(undefined, `"${name}": the nested stack has no resource "${member}".${advice}`)
  }
  const steps = rest.length > 0 ? [rest.join('.'), ...path] : path
  return steps.length > 0 ? memberAttribute(nested, member, steps) : nested.reference(member)
}

function arn({ identity }: Nested): Term {
  return derive([identity.projectId, identity.name, identity.id], (parts) => {
    const [project, name, id] = isList(parts) ? parts.map((part) => encodeURIComponent(str(part))) : []
    return `arn:openstack:heat::${project}:stacks/${name}/${id}`
  })
}

function reference(nested: Nested): Term {
  const { stack, undecided } = nested.expansion
  if (!stack.outputs.has(STACK_ID)) return undecided && stack.resources.size === 0 ? UNKNOWN : arn(nested)
  try {
    return nested.output(STACK_ID)
  } catch (error) {
    if (error instanceof TemplateError) return arn(nested)
    throw error
  }
}

/** A resource that a template file implements: its parameters are the properties and its outputs the attributes. */
export const provider: CompositeType = {
  kind: 'composite',
  name: 'a nested template',
  summary: 'A template used as a resource type.',
  open: true,
  properties: {},
  attributes: {},
  expand({ parent, definition, terms, facade, identity }) {
    if (terms.get(ANY_PROPERTY) === UNKNOWN)
      return { stack: parent.assemble(definition, [], identity), undecided: true }
    const stack = parent.nest(definition, terms, facade, identity)
    return { stack, undecided: stack.undecided }
  },
  attribute(nested, name, path) {
    const { stack, undecided } = nested.expansion
    if (name.startsWith('resource.')) return nestedAttribute(nested, name, path)
    if (stack.outputs.has(name)) return followPath(nested.output(name), path)
    return undecided && stack.resources.size === 0 ? UNKNOWN : undefined
  },
  attributeNames: (nested) => [...nested.expansion.stack.outputs.keys()].filter((name) => name !== 'show'),
  reference,
}

export function typeOf<C>(catalogue: Catalogue<C>, definition: ResourceDefinition): ResourceType<C> {
  const { implementation, declaredType, place } = definition
  if (implementation.kind === 'template') return provider
  const { name } = implementation
  const type = catalogue.types.get(name)
  if (type) return type
  const spelt = name === declaredType ? `"${name}"` : `"${name}" (the resource registry's choice for "${declaredType}")`
  const reason = catalogue.missing.get(name)
  if (reason !== undefined) {
    const message = `Heat has the type ${spelt}, but this operator does not, because ${reason}`
    throw new TemplateError([{ place, message, fault: { kind: 'unavailable-type', name } }])
  }
  const advice = name.endsWith('.yml')
    ? ' The name of a template file must end in .yaml or .template.'
    : didYouMean(name, [...catalogue.types.keys(), ...catalogue.missing.keys()]) || shorterName(name, catalogue)
  throw TemplateError.at(place, `unknown resource type ${spelt}.${advice}`)
}

/** `OS::Neutron::Network` is too far from `OS::Neutron::Net` to count as a misspelling. */
function shorterName<C>(name: string, { types }: Catalogue<C>): string {
  const [longest] = [...types.keys()].filter((each) => name.startsWith(each)).toSorted((a, b) => b.length - a.length)
  return longest === undefined ? '' : ` Did you mean "${longest}"?`
}

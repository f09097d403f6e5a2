import { memberAttribute, nestedAttribute } from '../../../engine/resource/template-resource.ts'
import type { Expanding, Nested } from '../../../engine/resource/expansion.ts'
import { followPath } from '../../../hot/functions/select-path.ts'
import { nameLimit } from '../../../hot/core/limits.ts'
import { TemplateError } from '../../../hot/core/template-error.ts'
import { type Term, UNKNOWN } from '../../../hot/value/value.ts'

export function byMember(nested: Nested, read: (member: string) => Term): Term {
  return new Map(nested.members.map((member) => [member, read(member)]))
}

function collect(nested: Nested, name: string, path: readonly Term[]): Term {
  const { members } = nested
  if (name === 'refs') {
    const references = members.map((member) => nested.reference(member))
    return followPath(references, path)
  }
  if (name !== 'attributes') return members.map((member) => nested.attribute(member, name, path))
  if (path.length === 0) {
    throw TemplateError.at(undefined, '"attributes" must be followed by the name of an attribute of the members')
  }
  return byMember(nested, (member) => memberAttribute(nested, member, path))
}

/** The attributes that groups and chains share. Any other name gives a list of that attribute of each member. */
export function membersAttribute(nested: Nested, name: string, path: readonly Term[]): Term {
  if (name.startsWith('resource.')) return nestedAttribute(nested, name, path)
  // A sample is read too, so that a misspelt name is found before anything is created.
  const collected = collect(nested, name, path)
  return nested.expansion.undecided ? UNKNOWN : collected
}

export function checkMemberLimit(
  { room, reserve, definition }: Pick<Expanding, 'room' | 'reserve' | 'definition'>,
  size: number,
  property: string,
  copied: Term = null,
  placeholder?: string,
): void {
  if (size <= room) return reserve?.(size, copied, placeholder)
  const message = `too many members: the limit on resources in a stack leaves room for ${Math.max(room, 0)} ${nameLimit('resources')}`
  throw TemplateError.at(definition.properties.locate([property]), message)
}

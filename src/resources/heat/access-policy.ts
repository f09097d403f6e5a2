import { items } from '../../engine/resource/coerce.ts'
import { list } from '../../engine/resource/schema.ts'
import { TemplateError } from '../../hot/core/template-error.ts'
import { str } from '../../hot/value/python.ts'
import { didYouMean } from '../../hot/core/suggest.ts'
import { reveal, UNKNOWN } from '../../hot/value/value.ts'
import { compositeType } from '../common/define.ts'

/** A composite without members, since only a composite sees the template around it. */
export const accessPolicy = compositeType({
  name: 'OS::Heat::AccessPolicy',
  summary: "In Heat, what a user's keys may read. It is checked and has no effect: here those keys open nothing.",
  properties: { AllowedResources: list('Names of resources in this template.').required() },
  attributes: {},
  expand({ parent, definition, identity, terms }) {
    const allowed = items(terms.get('AllowedResources') ?? []) ?? []
    for (const [index, term] of allowed.entries()) {
      const name = str(reveal(term))
      if (term === UNKNOWN || parent.resources.has(name)) continue
      const place = definition.properties.locate(['AllowedResources', index])
      throw TemplateError.at(place, `there is no resource "${name}".${didYouMean(name, parent.resources.keys())}`)
    }
    return { stack: parent.assemble(definition, [], identity), data: new Map([['name', definition.name]]) }
  },
  attribute: (_, name) => (name === 'show' ? null : undefined),
  reference: ({ expansion }) => expansion.data?.get('name') ?? null,
})

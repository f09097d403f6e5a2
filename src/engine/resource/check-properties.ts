import type { Lookup } from '../../hot/core/definition.ts'
import type { Limits } from '../../hot/core/limits.ts'
import { TemplateError } from '../../hot/core/template-error.ts'
import { type Term, type TermDict, UNKNOWN } from '../../hot/value/value.ts'
import { entries, mismatch } from './coerce.ts'
import { type Locate, PropertyChecker } from './property-checker.ts'
import type { ResourceType } from './resource-type.ts'
import type { Schema } from './schema.ts'
import { rename } from './translation.ts'
import { typed } from './typed-properties.ts'

/** The only key in an open type's terms while even the names of its properties are not known. */
export const ANY_PROPERTY = '*'

export function moveOldSpellings(type: ResourceType<unknown>, given: TermDict): TermDict {
  if (type.open) return given
  const renamed = rename(type.properties, given)
  return type.translate?.(renamed) ?? renamed
}

function allUnknown(schema: Schema): TermDict {
  const names = Object.keys(schema).filter((name) => schema[name]?.spec.renamedTo === undefined)
  return new Map(names.map((name) => [name, UNKNOWN]))
}

function requireMap(given: Term, locate: Locate): TermDict {
  const message = mismatch('map', given)
  if (message !== undefined) throw TemplateError.at(locate([]), message)
  return entries(given) ?? new Map()
}

/** Points at the old spelling where that is what the template has. */
function asWritten(schema: Schema, written: TermDict, locate: Locate): Locate {
  return ([first, ...rest]) => {
    if (typeof first !== 'string') return locate([])
    const old = written.has(first) ? first : [...written.keys()].find((name) => schema[name]?.spec?.renamedTo === first)
    return locate([old ?? first, ...rest])
  }
}

/**
 * Heat's rules for a resource's properties. Throws one TemplateError with every problem. `description` is the resource
 * definition's own, which stands in for an updatable property of that name.
 */
export function checkProperties(
  type: ResourceType<unknown>,
  given: Term,
  locate: Locate,
  limits: Limits,
  description?: string,
): { terms: TermDict; lookups: Lookup[] } {
  if (given === UNKNOWN) {
    return { terms: type.open ? new Map([[ANY_PROPERTY, UNKNOWN]]) : allUnknown(type.properties), lookups: [] }
  }
  const written = requireMap(given, locate)
  if (type.open) return { terms: written, lookups: [] }
  const checker = new PropertyChecker(type.name, asWritten(type.properties, written, locate), limits)
  const described = description && type.properties['description']?.spec.updatable && !written.has('description')
  const complete = described ? new Map(written).set('description', description) : written
  const terms = checker.record(type.properties, moveOldSpellings(type, complete), [])
  if (type.validate && checker.problems.length === 0) {
    for (const { property, message } of type.validate(typed(type.properties, terms), terms)) {
      checker.report(property === undefined ? [] : [property], message)
    }
  }
  if (checker.problems.length > 0) throw new TemplateError(checker.problems)
  return { terms, lookups: checker.lookups }
}

export function checkUpdatePolicy(type: ResourceType<unknown>, given: Term, locate: Locate, limits: Limits): TermDict {
  const schema = type.updatePolicy ?? {}
  if (given === UNKNOWN) return allUnknown(schema)
  const checker = new PropertyChecker(`the update_policy of ${type.name}`, locate, limits)
  const terms = checker.record(schema, requireMap(given, locate), [])
  if (checker.problems.length > 0) throw new TemplateError(checker.problems)
  return terms
}

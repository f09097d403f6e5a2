import { type Term, type TermDict, UNKNOWN } from '../../hot/value/value.ts'
import { entries, isEmpty, items } from './coerce.ts'
import type { PropertySpec, Schema } from './schema.ts'

function within({ schema, items: item }: PropertySpec, term: Term): Term {
  const fields = schema && entries(term)
  if (schema && fields) return rename(schema, fields)
  return item?.schema ? (items(term)?.map((each) => within(item, each)) ?? term) : term
}

/** The value under the new name, or undefined if both spellings have one. */
function choose(old: Term, current: Term | undefined): Term | undefined {
  if (current === undefined) return old
  if (isEmpty(old)) return current
  if (isEmpty(current)) return old
  return old === UNKNOWN || current === UNKNOWN ? UNKNOWN : undefined
}

/** Applies `renamedTo` at every depth. Where both spellings have a value, both stay. */
export function rename(schema: Schema, given: TermDict): TermDict {
  const moved = new Map(given)
  // A map's iterator also visits the keys that are added on the way.
  for (const [name, term] of moved) {
    const spec = Object.hasOwn(schema, name) ? schema[name]?.spec : undefined
    if (spec?.renamedTo === undefined) {
      if (spec) moved.set(name, within(spec, term))
      continue
    }
    const chosen = choose(term, moved.get(spec.renamedTo))
    if (chosen === undefined) continue
    moved.delete(name)
    moved.delete(spec.renamedTo)
    moved.set(spec.renamedTo, chosen)
  }
  return moved
}

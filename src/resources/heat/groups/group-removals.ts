import { entries, items } from '../../../engine/resource/coerce.ts'
import type { Expanding } from '../../../engine/resource/expansion.ts'
import { str } from '../../../hot/value/python.ts'
import { derive, equal, isKnown, reveal, type Term, type TermDict } from '../../../hot/value/value.ts'

type Group = Pick<Expanding, 'terms' | 'previous' | 'adoptData'>

export interface Removals {
  /** Names that no member may have. */
  readonly removed: readonly string[]
  /** `removed`, sorted as text; `removedAs` holds, under a name, the id by which a policy chose it. */
  readonly data: TermDict
}

const text = (term: Term): string => str(reveal(term))

function listed(terms: TermDict): Term[] {
  return (items(terms.get('removal_policies') ?? []) ?? [])
    .flatMap((policy) => items(entries(policy)?.get('resource_list') ?? []) ?? [])
    .filter(isKnown)
    .map((entry) => derive(entry, str))
}

function describe(removed: ReadonlyMap<string, Term>, removedAs: TermDict): Removals {
  const names = [...removed.keys()].toSorted()
  const data = new Map<string, Term>([
    ['removed', names.map((name) => removed.get(name) ?? name)],
    ['removedAs', removedAs],
  ])
  return { removed: names, data }
}

const byText = (terms: readonly Term[]): Map<string, Term> => new Map(terms.map((term) => [text(term), term]))

/** A new group takes every entry as a name. Later, an entry counts only if it is a member's name or id. */
export function removals({ terms, previous, adoptData }: Group): Removals {
  if (adoptData?.removed) return describe(byText(adoptData.removed), new Map())
  if (!previous) return describe(byText(listed(terms)), new Map())
  const before = byText(items(previous.data.get('removed') ?? []) ?? [])
  const idsBefore = entries(previous.data.get('removedAs') ?? null) ?? new Map<string, Term>()
  if (!previous.interrupted && equal(reveal(terms), reveal(previous.terms))) return describe(before, idsBefore)

  const names = new Set([...before.keys(), ...previous.members.map(({ name }) => name)])
  const ids = [...idsBefore, ...previous.members.map(({ name, reference }) => [name, reference] as const)]
  const nameOf = new Map(ids.filter(([, id]) => isKnown(id)).map(([name, id]) => [text(id), name]))
  const removed = new Map(reveal(terms.get('removal_policies_mode') ?? null) === 'update' ? [] : before)
  const removedAs = new Map<string, Term>()
  for (const [written, entry] of byText(listed(terms))) {
    const name = nameOf.get(written)
    if (names.has(written) || (name === undefined && !previous.created)) removed.set(written, entry)
    else if (name !== undefined) {
      removed.set(name, name)
      removedAs.set(name, entry)
    }
  }
  return describe(removed, removedAs)
}

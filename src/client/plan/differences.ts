import { SecretIndex } from '../../engine/masking/secret-index.ts'
import type { PlannedChange } from '../../engine/model/stack-status.ts'
import { equal, isKnown, mapLeaves, reveal, type Term, type TermDict, UNKNOWN } from '../../hot/value/value.ts'
import { catalogue } from '../../resources/catalogue.ts'
import type { Change, Difference } from './report.ts'
import { masked } from '../text/masked.ts'
import type { DryRun } from '../dry-run/change.ts'

const UNTIL_APPLIED = '(known once applied)'

/** What is secret on one side of a change is masked on both. */
export function secretsIn({ state, wanted, parameters }: DryRun): SecretIndex {
  return new SecretIndex([parameters, ...[...state.all(), ...wanted.values()].map(({ properties }) => properties)])
}

/** Adds the old and new values. */
export function withDifferences(
  planned: PlannedChange,
  { state, wanted, names }: DryRun,
  secrets: SecretIndex,
): Change & PlannedChange {
  const change = state.secrets.mask(planned)
  const { path, action, properties: named = [] } = planned
  const old = state.at(path).findLast(({ ready }) => ready)
  const next = wanted.get(path)?.properties
  if (!old || action === 'Create' || action === 'Adopt') return change
  const type = catalogue.types.get(old.type)
  const withName = (properties: TermDict | undefined, key: string): Term | undefined => {
    const term = properties?.get(key)
    const kind = type && Object.hasOwn(type.properties, key) ? type.properties[key]?.spec.resolves : undefined
    return (typeof term === 'string' ? names.get(`${kind}:${term}`) : undefined) ?? term
  }
  const show = (term: Term | undefined): unknown =>
    term === undefined
      ? undefined
      : masked(state.secrets.taint(secrets.taint(mapLeaves(term, (leaf) => (leaf === UNKNOWN ? UNTIL_APPLIED : leaf)))))
  const differences = [...new Set(next ? [...named, ...next.keys(), ...old.properties.keys()] : [])]
    .filter((key) => named.includes(key) || differs(old.properties.get(key) ?? null, next?.get(key) ?? null))
    .map((key): Difference => ({
      property: key,
      before: show(withName(old.properties, key)),
      after: show(withName(next, key)),
    }))
  return { ...change, differences }
}

function differs(before: Term, after: Term): boolean {
  return !isKnown(after) || !equal(reveal(before), reveal(after))
}

import {
  equal,
  isKnown,
  mapLeaves,
  mask,
  reveal,
  type Term,
  type TermDict,
  UNKNOWN,
  type Value,
} from '../../hot/value/value.ts'
import type { StackContext } from '../context/stack-context.ts'
import type { Instance } from '../machine/instance.ts'
import { SecretIndex } from '../masking/secret-index.ts'
import type { Connection } from '../model/desired-state.ts'
import type { PlannedChange } from '../model/stack-status.ts'
import type { PlanResult } from '../plan/plan.ts'
import type { State } from '../state/state.ts'

const UNTIL_APPLIED = '(known once applied)'

/** A property's old and new value, masked. A side is undefined where the property is not set. */
export interface PropertyDifference {
  readonly property: string
  readonly before: Value | undefined
  readonly after: Value | undefined
}

/** The names by which templates refer to objects in the cloud, so that a difference shows a name and not an id. */
export class LookedUpNames {
  /** By `kind:id`. */
  readonly #names: Map<string, string>

  constructor(state: State) {
    const pins = state.all().flatMap((instance) => instance.pins)
    this.#names = new Map(pins.map(([key, id]) => [`${key.split(':', 1)[0]}:${id}`, key.slice(key.indexOf(':') + 1)]))
  }

  /** The same connection, which adds each name that it looks up. */
  recording<C>(connection: Connection<C>): Connection<C> {
    const lookup: Connection<C>['lookup'] = async (kind, name, signal) => {
      const id = await connection.lookup(kind, name, signal)
      this.#names.set(`${kind}:${id}`, name)
      return id
    }
    return { ...connection, lookup }
  }

  nameOf(kind: string | undefined, id: string): string | undefined {
    return this.#names.get(`${kind}:${id}`)
  }
}

/** A function that gives the old and new values of a change to an existing resource. */
export function differenceFinder(
  { state, catalogue }: StackContext,
  wanted: PlanResult['wanted'],
  parameters: TermDict,
  names: LookedUpNames,
): (change: PlannedChange, old: Instance) => PropertyDifference[] | undefined {
  // A value that is secret on one side of a change is masked on both.
  const secrets = new SecretIndex([
    parameters,
    ...[...state.all(), ...wanted.values()].map(({ properties }) => properties),
  ])
  const masked = (term: Term): Value =>
    mask(state.secrets.taint(secrets.taint(mapLeaves(term, (leaf) => (leaf === UNKNOWN ? UNTIL_APPLIED : leaf)))))

  return ({ path, action, properties: named = [] }, old) => {
    if (action === 'Create' || action === 'Adopt') return undefined
    const next = wanted.get(path)?.properties
    const type = catalogue.types.get(old.type)
    const shown = (properties: TermDict | undefined, key: string): Value | undefined => {
      const term = properties?.get(key)
      if (term === undefined) return undefined
      const kind = type && Object.hasOwn(type.properties, key) ? type.properties[key]?.spec.resolves : undefined
      return masked((typeof term === 'string' ? names.nameOf(kind, term) : undefined) ?? term)
    }
    return [...new Set(next ? [...named, ...next.keys(), ...old.properties.keys()] : [])]
      .filter((key) => named.includes(key) || differs(old.properties.get(key) ?? null, next?.get(key) ?? null))
      .map((key) => ({ property: key, before: shown(old.properties, key), after: shown(next, key) }))
  }
}

function differs(before: Term, after: Term): boolean {
  return !isKnown(after) || !equal(reveal(before), reveal(after))
}

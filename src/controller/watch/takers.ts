import { keyOf, type ObjectName } from '../../kube/objects.ts'

/** For each stack, the others of its namespace that name it, in `spec.moved` or on their state. */
export class Takers {
  readonly #byGiver = new Map<string, Set<string>>()
  readonly #byTaker = new Map<string, readonly string[]>()

  of(giver: ObjectName): string[] {
    return [...(this.#byGiver.get(keyOf(giver)) ?? [])].toSorted()
  }

  /** Gives the stacks that the taker names now, or named before. */
  set(taker: ObjectName, names: readonly string[]): ObjectName[] {
    const before = this.#byTaker.get(keyOf(taker)) ?? []
    const givers = [...new Set([...before, ...names])].map((name) => ({ namespace: taker.namespace, name }))
    for (const giver of givers) {
      const takers = this.#byGiver.get(keyOf(giver)) ?? new Set()
      takers[names.includes(giver.name) && giver.name !== taker.name ? 'add' : 'delete'](taker.name)
      if (takers.size > 0) this.#byGiver.set(keyOf(giver), takers)
      else this.#byGiver.delete(keyOf(giver))
    }
    if (names.length > 0) this.#byTaker.set(keyOf(taker), names)
    else this.#byTaker.delete(keyOf(taker))
    return givers
  }
}

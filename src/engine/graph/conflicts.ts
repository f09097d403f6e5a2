import { isDict, isList, reveal, type TermDict, type Value } from '../../hot/value/value.ts'
import type { Instance } from '../state/instance.ts'
import { peerWithId } from '../state/resource-data.ts'
import type { Claim, ObjectType } from '../resource/resource-type.ts'
import type { Run } from '../context/job-context.ts'
import { typed } from '../resource/typed-properties.ts'

export interface Collision {
  readonly holder: Instance
  readonly keys: readonly string[]
  readonly releasable: boolean
}

export function claimsOf<C>(run: Run<C>, type: ObjectType<C>, properties: TermDict): readonly Claim[] {
  return type.claims?.(typed(type.properties, properties), (id) => peerWithId(run.shop, id)) ?? []
}

function overlap({ range: a }: Claim, { range: b }: Claim): boolean {
  return !a || !b || (a[0] <= b[1] && b[0] <= a[1])
}

/** Who held each exclusive thing when the work began. What is made afterwards is wanted, so it never gives way. */
export class Claims<C> {
  private readonly run: Run<C>
  private readonly holders = new Map<string, Set<Instance>>()

  constructor(run: Run<C>) {
    this.run = run
    for (const instance of run.state.all()) {
      for (const { key } of this.held(instance))
        this.holders.set(key, (this.holders.get(key) ?? new Set()).add(instance))
    }
  }

  collisions(claims: readonly Claim[], self: Instance | undefined): Collision[] {
    const holders = new Set(claims.flatMap(({ key }) => [...(this.holders.get(key) ?? [])]))
    return [...holders].flatMap((holder) => {
      if (holder === self || !this.run.state.byKey(holder.key)) return []
      const contested = this.held(holder).filter((held) =>
        claims.some((claim) => claim.key === held.key && overlap(claim, held)),
      )
      const keys = [...new Set(contested.map(({ key }) => key))]
      return keys.length > 0 ? [{ holder, keys, releasable: contested.every(({ releasable }) => releasable) }] : []
    })
  }

  private held(instance: Instance): Claim[] {
    if (instance.kind !== 'object' || instance.ownership === 'external') return []
    if (instance.id === '' && !instance.intended) return []
    const type = this.run.objectType(instance)
    const versions = instance.attempted ? [instance.properties, instance.attempted] : [instance.properties]
    return versions
      .flatMap((terms) => claimsOf(this.run, type, terms))
      .filter(({ key }) => !instance.released?.includes(key))
  }
}

/** Whether an instance was built with this id. */
export function mentions(instance: Instance, id: string): boolean {
  const holds = (value: Value): boolean =>
    isList(value) || isDict(value) ? [...value.values()].some(holds) : value === id
  return id !== '' && holds(reveal(instance.properties))
}

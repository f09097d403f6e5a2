import type { TermDict } from '../../hot/value/value.ts'
import type { JobContext } from '../context/job-context.ts'
import { objectTypeOf } from '../context/stack-context.ts'
import { type Instance, isInCloud } from '../machine/instance.ts'
import type { Exclusive, ObjectType } from '../resource/resource-type.ts'
import { typed } from '../resource/typed-properties.ts'
import { peerWithId } from '../state/resource-data.ts'

export interface Conflict {
  readonly holder: Instance
  readonly keys: readonly string[]
  readonly releasable: boolean
}

export function exclusivesOf(context: JobContext, type: ObjectType, properties: TermDict): readonly Exclusive[] {
  return type.exclusives?.(typed(type.properties, properties), (id) => peerWithId(context, id)) ?? []
}

function overlap({ range: a }: Exclusive, { range: b }: Exclusive): boolean {
  return !a || !b || (a[0] <= b[1] && b[0] <= a[1])
}

/** Who held each exclusive thing when the work began. What is made afterwards is wanted, so it never gives way. */
export class Conflicts {
  readonly #context: JobContext
  readonly #holders = new Map<string, Set<Instance>>()

  constructor(context: JobContext) {
    this.#context = context
    for (const instance of context.state.all()) {
      for (const { key } of this.#held(instance))
        this.#holders.set(key, (this.#holders.get(key) ?? new Set()).add(instance))
    }
  }

  find(wanted: readonly Exclusive[], self: Instance | undefined): Conflict[] {
    const holders = new Set(wanted.flatMap(({ key }) => [...(this.#holders.get(key) ?? [])]))
    return [...holders].flatMap((holder) => {
      if (holder === self || !this.#context.state.byKey(holder.key)) return []
      const contested = this.#held(holder).filter((held) =>
        wanted.some((exclusive) => exclusive.key === held.key && overlap(exclusive, held)),
      )
      const keys = [...new Set(contested.map(({ key }) => key))]
      return keys.length > 0 ? [{ holder, keys, releasable: contested.every(({ releasable }) => releasable) }] : []
    })
  }

  #held(instance: Instance): Exclusive[] {
    if (instance.kind !== 'object' || instance.ownership === 'external') return []
    if (!isInCloud(instance)) return []
    const type = objectTypeOf(this.#context, instance)
    const versions = instance.attempted ? [instance.properties, instance.attempted] : [instance.properties]
    return versions
      .flatMap((terms) => exclusivesOf(this.#context, type, terms))
      .filter(({ key }) => !instance.released?.includes(key))
  }
}

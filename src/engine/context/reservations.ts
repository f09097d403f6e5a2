import type { Instance } from '../machine/instance.ts'
import { isLeaving, isUndoneBy, movesOf, stacksIn } from '../machine/move-records.ts'
import type { OperationSpec } from '../machine/operation.ts'
import { operationOf, type StackRecord } from '../machine/stack-record.ts'
import { isTransient } from '../model/failure.ts'
import { isSameEntry, type Taker } from '../model/moves.ts'
import { isWithin, parentPath } from '../model/path.ts'
import { readRecord, readState } from '../state/state.ts'
import type { StackContext } from './stack-context.ts'

type Stack = Pick<StackContext, 'name' | 'state' | 'otherStacks'>

/** The instances that another stack is to take, which this one must therefore not delete. */
export class Reservations {
  readonly #stack: Stack
  /** The takers that `#paths` was worked out for, as JSON. */
  #takers = ''
  #loading: Promise<void> = Promise.resolve()
  /** The taker's name, by path. The empty path stands for the whole stack. */
  #paths = new Map<string, string>()
  #keys = new Map<string, string>()

  constructor(stack: Stack) {
    this.#stack = stack
  }

  /** Call before `takerOf`. It reads the takers' state only if their entries have changed. */
  refresh(): Promise<void> {
    const takers = this.#stack.otherStacks?.takers() ?? []
    const json = JSON.stringify(takers)
    if (json === this.#takers) return this.#loading
    this.#takers = json
    this.#loading = this.#load(takers).catch((error: unknown) => {
      this.#takers = ''
      throw error
    })
    return this.#loading
  }

  /** The stack that takes all of this one, with its snapshots. */
  get takerOfAll(): string | undefined {
    return this.#paths.get('')
  }

  takerOf(instance: Instance): string | undefined {
    const { movedTo, key } = instance
    if (movedTo) return isLeaving(this.#stack.state.record, instance) ? movedTo.stack : undefined
    let { path } = instance
    while (path !== '' && !this.#paths.has(path)) path = parentPath(path)
    return this.#keys.get(key) ?? this.#paths.get(path)
  }

  async #read<T>(name: string, parse: (documents: ReadonlyMap<string, string>) => T): Promise<T | undefined> {
    return this.#stack.otherStacks
      ?.read(name)
      .then(parse)
      .catch((error: unknown) => {
        if (isTransient(error)) throw error
        return undefined
      })
  }

  /** A giver's template may have a resource again after this stack's delete has begun. It then takes it back. */
  async #usedByGivers(): Promise<[key: string, stack: string][]> {
    const { state, name: ownName } = this.#stack
    const givers = operationOf(state.record)?.kind === 'delete' ? stacksIn(movesOf(state.record)) : []
    const used: [string, string][] = []
    for (const name of givers) {
      const copies = (await this.#read(name, readState))?.all() ?? []
      for (const { key, movedTo, unused } of copies) if (movedTo?.stack === ownName && !unused) used.push([key, name])
    }
    return used
  }

  async #load(takers: readonly Taker[]): Promise<void> {
    const [paths, keys] = [new Map<string, string>(), new Map<string, string>()]
    for (const { name, entries } of takers) {
      // A taker whose state cannot be read has used none of its entries, for all that is known.
      const { applied, incoming } = movesOf(await this.#read(name, readRecord))
      for (const entry of entries)
        if (!applied.some((move) => isSameEntry(move.entry, entry))) paths.set(entry.from ?? '', name)
      for (const { other, items, received, withSnapshots } of incoming) {
        if (other.name !== this.#stack.name || received) continue
        for (const [key] of items) keys.set(key, name)
        if (withSnapshots) paths.set('', name)
      }
    }
    for (const [key, name] of await this.#usedByGivers()) keys.set(key, name)
    this.#paths = paths
    this.#keys = keys
  }
}

/** Whether going back leaves the instance where it is, because the stack that it came from cannot take it back. */
export function staysOnRollback(record: StackRecord, spec: OperationSpec, { path }: Instance): boolean {
  return movesOf(record).applied.some(
    (move) =>
      move.other && !move.reverts && isUndoneBy(move, spec, record) && move.pairs.some(([, to]) => isWithin(path, to)),
  )
}

import type { JobContext } from '../context/job-context.ts'
import { isReady } from '../machine/instance-phase.ts'
import type { Instance } from '../machine/instance.ts'
import { type AppliedMove, isUndoneBy, movesOf, type PathPairs } from '../machine/move-records.ts'
import { appliesInput, goesBack, type OperationSpec } from '../machine/operation.ts'
import type { StackRecord } from '../machine/stack-record.ts'
import { Failure } from '../model/failure.ts'
import { isSameEntry, type MoveEntry } from '../model/moves.ts'
import { isWithin } from '../model/path.ts'
import { nameAndRecord } from './other-stacks.ts'
import { type Destinations, destinationsIn, movable, movedPath, type MovingStack, reversed } from './placement.ts'
import type { TemplatePaths } from './template-paths.ts'
import { isOtherEnd, otherEndOf, usedBy } from './transfer.ts'

/** Instances that cross between this stack and another. */
export interface Crossing {
  readonly stack: MovingStack
  readonly destinations: Destinations
  readonly withSnapshots?: boolean
}

/** What an operation moves before it changes anything. */
export interface Moves {
  /** The record's list once the operation has begun. */
  readonly applied: readonly AppliedMove[]
  readonly within: Destinations
  readonly incoming: readonly Crossing[]
  readonly outgoing: readonly Crossing[]
  /** Read-only copies of what this stack gave away and its template has again. */
  readonly borrowed: readonly Crossing[]
  /** The live stacks that gave what this one would delete. */
  readonly mayWantBack: readonly string[]
}

export function invalidMove(message: string): Failure {
  return new Failure('Template', `spec.moved: ${message}`, { hint: 'Correct spec.moved or the template.' })
}

/** Works out the moves of one operation. It changes nothing. */
export class MoveResolver {
  readonly #context: JobContext
  readonly #spec: OperationSpec
  readonly #paths: TemplatePaths
  readonly #others: ReadonlyMap<string, MovingStack>
  #applied: AppliedMove[]
  /** Where each of the stack's own instances is after the moves so far. */
  readonly #places: Destinations
  readonly #incoming: Crossing[] = []
  readonly #outgoing: Crossing[] = []
  readonly #mayWantBack: string[] = []

  constructor(
    context: JobContext,
    spec: OperationSpec,
    paths: TemplatePaths,
    others: ReadonlyMap<string, MovingStack>,
  ) {
    this.#context = context
    this.#spec = spec
    this.#paths = paths
    this.#others = others
    this.#applied = [...movesOf(context.state.record).applied]
    this.#places = new Map(movable(context.state).map((instance) => [instance, instance.path]))
  }

  resolve(entries: readonly MoveEntry[]): Moves {
    const spec = this.#spec
    if (goesBack(spec)) this.#undo()
    if (appliesInput(spec)) {
      this.#revert(entries)
      this.#apply(entries)
    }
    if (!goesBack(spec)) this.#giveBackWhatIsUsed()
    const within = new Map([...this.#places].filter(([instance, path]) => instance.path !== path))
    return {
      applied: this.#stillNeeded(),
      within,
      incoming: this.#incoming,
      outgoing: this.#outgoing,
      borrowed: this.#borrow(),
      mayWantBack: this.#mayWantBack,
    }
  }

  #moveWithin(pairs: PathPairs): void {
    const byFrom = new Map(pairs)
    for (const [instance, path] of this.#places) this.#places.set(instance, movedPath(byFrom, path) ?? path)
  }

  #holds(path: string): boolean {
    return this.#places.values().some((each) => isWithin(each, path))
  }

  #otherEnd({ other }: AppliedMove): MovingStack | undefined {
    const stack = other && this.#others.get(other.name)
    return stack && isOtherEnd(other, nameAndRecord(stack)) ? stack : undefined
  }

  #giveBack(stack: MovingStack, destinations: Destinations, withSnapshots?: boolean): void {
    if (destinations.size === 0) return
    for (const instance of destinations.keys()) this.#places.delete(instance)
    this.#outgoing.push({ stack, destinations, withSnapshots })
  }

  /** Newest first. The moves of one operation were made together, and are taken back together. */
  #undo(): void {
    const { record } = this.#context.state
    const isUndone = (move: AppliedMove): boolean => isUndoneBy(move, this.#spec, record)
    const batches = Map.groupBy(this.#applied.filter(isUndone).toReversed(), ({ serial }) => serial)
    for (const batch of batches.values()) {
      const done = batch.filter(
        (move) => !move.other || this.#undoCrossing(move, move.reverts !== undefined && isUndone(move.reverts)),
      )
      const within = done.filter(({ other }) => !other)
      this.#moveWithin(within.flatMap(({ pairs, reverts }) => (reverts ? [] : reversed(pairs))))
      this.#moveWithin(within.flatMap(({ pairs, reverts }) => (reverts && !isUndone(reverts) ? reversed(pairs) : [])))
      this.#applied = this.#applied.flatMap((move) => {
        if (!done.includes(move)) return move
        return move.reverts && !isUndone(move.reverts) ? move.reverts : []
      })
    }
  }

  /** False if the other stack has gone, or has other resources at those paths by now. */
  #undoCrossing(move: AppliedMove, cancelsOut: boolean): boolean {
    const stack = this.#otherEnd(move)
    if (!stack || cancelsOut) return cancelsOut
    if (move.reverts) {
      const destinations = destinationsIn(stack.state, reversed(move.pairs))
      if (destinations.size > 0) this.#incoming.push({ stack, destinations })
      return true
    }
    const back = new Map(reversed(move.pairs))
    const destinations: Destinations = new Map()
    for (const [instance, path] of this.#places) {
      const to = instance.movedTo ? undefined : movedPath(back, path)
      if (to !== undefined && !this.#isOwnWork(instance, stack.state.at(to))) destinations.set(instance, to)
    }
    if (destinations.values().some((path) => stack.state.at(path).some(({ movedTo }) => !movedTo))) return false
    this.#giveBack(stack, destinations, move.isRename)
    return true
  }

  /** What a failed operation has made is deleted by its rollback, unless it is all that is left of what the giver refers to. */
  #isOwnWork(instance: Instance, copies: readonly Instance[]): boolean {
    const { state } = this.#context
    if (state.isEstablished(instance)) return false
    return copies.length === 0 || state.at(instance.path).some((each) => !each.movedTo && state.isEstablished(each))
  }

  /** An entry that has left the spec is taken back if the template has its `from` again and lacks its `to`. */
  #revert(entries: readonly MoveEntry[]): void {
    const paths = this.#paths
    const removed = this.#applied.filter(({ entry }) => entry && !entries.some((each) => isSameEntry(entry, each)))
    const fresh = unusedEntries(this.#applied, entries)
    // A path that a new entry deals with, here or in another stack, has not come back or gone by a revert.
    const isSuperseded = ([from, to]: PathPairs[number]): boolean =>
      fresh.some((entry) => entry.to === from || (entry.stack === undefined && entry.from === to)) ||
      this.#context.state.at(to).some((each) => each.movedTo ?? this.#context.reservations.takerOf(each))
    const own = removed.filter(({ other, pairs }) => !other && !pairs.some(isSuperseded))
    const hasAgain = (from: string, serial: number): boolean =>
      paths.has(from) ||
      own.some(
        (older) =>
          older.serial < serial && older.pairs.some(([first, to]) => to === from && hasAgain(first, older.serial)),
      )
    const reverted = new Set<AppliedMove>()
    for (const batch of Map.groupBy(own.toReversed(), ({ serial }) => serial).values()) {
      const candidates = batch.filter(({ pairs, serial }) =>
        pairs.some(([from, to]) => hasAgain(from, serial) && this.#holds(to)),
      )
      const chosen = new Set(
        candidates.filter(({ pairs }) => pairs.some(([from, to]) => paths.lacks(to) || isWithin(from, to))),
      )
      // In a chain, an entry's `to` is still in the template as the `from` of the next.
      for (const { pairs } of chosen) {
        for (const link of candidates)
          if (link.pairs.some(([, to]) => pairs.some(([from]) => from === to))) chosen.add(link)
      }
      this.#moveWithin([...chosen].flatMap(({ pairs }) => reversed(pairs)))
      for (const move of chosen) reverted.add(move)
    }
    this.#applied = [
      ...this.#applied.flatMap((move) =>
        reverted.has(move) ? [] : removed.includes(move) ? { ...move, entry: undefined } : move,
      ),
      ...[...reverted].map((move) => ({ ...this.#newMove(reversed(move.pairs)), reverts: move })),
    ]
  }

  #newMove(pairs: PathPairs): AppliedMove {
    const { applied, previous, snapshots, serial } = this.#context.state.record
    const older = [applied, previous, ...snapshots.map(({ revision }) => revision)].filter((each) => each !== undefined)
    return { pairs, serial: serial + 1, undoneFor: pairs.length > 0 ? [...new Set(older)] : [] }
  }

  #apply(entries: readonly MoveEntry[]): void {
    const unused = unusedEntries(this.#applied, entries)
    const own = unused.filter(({ stack }) => stack === undefined)
    const idle = own.filter(({ from = '' }) => !this.#holds(from))
    // A stack that has missed a commit goes straight to the end of a chain of renames.
    const endOf = (to: string, passed: readonly MoveEntry[] = []): string => {
      const link = this.#paths.lacks(to) ? idle.find((each) => each.from === to && !passed.includes(each)) : undefined
      return link?.to === undefined ? to : endOf(link.to, [...passed, link])
    }
    const moves = own.map((entry): AppliedMove => ({
      ...this.#newMove(idle.includes(entry) ? [] : [[entry.from ?? '', endOf(entry.to ?? '')]]),
      entry,
    }))
    this.#moveWithin(moves.flatMap(({ pairs }) => pairs))
    this.#applied.push(...moves)
    for (const [name, group] of Map.groupBy(unused, ({ stack }) => stack)) {
      const stack = name === undefined ? undefined : this.#others.get(name)
      if (stack) this.#take(stack, group, renamedStack(this.#context.state.record, entries) === name, endOf)
    }
  }

  #take(stack: MovingStack, entries: readonly MoveEntry[], isRename: boolean, endOf: (to: string) => string): void {
    const { name, state } = stack
    const held = state.record.phase.kind === 'deleted' ? [] : movable(state)
    const named = new Set(entries.map(({ from }) => from))
    const moves = entries.map((entry): AppliedMove => {
      const { from, to = '' } = entry
      const matching = held.filter(({ path }) => isWithin(path, from ?? ''))
      const owned = matching.filter(({ movedTo }) => !movedTo)
      const gone =
        owned.length === 0 ? matching.find(({ movedTo }) => movedTo?.stack !== this.#context.name) : undefined
      if (gone && from !== undefined)
        throw invalidMove(`"${from}" of HeatStack ${name} has already moved to HeatStack ${gone.movedTo?.stack}`)
      if (owned.length === 0) return { ...this.#newMove([]), entry }
      const roots = [...new Set(owned.map(({ path }) => path.split('/', 1)[0] ?? path))].filter(
        (root) => !named.has(root),
      )
      const pairs: PathPairs = from === undefined ? roots.map((root) => [root, root]) : [[from, endOf(to)]]
      return {
        ...this.#newMove(pairs),
        entry,
        other: otherEndOf(name, state.record),
        isRename: isRename && from === undefined,
      }
    })
    this.#applied.push(...moves)
    const destinations = destinationsIn(
      state,
      moves.flatMap(({ pairs }) => pairs),
    )
    if (destinations.size > 0) this.#incoming.push({ stack, destinations, withSnapshots: isRename })
  }

  /** What this stack no longer wants goes back to a giver whose template has it. */
  #giveBackWhatIsUsed(): void {
    const { state, name } = this.#context
    for (const move of movesOf(state.record).applied) {
      const stack = move.reverts ? undefined : this.#otherEnd(move)
      if (!stack || stack.state.record.phase.kind === 'abandoned') continue
      const unwanted = [...this.#places].filter(
        ([{ movedTo }, path]) => !movedTo && this.#paths.lacks(path) && move.pairs.some(([, to]) => isWithin(path, to)),
      )
      const used = usedBy(state, name, stack.state)
      const back: Destinations = new Map()
      for (const [instance] of unwanted) {
        const path = used.get(instance)
        if (path !== undefined) back.set(instance, path)
      }
      if (back.size < unwanted.length) this.#mayWantBack.push(stack.name)
      if (back.size === 0) continue
      const pairs = move.pairs.filter(([, to]) => back.keys().some(({ path }) => isWithin(path, to)))
      this.#giveBack(stack, back)
      const index = this.#applied.findIndex((each) => each.pairs === move.pairs)
      if (pairs.length < move.pairs.length || this.#applied[index]?.entry) continue
      this.#applied.splice(index, 1)
      this.#applied.push({ ...this.#newMove(reversed(pairs)), other: move.other, reverts: move })
    }
  }

  /** While the taker still has its entry, a giver whose template has the resource again refers to the same object. */
  #borrow(): Crossing[] {
    const { state, name } = this.#context
    const filled = new Set(
      [this.#places, ...this.#incoming.map(({ destinations }) => destinations)].flatMap((each) => [...each.values()]),
    )
    return [...this.#others.values()].flatMap((stack) => {
      const pairs = movesOf(stack.state.record)
        .applied.filter(({ entry, other }) => entry && isOtherEnd(other, { name, record: state.record }))
        .flatMap((move) => reversed(move.pairs))
      const wanted = [...destinationsIn(stack.state, pairs)].filter(
        ([instance, path]) =>
          isReady(instance) && this.#paths.has(path) && !filled.has(path) && !state.byKey(instance.key),
      )
      return wanted.length > 0 ? { stack, destinations: new Map(wanted) } : []
    })
  }

  /** The revision that the operation goes to has the resources where they now are. */
  #stillNeeded(): AppliedMove[] {
    const { state } = this.#context
    const target = appliesInput(this.#spec) ? this.#spec.revision : undefined
    return this.#applied
      .map((move) => ({
        ...move,
        undoneFor: move.undoneFor.filter((each) => each !== target && state.hasRevision(each)),
      }))
      .filter(
        ({ entry, undoneFor, serial, other, reverts, pairs }) =>
          entry !== undefined ||
          undoneFor.length > 0 ||
          serial > state.record.completedSerial ||
          (other !== undefined && !reverts && pairs.some(([, to]) => this.#holds(to))),
      )
  }
}

export function unusedEntries(applied: readonly AppliedMove[], entries: readonly MoveEntry[]): MoveEntry[] {
  return entries.filter(
    (entry, index) =>
      entries.findIndex((other) => isSameEntry(other, entry)) === index &&
      !applied.some((move) => isSameEntry(move.entry, entry)),
  )
}

/** A stack that has never completed, and takes all of just one other stack, is that stack under a new name. */
export function renamedStack({ applied }: StackRecord, entries: readonly MoveEntry[]): string | undefined {
  const whole = new Set(entries.flatMap(({ stack, from }) => (from === undefined ? (stack ?? []) : [])))
  return applied === undefined && whole.size === 1 ? [...whole][0] : undefined
}

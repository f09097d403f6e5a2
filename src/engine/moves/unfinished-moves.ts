import { backoff } from '../../runtime/backoff.ts'
import type { StackContext } from '../context/stack-context.ts'
import { PATH } from '../format/documents.ts'
import type { JobBlock } from '../machine/action.ts'
import { movesOf } from '../machine/move-records.ts'
import { Failure, isTransient, toFailure } from '../model/failure.ts'
import type { AbandonedState } from '../model/moves.ts'
import { readRecord, State } from '../state/state.ts'
import { nameAndRecord, readOtherStack, relatedStacks } from './other-stacks.ts'
import { finishPlacing, type MovingStack } from './placement.ts'
import {
  itemsOf,
  makeReadOnly,
  nextTransferStep,
  notYetReadOnly,
  otherEndOf,
  send,
  type StackAndRecord,
  stepTransfers,
  usedBy,
} from './transfer.ts'

/** A stack that has waited this long for another one shows as stalled. */
const STALL_MILLIS = 45_000
/** A stack at work writes its state many times a second. */
const REREAD_MILLIS = 200

interface Seen extends StackAndRecord {
  readonly isEmpty: boolean
}

/** Keeps track of what other stacks wait for from this one, and takes this stack's steps in moves. */
export class UnfinishedMoves {
  readonly #context: StackContext
  readonly #seen = new Map<string, Seen>()
  /** The abandoned stacks that have been dealt with since they were last read. */
  readonly #visited = new Set<string>()
  #operations = ''
  #reading = false
  #outdated = false

  constructor(context: StackContext) {
    this.#context = context
  }

  /** Reads the records of the related stacks again, and tells `onRead` whether one has begun or ended an operation. */
  async refresh(signal: AbortSignal, onRead: (hasOperated: boolean) => void): Promise<void> {
    this.#outdated = true
    if (this.#reading) return
    this.#reading = true
    try {
      for (let failures = 0; this.#outdated && !signal.aborted;) {
        this.#outdated = false
        const names = relatedStacks(this.#context)
        for (const name of this.#seen.keys()) if (!names.includes(name)) this.#seen.delete(name)
        const results = await Promise.allSettled(names.map((name) => this.#readRecord(name)))
        const failed = results.some((result) => result.status === 'rejected' && isTransient(result.reason))
        failures = failed ? failures + 1 : 0
        this.#outdated ||= failed
        if (signal.aborted) return
        const operations = JSON.stringify(
          [...this.#seen.values()].map(({ name, record }) => [name, record?.serial, record?.phase.kind]),
        )
        onRead(operations !== this.#operations)
        this.#operations = operations
        if (names.length > 0)
          await this.#context.clock.sleep(backoff(failures + 1, REREAD_MILLIS, 30_000), signal).catch(() => undefined)
      }
    } finally {
      this.#reading = false
    }
  }

  get isDue(): boolean {
    const { state, name } = this.#context
    const { placing, incoming } = movesOf(state.record)
    if (placing.length > 0 || notYetReadOnly(state).length > 0) return true
    if (state.record.pending.force) return false
    const self = { name, record: state.record }
    return (
      incoming.length > 0 ||
      [...this.#seen.values()].some((other) => nextTransferStep(self, other) ?? this.#needsVisit(other))
    )
  }

  /** Gives the reason if the stack has to wait for another. */
  async finish(): Promise<JobBlock | void> {
    const context = this.#context
    const { state, clock } = context
    await finishPlacing(context)
    await makeReadOnly(state)
    if (state.record.pending.force) return undefined
    const awaited = new Set(movesOf(state.record).incoming.map(({ other }) => other.name))
    for (const name of new Set([...awaited, ...this.#seen.keys()])) {
      await this.#exchangeWith(name).catch((error: unknown) => {
        // A stack that cannot be read holds back only those that wait for it.
        this.#seen.delete(name)
        if (awaited.has(name) || isTransient(error)) throw error
      })
    }
    const [waiting] = movesOf(state.record).incoming
    if (!waiting) return undefined
    const message = `Waiting for HeatStack "${waiting.other.name}" to hand over the resources that move`
    const kind = clock.now() - waiting.since < STALL_MILLIS ? 'working' : 'stalled'
    return { readiness: { kind, reason: 'DependencyNotReady', message }, retry: [500, 10_000] }
  }

  async #readRecord(name: string): Promise<void> {
    const documents = (await this.#context.otherStacks?.read(name)) ?? new Map<string, string>()
    const isEmpty = !documents.keys().some((key) => key.startsWith(PATH))
    this.#seen.set(name, { name, record: readRecord(documents), isEmpty })
    this.#visited.delete(name)
  }

  /** An abandoned stack takes no step by itself. */
  #needsVisit(other: Seen): boolean {
    const { state, name, otherStacks } = this.#context
    if (!other.record || otherStacks?.statusOf(other.name) !== 'abandoned') return false
    if (nextTransferStep(other, { name, record: state.record })) return !this.#visited.has(other.name)
    if (other.isEmpty) return this.#isSpent(other) && !this.#visited.has(other.name)
    return (
      !this.#visited.has(other.name) &&
      state.all().some(({ movedTo, unused }) => movedTo?.stack === other.name && !unused)
    )
  }

  /** An abandoned stack that has given all away is kept until no rollback of a failure can give anything back. */
  #isSpent({ name, record }: StackAndRecord): boolean {
    const own = this.#context.state.record
    const { incoming, outgoing } = movesOf(record)
    const unfinished = movesOf(own).applied.some(
      ({ other, serial }) => other?.name === name && serial > own.completedSerial,
    )
    return (
      !unfinished &&
      !movesOf(own).outgoing.some(({ other }) => other.name === name) &&
      incoming.length + outgoing.length === 0 &&
      record?.snapshots.length === 0
    )
  }

  async #exchangeWith(name: string): Promise<void> {
    const context = this.#context
    const { otherStacks, clock } = context
    const abandoned = await otherStacks?.openAbandoned(name)
    const other = abandoned ? this.#open(name, abandoned) : await readOtherStack(context, name)
    if (abandoned) await this.#stepBoth(other)
    else while (await stepTransfers(context, other, clock.now()));
    const seen = { ...nameAndRecord(other), isEmpty: other.state.all().length === 0 }
    const spent = abandoned && seen.isEmpty && this.#isSpent(seen)
    if (spent) await abandoned.destroy()
    this.#seen.set(name, spent ? { ...seen, record: undefined } : seen)
    if (!seen.isEmpty || !abandoned) this.#visited.add(name)
  }

  async #stepBoth(abandoned: MovingStack): Promise<void> {
    const context = this.#context
    const { clock, random, state } = context
    try {
      await finishPlacing(abandoned)
      await makeReadOnly(abandoned.state)
      for (;;) {
        if (
          (await stepTransfers(abandoned, context, clock.now())) ||
          (await stepTransfers(context, abandoned, clock.now()))
        )
          continue
        const used = usedBy(abandoned.state, abandoned.name, state)
        if (used.size === 0) return
        send(abandoned.state, {
          id: random.uuid(),
          other: otherEndOf(context.name, state.record),
          items: itemsOf(used),
        })
        await makeReadOnly(abandoned.state)
      }
    } catch (error) {
      // A write to the abandoned state has failed, perhaps because a HeatStack of its name has just taken it back.
      await state.flush()
      throw new Failure(
        'Transport',
        `the state of the abandoned stack ${abandoned.name} cannot be written: ${abandoned.state.writer.writeError ?? toFailure(error).message}`,
      )
    }
  }

  #open(name: string, { documents, store }: AbandonedState): MovingStack {
    const { clock, random, catalogue, otherStacks } = this.#context
    const state = new State({ documents, store, clock, random, onChange() {}, onEvent() {} })
    // After a write that fails, the state is read again.
    state.writer.close()
    return { name, catalogue, digest: otherStacks?.digestOf(name) ?? '', state }
  }
}

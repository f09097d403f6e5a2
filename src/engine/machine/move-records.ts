import type { MoveEntry } from '../model/moves.ts'
import type { Instance } from './instance.ts'
import { goesBack, type OperationSpec, revisionOf } from './operation.ts'
import type { Snapshot } from './snapshot.ts'

/** Each moves a path and all that is within it. */
export type PathPairs = readonly (readonly [from: string, to: string])[]

/** A stack at the other end of a move. `stateId` tells its state from that of a later stack with its name. */
export interface OtherEnd {
  readonly name: string
  readonly stateId: string
}

/** A move that an operation has made, or an entry of `spec.moved` that matched nothing. */
export interface AppliedMove {
  /** Absent once the entry has left the spec. */
  readonly entry?: MoveEntry
  readonly pairs: PathPairs
  /** Set for a move between stacks. The resources came from that stack, unless this move reverts another. */
  readonly other?: OtherEnd
  /** This stack has taken that one's place, with its name, id and snapshots. */
  readonly isRename?: boolean
  readonly serial: number
  /** The stored revisions that have the resources where they were before. */
  readonly undoneFor: readonly string[]
  /** The move that this one took back, because its entry was removed. */
  readonly reverts?: AppliedMove
}

/** Where an instance goes. */
export type Placement = Pick<Instance, 'key' | 'path' | 'parent' | 'placement'>

/** Instances on their way from one stack to another, each with its path in the stack that receives it. */
export interface Transfer {
  readonly id: string
  readonly other: OtherEnd
  readonly items: readonly (readonly [key: string, path: string])[]
  readonly withSnapshots?: boolean
}

export interface IncomingTransfer extends Transfer {
  readonly since: number
  /** The instances are durable here. */
  readonly received?: boolean
}

/** It cannot be withdrawn while the other stack has state. One with no items refuses a request. */
export interface OutgoingTransfer extends Transfer {
  readonly snapshots?: readonly Snapshot[]
}

export interface MoveRecords {
  /** Oldest first. */
  readonly applied: readonly AppliedMove[]
  /** Moves within the stack whose documents are not all written yet. */
  readonly placing: readonly Placement[]
  /** The stack does nothing else while it has one. */
  readonly incoming: readonly IncomingTransfer[]
  readonly outgoing: readonly OutgoingTransfer[]
}

const NO_MOVES: MoveRecords = { applied: [], placing: [], incoming: [], outgoing: [] }

export function movesOf(record: { readonly moves?: MoveRecords } | undefined): MoveRecords {
  return record?.moves ?? NO_MOVES
}

/** The names of the stacks that a record has moves with. */
export function stacksIn({ applied, incoming, outgoing }: MoveRecords): string[] {
  return [...new Set([...applied, ...incoming, ...outgoing].flatMap(({ other }) => other?.name ?? []))]
}

/** Whether going back with this operation takes the move back. */
export function isUndoneBy(
  move: AppliedMove,
  spec: OperationSpec,
  { completedSerial }: { readonly completedSerial: number },
): boolean {
  return goesBack(spec) && (move.serial > completedSerial || move.undoneFor.includes(revisionOf(spec) ?? ''))
}

/** Whether the instance has been handed to a stack that may not have stored it yet. */
export function isLeaving(record: { readonly moves?: MoveRecords }, instance: Instance): boolean {
  return movesOf(record).outgoing.some(({ items }) => items.some(([key]) => key === instance.key))
}

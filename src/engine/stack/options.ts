import type { Limits } from '../../hot/core/limits.ts'
import type { StackRecord } from '../machine/stack-record.ts'
import type { OtherStacks } from '../model/moves.ts'
import type { FindOwners } from '../model/object-owners.ts'
import type { Catalogue } from '../resource/catalogue.ts'
import type { StateOptions } from '../state/state.ts'
import type { StackMemory } from './rest.ts'

/** Permission to begin work, where many stacks share a thread. */
export interface Slot {
  /** Undefined if it was free. */
  readonly given: Promise<void> | undefined
  /** Also withdraws the request. May be called again. */
  leave(): void
}

export interface StackOptions<C> extends StateOptions {
  /** What templates read as `OS::stack_name`. */
  readonly name: string
  /** Its identity in markers: a `stackDigest`. By default, that of its name alone. */
  readonly digest?: string
  /** The uid of the HeatStack. */
  readonly owner?: string
  /** The state was another HeatStack's, or is a copy from a backup. It becomes this one's with the first desired state. */
  readonly takeBack?: 'abandoned' | 'restored'
  /** For state in format 1, which does not record it. */
  readonly fetched?: StackRecord['fetched']
  /** From `Stack.rest` of the engine that ran the stack last. */
  readonly memory?: StackMemory
  readonly findOwners?: FindOwners
  /** Call `Stack.otherStacksChanged` when one of its answers may have changed. */
  readonly otherStacks?: OtherStacks
  readonly catalogue: Catalogue<C>
  readonly limits: Limits
  /** This stack's part of the signal endpoint. A resource's URL is this, a slash and its token. */
  readonly signalUrl?: string
  /** Asked before an operation is started or run. The slot is given back once the stack has nothing to do. */
  readonly acquireSlot?: () => Slot
  /** The stack has stopped for good (Fenced, or a fault of ours). Load its state again to go on. */
  readonly onStop: (error: unknown) => void
}

import type { Health } from '../resource/resource-type.ts'
import type { Action, JobBlock } from './action.ts'
import type { InputSpec } from './operation.ts'
import type { InputName } from './record-event.ts'

/** What `next` needs to know beside the record and the desired state. What takes time to find out is a method. */
export interface StackFacts {
  readonly now: number
  /** The stored operation was begun by another process, which has not been fenced yet. */
  readonly inherited: boolean
  /** A digest of the desired credentials. */
  readonly credentials: string
  readonly input: InputName | undefined
  /** What the last drift check found that can be corrected, by instance key. */
  readonly correctable: readonly (readonly [key: string, health: Health])[]
  /** Why the input is invalid, as far as that can be told without the cloud. */
  inputBlock(): JobBlock | undefined
  /** The entries of `spec.adopt.valuesFrom` that no operation has used. */
  unusedAdoptData(): InputSpec['adoptData']
  /** A move is under way, or another stack waits for this one's part in a move. */
  hasUnfinishedMoves(): boolean
  holdsData(): boolean
  holdsCloudObjects(): boolean
  /** A signal has changed a group's size. */
  wantsScaling(): boolean
  /** The background actions that are due or under way, the most urgent first. */
  backgroundActions(): readonly Action[]
}

import type { Facade, ResourceDefinition, StackDefinition, StackIdentity } from '../../hot/core/definition.ts'
import type { Term, TermDict } from '../../hot/value/value.ts'
import type { AdoptEntry } from '../model/desired-state.ts'
import type { Properties, Schema } from './schema.ts'
import type { PeerResource, ResourceData } from './context.ts'

export interface Expanding<S extends Schema = Schema> {
  readonly parent: StackDefinition
  readonly definition: ResourceDefinition
  /** A property that is not known yet is undefined here and not in `terms`. */
  readonly properties: Properties<S>
  readonly terms: TermDict
  /** `updatePolicy` is checked against the type's schema for it, with defaults filled in. */
  readonly facade: Facade
  /** The nested stack's own. */
  readonly identity: StackIdentity
  /** The most members that the stack has room for. */
  readonly room: number
  /** Call before making members, with what each gets a copy of. Throws TemplateError if that is too much. */
  readonly reserve?: (members: number, each: Term, placeholder?: string) => void
  /** Validation wants no more than this many of a group's like members. */
  readonly sample?: number
  /** This and `sibling` are absent in validation. */
  readonly peer?: ResourceData['peer']
  /** The resource of this name in the same template, once the walk has chosen its instance. */
  readonly sibling?: (name: string) => PeerResource | undefined
  /** For a group that is being adopted. */
  readonly adoptData?: AdoptEntry
  /** Absent for a new resource. */
  readonly previous?: {
    /** As last fully applied; those of the first attempt if it never completed. */
    readonly terms: TermDict
    readonly data: TermDict
    /** What scaling signals have noted. Unlike `data`, a rollback leaves it as it is. */
    readonly scaled?: TermDict
    /** The last attempt did not complete. */
    readonly interrupted: boolean
    /** A rollback is taking back an attempt that changed `data`. */
    readonly undoing?: boolean
    /** It has completed at least once. */
    readonly created: boolean
    readonly members: readonly { readonly name: string; readonly reference: Term; readonly failed: boolean }[]
  }
}

export interface Batch {
  readonly members: readonly string[]
  /** Waited after this batch if it changed something and another follows. */
  readonly pauseMillis: number
}

export interface Expansion {
  readonly stack: StackDefinition
  /** In order; what a batch replaced is deleted before the next. Members in no batch go last. */
  readonly batches?: readonly Batch[]
  /** Members that exist only to keep a group in service during its batches. */
  readonly temporary?: readonly string[]
  /** A scaling group has no members. */
  readonly startsEmpty?: boolean
  /** How many members `sample` left out. */
  readonly unsampled?: number
  readonly data?: TermDict
  /** Where its members are, at any depth. */
  readonly region?: string
  /** The resource fails if its members take longer. */
  readonly timeoutMillis?: number
  /** Which members there are depends on something that is not known yet; `stack` holds a sample. */
  readonly undecided?: boolean
}

/** A nested stack as its parent reads it. Any answer may be UNKNOWN. */
export interface Nested {
  readonly id: Term
  readonly identity: StackIdentity
  readonly expansion: Expansion
  /** The members, in order, without temporary ones. */
  readonly members: readonly string[]
  reference(member: string): Term
  attribute(member: string, name: string, path: readonly Term[]): Term
  attributes(member: string): Term
  output(name: string): Term
}

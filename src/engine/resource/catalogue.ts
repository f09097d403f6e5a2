import type { CloudConstraints } from '../../hot/constraints/custom-constraints.ts'
import type { EventSinkType } from './event-sink.ts'
import type { ResourceType } from './resource-type.ts'

export interface Catalogue<C = unknown> {
  readonly types: ReadonlyMap<string, ResourceType<C>>
  /** Types that Heat has and this catalogue lacks, each with the reason, which follows the word "because". */
  readonly missing: ReadonlyMap<string, string>
  /** The custom constraints that templates may name, beside those that need no cloud. */
  readonly cloudConstraints?: CloudConstraints
  /** By the `type` that an entry of an environment's `event_sinks` gives. */
  readonly eventSinks?: ReadonlyMap<string, EventSinkType<C>>
  /** Whether a look-up of this kind can find objects of this type. */
  serves?(type: string, kind: string): boolean
}

import type { Policy } from '../model/desired-state.ts'
import type { ObjectOwner } from '../model/object-owners.ts'
import type { Resync, ResyncMemory } from './resync.ts'

/** What an idle stack knows beside its stored state. An engine that is given it goes on as the one before would have. */
export interface StackMemory {
  /** It holds only for state that still has this id and serial. */
  readonly stackId: string
  readonly serial: number
  readonly driftMode: Policy['drift']['mode']
  readonly resync: ResyncMemory
  readonly correctable: Resync['correctable']
}

/** All that must be kept of an idle stack whose engine is stopped. */
export interface Rest {
  /** When it next has something to do by itself, or Infinity. */
  readonly until: number
  readonly memory: StackMemory
  readonly owned: readonly ObjectOwner[]
}

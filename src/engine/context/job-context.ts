import { SizeLimit } from '../limits/size-limit.ts'
import type { Connection } from '../model/desired-state.ts'
import type { PlannedChange } from '../model/stack-status.ts'
import type { ReadObserver } from '../state/resource-data.ts'
import { Activity } from './activity.ts'
import { Lookups } from './lookups.ts'
import { Ownership } from './ownership.ts'
import { PayloadLimiter } from './payload-limiter.ts'
import { Reservations } from './reservations.ts'
import type { AbortSignals, CloudContext } from './resource-context.ts'
import type { StackContext } from './stack-context.ts'

/** One job on a stack, such as a plan, a drift check or an operation, with one connection to its cloud. */
export interface JobContext extends CloudContext {
  readonly ownership: Ownership
  readonly reservations: Reservations
  /** Set while an operation is planned, if it moves resources. `state` then has them in their new places. */
  readonly plannedMoves?: readonly PlannedChange[]
  readonly sizeLimit: SizeLimit
  /** Set within a nested stack that a later walk may skip. */
  readonly reads?: ReadObserver
  readonly payloads: PayloadLimiter
}

export function createJobContext(
  stack: StackContext,
  connection: Connection | undefined,
  { signal, forceSignal }: AbortSignals,
): JobContext {
  const { state, limits } = stack
  const cloud: CloudContext = {
    ...stack,
    connection,
    signals: { signal, forceSignal },
    lookups: new Lookups(stack, connection, signal),
    activity: new Activity(stack),
  }
  return {
    ...cloud,
    ownership: new Ownership(cloud),
    reservations: new Reservations(stack),
    sizeLimit: new SizeLimit(limits, (id) => state.texts.find(id)),
    payloads: new PayloadLimiter(state),
  }
}

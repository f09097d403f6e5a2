import { holdsCloudObjects } from '../context/connect.ts'
import { stackHoldsData } from '../context/data-loss.ts'
import type { OperationContext } from '../context/operation-context.ts'
import type { StackContext } from '../context/stack-context.ts'
import type { JobBlock } from '../machine/action.ts'
import type { StackFacts } from '../machine/facts.ts'
import type { InputSpec } from '../machine/operation.ts'
import type { DesiredState } from '../model/desired-state.ts'
import type { UnfinishedMoves } from '../moves/unfinished-moves.ts'
import type { State } from '../state/state.ts'
import { adoptEntryKey } from '../steps/adopt.ts'
import { blockOf } from './blocks.ts'
import type { Resync } from './resync.ts'
import type { Revisions } from './revisions.ts'

/** A stack that is being run: what is asked of it, and what it knows beside its state. */
export interface LiveStack {
  readonly context: StackContext
  readonly revisions: Revisions
  readonly resync: Resync
  readonly moves: UnfinishedMoves
  desired: DesiredState
  /** The stored operation was begun by another process, which has not been fenced yet. */
  inherited: boolean
  /** When this process first went to delete the stack. */
  deletingSince?: number
  /** Set while an operation is being run. */
  operation?: OperationContext
}

export function unusedAdoptData(state: State, { adoptData }: DesiredState): InputSpec['adoptData'] {
  if (!adoptData) return []
  const used = new Set(state.record.adopted)
  return [...adoptData].filter((entry) => entry[0] !== '' && !used.has(adoptEntryKey(state, entry)))
}

export function factsOf({ context, revisions, resync, moves, desired, inherited }: LiveStack): StackFacts {
  const { state, clock } = context
  const now = clock.now()
  return {
    now,
    inherited,
    credentials: state.digest(desired.cloud?.credentials ?? ''),
    input: revisions.current,
    correctable: resync.correctable,
    inputBlock(): JobBlock | undefined {
      const error = revisions.errorOfInput(desired.cloud !== undefined)
      return error === undefined ? undefined : { ...blockOf(error), yields: true }
    },
    unusedAdoptData: () => unusedAdoptData(state, desired),
    hasUnfinishedMoves: () => moves.isDue,
    holdsData: () => stackHoldsData(context),
    holdsCloudObjects: () => holdsCloudObjects(context),
    wantsScaling: () => state.current().some(({ rescale }) => rescale),
    backgroundActions: () => resync.dueActions(desired, now),
  }
}

import { stackHoldsData } from '../context/data-loss.ts'
import { createJobContext } from '../context/job-context.ts'
import { decideDeletion, type DeletionDecision } from '../machine/deletion-policy.ts'
import type { Policy } from '../model/desired-state.ts'
import type { PlannedChange } from '../model/stack-status.ts'
import { prepareMoves } from '../moves/prepare-moves.ts'
import { review } from '../plan/approval.ts'
import { scratchContext, type ScratchOptions } from './scratch-context.ts'

export interface DeletionOptions<C> extends ScratchOptions<C> {
  readonly policy: Policy
  /** The GitOps tool that tracks the HeatStack. */
  readonly trackedBy: string | undefined
  readonly signal: AbortSignal
}

export interface DryRunDeletion {
  readonly decision: DeletionDecision
  /** Masked. Empty for a stack that is abandoned. */
  readonly changes: readonly PlannedChange[]
}

/** What the operator would do if the HeatStack were deleted. It needs only the state. */
export async function dryRunDeletion<C>(options: DeletionOptions<C>): Promise<DryRunDeletion> {
  const { policy, trackedBy, signal } = options
  const stack = scratchContext(options)
  const decision = decideDeletion({ ...policy, trackedBy, holdsData: stackHoldsData(stack) })
  if (decision.kind === 'abandon') return { decision, changes: [] }
  const job = createJobContext(stack, undefined, { signal, forceSignal: signal })
  const { context } = await prepareMoves(job, { kind: 'delete' }, { moved: [] }, () => undefined)
  const { changes } = await review(context, { kind: 'delete' }, 'empty', policy)
  return { decision, changes: stack.state.secrets.mask(changes) }
}

import type { Cluster, LiveStack } from './cluster.ts'
import { condition, phaseOf } from './phase.ts'

/** What counts as success, besides the stack being Ready. */
export interface ExpectedResult {
  /** A stack status that counts although the stack is then Stalled, as it is after a restore. */
  readonly status?: string
  /** A reason of the Ready condition that counts. */
  readonly reason?: string
  /** The stack is being deleted. `whatever-happens` waits on through failed attempts. */
  readonly gone?: 'unless-it-fails' | 'whatever-happens'
}

export interface WaitOptions {
  readonly expected?: ExpectedResult
  /** Called with each version of the stack. */
  readonly onChange?: (stack: LiveStack) => void
  readonly signal?: AbortSignal
}

export type WaitResult =
  | { readonly kind: 'succeeded' | 'failed' | 'needs-person'; readonly stack: LiveStack }
  | { readonly kind: 'deleted' }

/** Waits until the operator has nothing more to do for the stack. Throws the signal's reason if that aborts first. */
export async function waitUntilSettled(
  cluster: Cluster,
  start: LiveStack,
  { expected = {}, onChange, signal }: WaitOptions = {},
): Promise<WaitResult> {
  for await (const stack of cluster.watch(start, signal)) {
    onChange?.(stack)
    if (isSettled(stack, expected)) return { kind: outcomeOf(stack, expected), stack }
  }
  signal?.throwIfAborted()
  return { kind: 'deleted' }
}

function isSettled(stack: LiveStack, { gone }: ExpectedResult): boolean {
  const phase = phaseOf(stack)
  if (phase === 'unobserved') return false
  const reason = condition(stack.status, 'Ready')?.reason
  if (!gone) return phase !== 'reconciling'
  if (gone === 'whatever-happens') return reason === 'Paused'
  const failed = stack.status.stackStatus === 'DELETE_FAILED' && reason === 'ProgressingWithRetry'
  return failed || phase === 'needs-person' || phase === 'stalled'
}

function outcomeOf(stack: LiveStack, expected: ExpectedResult): 'succeeded' | 'failed' | 'needs-person' {
  const { reason = '' } = condition(stack.status, 'Ready') ?? {}
  const phase = phaseOf(stack)
  const hasStatus = phase === 'stalled' && expected.status !== undefined && stack.status.stackStatus === expected.status
  if (phase === 'ready' || reason === expected.reason || hasStatus) return 'succeeded'
  return phase === 'needs-person' ? 'needs-person' : 'failed'
}

import type { Hook } from '../../hot/core/definition.ts'
import type { OperationContext } from '../context/operation-context.ts'
import { hookKey } from '../machine/operation.ts'
import { operationOf } from '../machine/stack-record.ts'

/** Waits until a person clears the hook (Heat's breakpoint), if the resource has it. */
export async function passHook(
  context: OperationContext,
  path: string,
  hooks: readonly Hook[],
  hook: Hook,
): Promise<void> {
  const { operation, state, notifier, cancellation } = context
  if (!hooks.includes(hook) || operation.kind === 'rollback' || state.record.pending.force) return
  const key = hookKey({ path, hook })
  const isCleared = (): boolean => operationOf(state.record)?.cleared.includes(key) === true
  if (isCleared()) return
  if (!operationOf(state.record)?.waiting.some((waiting) => waiting.path === path && waiting.hook === hook)) {
    state.dispatch({ kind: 'hook-reached', hook: { path, hook } })
    state.addEvent(path, 'HOOK_WAITING', `waiting for its ${hook} hook to be cleared`, true, false, hook)
    state.flushSoon()
  }
  while (!isCleared()) await notifier.wait(cancellation.draining)
}

import type { Hook } from '../../hot/core/definition.ts'
import type { OperationContext } from '../context/operation-context.ts'

/** Waits until a person clears the hook (Heat's breakpoint), if the resource has it. */
export async function passHook(
  context: OperationContext,
  path: string,
  hooks: readonly Hook[],
  hook: Hook,
): Promise<void> {
  const { operation, state, notifier, cancellation } = context
  const cleared = (): boolean => operation.cleared.includes(`${hook} ${path}`)
  if (!hooks.includes(hook) || cleared() || operation.kind === 'rollback' || state.record.pending.force) return
  if (!operation.waiting.some((waiting) => waiting.path === path && waiting.hook === hook)) {
    operation.waiting.push({ path, hook })
    state.addEvent(path, 'HOOK_WAITING', `waiting for its ${hook} hook to be cleared`, true)
    state.touchRecord()
    state.flushSoon()
  }
  while (!cleared()) await notifier.wait(cancellation.draining)
}

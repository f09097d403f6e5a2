import type { OperationContext } from '../context/operation-context.ts'
import { inOrder } from '../graph/instance-order.ts'

/** Suspends users before what they use, and resumes them after it. */
export function switchPower<C>(effort: OperationContext<C>, direction: 'suspend' | 'resume'): Promise<boolean> {
  const { run, cancellation } = effort
  const action = direction === 'suspend' ? 'SUSPEND' : 'RESUME'
  const instances = run.state.current().filter(({ ready, ownership }) => ready && ownership !== 'external')
  let done = 0
  effort.progress = (): { done: number; total: number } => ({ done, total: instances.length })
  return inOrder(run.state, instances, direction === 'suspend' ? 'users first' : 'users last', async (instance) => {
    await run.yieldToEventLoop()
    if (cancellation.draining.aborted) return false
    const type = instance.kind === 'object' ? run.objectType(instance) : undefined
    // What an earlier operation left failed keeps saying so.
    const unhealthy = instance.status === 'FAILED' && instance.action !== 'SUSPEND' && instance.action !== 'RESUME'
    try {
      if (!unhealthy && type?.[direction]) {
        await run.retry(instance.path, cancellation.draining, () => run.ownership.require(instance))
        run.transition(instance, action, 'IN_PROGRESS')
        await run.retry(instance.path, cancellation.draining, async () => type[direction]?.(run.context(instance)))
      }
      if (!unhealthy) run.transition(instance, action, 'COMPLETE')
      done++
      return true
    } catch (error) {
      effort.failInstance(instance, error)
      return false
    }
  })
}

import { setResourceStatus } from '../context/activity.ts'
import type { OperationContext } from '../context/operation-context.ts'
import { resourceContext } from '../context/resource-context.ts'
import { objectTypeOf } from '../context/stack-context.ts'
import { inOrder } from '../graph/instance-order.ts'
import { isReady } from '../machine/instance-phase.ts'
import { failInstance } from '../steps/record-failure.ts'

/** Suspends users before what they use, and resumes them after it. */
export function switchPower(context: OperationContext, direction: 'suspend' | 'resume'): Promise<boolean> {
  const { cancellation } = context
  const action = direction === 'suspend' ? 'SUSPEND' : 'RESUME'
  const instances = context.state.current().filter((each) => isReady(each) && each.ownership !== 'external')
  let done = 0
  context.progress.read = (): { done: number; total: number } => ({ done, total: instances.length })
  return inOrder(context.state, instances, direction === 'suspend' ? 'users first' : 'users last', async (instance) => {
    await context.activity.yieldToEventLoop()
    if (cancellation.draining.aborted) return false
    const type = instance.kind === 'object' ? objectTypeOf(context, instance) : undefined
    // What an earlier operation left failed keeps saying so.
    const unhealthy = instance.status === 'FAILED' && instance.action !== 'SUSPEND' && instance.action !== 'RESUME'
    try {
      if (!unhealthy && type?.[direction]) {
        await context.activity.retry(instance.path, cancellation.draining, () => context.ownership.require(instance))
        setResourceStatus(context, instance, action, 'IN_PROGRESS')
        await context.activity.retry(instance.path, cancellation.draining, async () =>
          type[direction]?.(resourceContext(context, instance)),
        )
      }
      if (!unhealthy) setResourceStatus(context, instance, action, 'COMPLETE')
      done++
      return true
    } catch (error) {
      failInstance(context, instance, error)
      return false
    }
  })
}

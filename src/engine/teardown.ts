import type { Effort } from './effort.ts'
import type { Instance } from './instance.ts'
import { inOrder } from './order.ts'
import { reasonToKeep, remove } from './removal.ts'

/** Removes instances in reverse dependency order. A failure holds back only what the failed one uses. */
export function tearDown<C>(effort: Effort<C>, instances: readonly Instance[]): Promise<boolean> {
  const { run, brake } = effort
  const { state } = run
  const doomed = new Set(instances)
  const forced = state.head.pending.force === true
  return inOrder(state, instances, 'users first', async (instance) => {
    await run.breathe()
    if (brake.halt.aborted) return false
    if (!state.byKey(instance.key)) return true
    try {
      const real = instance.ready && instance.kind !== 'composite' && !reasonToKeep(state, instance, doomed)
      if (real && state.isEstablished(instance)) effort.permit(instance.path, 'Delete')
      const step = (): Promise<void> => remove(effort, instance, { doomed })
      await (forced ? step() : run.persevere(instance.path, brake.halt, step))
      return true
    } catch (error) {
      effort.failInstance(instance, error, 'DELETE')
      return forced
    }
  })
}

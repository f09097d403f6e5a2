import type { OperationContext } from '../context/operation-context.ts'
import type { Instance } from '../state/instance.ts'
import { inOrder } from '../graph/instance-order.ts'
import { reasonToKeep, deleteInstance } from '../steps/delete.ts'
import type { JobContext } from '../context/job-context.ts'

/** Removes instances in reverse dependency order. A failure holds back only what the failed one uses. */
export async function deleteAll<C>(effort: OperationContext<C>, instances: readonly Instance[]): Promise<boolean> {
  const { run, cancellation } = effort
  const { state } = run
  const doomed = new Set(instances)
  const forced = state.record.pending.force === true
  const work = async (instance: Instance): Promise<boolean> => {
    await run.yieldToEventLoop()
    if (cancellation.draining.aborted) return false
    if (!state.byKey(instance.key)) return true
    try {
      const real = instance.ready && instance.kind !== 'composite' && !reasonToKeep(state, instance, doomed)
      if (real && state.isEstablished(instance)) effort.permit(instance.path, 'Delete')
      const step = (): Promise<void> => deleteInstance(effort, instance, { doomed })
      await (forced ? step() : run.retry(instance.path, cancellation.draining, step))
      return true
    } catch (error) {
      effort.failInstance(instance, error, 'DELETE')
      return forced
    }
  }
  await run.ownership.readAll(instances)
  const final = effort.operation.kind === 'delete'
  return inOrder(state, instances, 'users first', work, final ? carriersOf(run, doomed) : undefined)
}

/** For each link that need not be undone by itself, the instance whose deletion takes it along. */
function carriersOf<C>(run: JobContext<C>, doomed: ReadonlySet<Instance>): Map<Instance, Instance> {
  const { state } = run
  const simplyGoes = (instance: Instance | undefined): instance is Instance =>
    instance !== undefined &&
    doomed.has(instance) &&
    instance.deletionPolicy === 'Delete' &&
    instance.hooks.length === 0 &&
    reasonToKeep(state, instance, doomed) === undefined
  const carriers = new Map<Instance, Instance>()
  for (const link of doomed) {
    const type = run.shop.catalogue.types.get(link.type)
    if (type?.kind !== 'object' || !type.deletedWith || !link.ready || !simplyGoes(link)) continue
    const ids = type.deletedWith(run.known(link, type.properties))
    const ends = ids.map((id) => state.withId(id).find((end) => link.requires.includes(end.key)))
    const [carrier] = ends
    if (carrier && ends.every(simplyGoes)) carriers.set(link, carrier)
  }
  return carriers
}

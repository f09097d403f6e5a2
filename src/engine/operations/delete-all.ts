import type { JobContext } from '../context/job-context.ts'
import type { OperationContext } from '../context/operation-context.ts'
import { inOrder } from '../graph/instance-order.ts'
import { isReady } from '../machine/instance-phase.ts'
import type { Instance } from '../machine/instance.ts'
import { isRequiredBy } from '../machine/requirements.ts'
import { resourceData } from '../state/resource-data.ts'
import { requireApproved } from '../steps/approved-plan.ts'
import { deleteInstance, isSpared, reasonToKeep } from '../steps/delete.ts'
import { failInstance } from '../steps/record-failure.ts'

/** Removes instances in reverse dependency order. A failure holds back only what the failed one uses. */
export async function deleteAll(context: OperationContext, instances: readonly Instance[]): Promise<boolean> {
  const { cancellation } = context
  const { state } = context
  const deleting = new Set(instances)
  const forced = state.record.pending.force === true
  const work = async (instance: Instance): Promise<boolean> => {
    await context.activity.yieldToEventLoop()
    if (cancellation.draining.aborted) return false
    if (!state.byKey(instance.key)) return true
    try {
      const real = isReady(instance) && instance.kind !== 'composite' && !reasonToKeep(state, instance, deleting)
      await context.activity.retry(instance.path, cancellation.draining, () => context.reservations.refresh())
      if (real && state.isEstablished(instance) && !isSpared(context, instance))
        requireApproved(context.operation, instance.path, 'Delete')
      const step = (): Promise<void> => deleteInstance(context, instance, { deleting })
      await (forced ? step() : context.activity.retry(instance.path, cancellation.draining, step))
      return true
    } catch (error) {
      failInstance(context, instance, error, 'DELETE')
      return forced
    }
  }
  await context.ownership.readAll(instances)
  await context.activity.retry('', cancellation.draining, () => context.reservations.refresh())
  const final = context.operation.kind === 'delete'
  return inOrder(state, instances, 'users first', work, final ? deletersOf(context, deleting) : undefined)
}

/** For each link that need not be undone by itself, the instance whose deletion takes it along. */
function deletersOf(context: JobContext, deleting: ReadonlySet<Instance>): Map<Instance, Instance> {
  const { state } = context
  const isPlainDelete = (instance: Instance | undefined): instance is Instance =>
    instance !== undefined &&
    deleting.has(instance) &&
    instance.deletionPolicy === 'Delete' &&
    instance.hooks.length === 0 &&
    context.reservations.takerOf(instance) === undefined &&
    reasonToKeep(state, instance, deleting) === undefined
  const deleters = new Map<Instance, Instance>()
  for (const link of deleting) {
    const type = context.catalogue.types.get(link.type)
    if (type?.kind !== 'object' || !type.deletedWith || !isReady(link) || !isPlainDelete(link)) continue
    const ids = type.deletedWith(resourceData(context, link, type.properties))
    const ends = ids.map((id) => state.withId(id).find((end) => isRequiredBy(link, end.key)))
    const [deleter] = ends
    if (deleter && ends.every(isPlainDelete)) deleters.set(link, deleter)
  }
  return deleters
}

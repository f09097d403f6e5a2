import type { Instance } from '../state/instance.ts'
import { acceptMarker, markerOf, markersOf } from '../context/ownership.ts'
import type { JobContext, StackContext } from '../context/job-context.ts'

/** Its object was marked in an earlier state format, under another identity, or not at all. */
export function needsMarking<C>(shop: StackContext<C>, instance: Instance): boolean {
  if (!instance.ready || !markersOf(shop, instance)?.write) return false
  return instance.restored === true || instance.marker !== markerOf(shop, instance)
}

/** Puts the current marker on an object, unless another stack has taken it. */
export async function mark<C>(run: JobContext<C>, instance: Instance): Promise<void> {
  const { shop, state } = run
  const markers = markersOf(shop, instance)
  const marker = markerOf(shop, instance)
  const found = await markers?.read(run.context(instance))
  if (found !== undefined && !(await acceptMarker(run, instance, found))) return
  if (found !== marker) await markers?.write?.(run.context(instance), marker)
  state.amend(instance, { marker, restored: undefined })
}

/** Takes this stack's marker off an object that stays in the cloud, and puts `replacement` there if there is one. */
export async function unmark<C>(run: JobContext<C>, instance: Instance, replacement?: string): Promise<void> {
  const { shop, state } = run
  const markers = markersOf(shop, instance)
  if (!markers?.write) return
  const found = await markers.read(run.context(instance))
  if (found === undefined || found === replacement || !(await acceptMarker(run, instance, found))) return
  // If the operation ends here and the object stays in the stack, it is marked again.
  if (instance.marker === markerOf(shop, instance)) state.amend(instance, { marker: undefined })
  await state.flush()
  await markers.write(run.context(instance), replacement)
}

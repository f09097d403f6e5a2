import type { JobContext } from '../context/job-context.ts'
import { acceptMarker, markerOf, markersOf } from '../context/ownership.ts'
import { resourceContext } from '../context/resource-context.ts'
import type { StackContext } from '../context/stack-context.ts'
import { isReady } from '../machine/instance-phase.ts'
import type { Instance } from '../machine/instance.ts'

/** Its object was marked in an earlier state format, under another identity, or not at all. */
export function needsMarking(context: StackContext, instance: Instance): boolean {
  if (!isReady(instance) || !markersOf(context, instance)?.write) return false
  return (
    instance.restored === true ||
    instance.earlierMarkers !== undefined ||
    instance.marker !== markerOf(context, instance)
  )
}

/** Puts the current marker on an object, unless another stack has taken it. */
export async function mark(context: JobContext, instance: Instance): Promise<void> {
  const { state } = context
  const markers = markersOf(context, instance)
  const marker = markerOf(context, instance)
  const found = await markers?.read(resourceContext(context, instance))
  if (found !== undefined && !(await acceptMarker(context, instance, found))) return
  if (found !== marker) await markers?.write?.(resourceContext(context, instance), marker)
  state.amend(instance, { marker, restored: undefined, earlierMarkers: undefined })
}

/** Takes this stack's marker off an object that stays in the cloud, and puts `replacement` there if there is one. */
export async function unmark(context: JobContext, instance: Instance, replacement?: string): Promise<void> {
  const { state } = context
  const markers = markersOf(context, instance)
  if (!markers?.write) return
  const found = await markers.read(resourceContext(context, instance))
  if (found === undefined || found === replacement || !(await acceptMarker(context, instance, found))) return
  // If the operation ends here and the object stays in the stack, it is marked again.
  if (instance.marker === markerOf(context, instance)) state.amend(instance, { marker: undefined })
  await state.flush()
  await markers.write(resourceContext(context, instance), replacement)
}

import type { JobContext } from '../context/job-context.ts'
import { acceptMarker, markerOf, ownedTypeOf, readMarker } from '../context/ownership.ts'
import { resourceContext } from '../context/resource-context.ts'
import { objectTypeOf, type StackContext } from '../context/stack-context.ts'
import { isReady } from '../machine/instance-phase.ts'
import type { Instance } from '../machine/instance.ts'
import { NO_MARKER, retentionNote } from '../model/marker.ts'

/** An owner record is written only for an object that another state may list. */
function isMarkable(context: StackContext, instance: Instance): boolean {
  const { markers, ownerRecord } = ownedTypeOf(context, instance) ?? {}
  const mayBeListed = instance.ownership === 'adopted' || noteFor(context, instance) !== undefined
  return markers?.write !== undefined || (ownerRecord !== undefined && mayBeListed)
}

async function writeMarker(context: JobContext, instance: Instance, marker: string | undefined): Promise<void> {
  const type = objectTypeOf(context, instance)
  const resource = resourceContext(context, instance)
  if (!type.ownerRecord) return type.markers?.write?.(resource, marker)
  // A record must neither repeat what the object shows, nor be made for one that is gone.
  const isShown = marker === NO_MARKER || marker === (await type.markers?.read(resource))
  return type.ownerRecord.write(resource, isShown || !(await type.read(resource)) ? undefined : marker)
}

/** Its object was marked in an earlier state format, under another identity, or not at all. */
export function needsMarking(context: StackContext, instance: Instance): boolean {
  if (!isReady(instance) || !isMarkable(context, instance)) return false
  return (
    instance.restored === true ||
    instance.earlierMarkers !== undefined ||
    instance.marker !== markerOf(context, instance)
  )
}

/** Puts the current marker on an object, unless another stack has taken it. */
export async function mark(context: JobContext, instance: Instance): Promise<void> {
  const { state } = context
  const marker = markerOf(context, instance)
  const found = await readMarker(context, instance)
  if (found !== undefined && !(await acceptMarker(context, instance, found))) return
  if (found !== marker && isMarkable(context, instance)) await writeMarker(context, instance, marker)
  // The original of a backup still lists the object, so it must never be left with nothing on it.
  const formerMarker = instance.formerMarker ?? noteFor(context, instance)
  state.amend(instance, { marker, formerMarker, restored: undefined, earlierMarkers: undefined })
}

/** Undefined for an object that no other state is known to have had. */
function noteFor({ digest }: StackContext, { restored, formerMarker }: Instance): string | undefined {
  return restored === true || formerMarker !== undefined ? retentionNote(digest) : undefined
}

/** Takes this stack's marker off an object that stays in the cloud, and puts `former` back if there is one. */
export async function unmark(context: JobContext, instance: Instance, former?: string): Promise<void> {
  const { state } = context
  const replacement = former ?? noteFor(context, instance)
  if (!isMarkable(context, instance)) return
  const found = await readMarker(context, instance)
  if (found === undefined || found === replacement || !(await acceptMarker(context, instance, found))) return
  // If the operation ends here and the object stays in the stack, it is marked again.
  if (instance.marker === markerOf(context, instance)) state.amend(instance, { marker: undefined })
  if (replacement !== undefined && replacement !== former)
    state.amend(instance, { earlierMarkers: [...new Set(instance.earlierMarkers).add(replacement)] })
  await state.flush()
  await writeMarker(context, instance, replacement)
}

import type { JobContext } from '../context/job-context.ts'
import { otherOwnersOf } from '../context/other-owners.ts'
import { readMarker } from '../context/ownership.ts'
import { resourceContext } from '../context/resource-context.ts'
import { objectTypeOf } from '../context/stack-context.ts'
import { namedByStack } from '../graph/found-objects.ts'
import { advancePhase } from '../machine/instance-phase.ts'
import type { Instance } from '../machine/instance.ts'
import { adoptionKey } from '../machine/stack-record.ts'
import type { AdoptEntry } from '../model/desired-state.ts'
import { Failure } from '../model/failure.ts'
import { NO_MARKER } from '../model/marker.ts'
import type { State } from '../state/state.ts'

/** The marker that an object carries before it is adopted. */
export async function markerBefore(context: JobContext, instance: Instance, id: string): Promise<string | undefined> {
  if (instance.kind !== 'object' || id === '') return undefined
  const adopted: Instance = { ...instance, id, ownership: 'adopted' }
  const marker = await readMarker(context, adopted)
  if (marker !== undefined || !objectTypeOf(context, instance).ownerRecord) return marker
  return (await isAnotherStates(context, adopted)) ? NO_MARKER : undefined
}

/** Whether another state is known to list an object that has no marker. */
async function isAnotherStates(context: JobContext, instance: Instance): Promise<boolean> {
  if (context.state.record.recovery === 'claim') return true
  if ((await otherOwnersOf(context, [instance])).some(([, owners]) => owners.length > 0)) return true
  const isKnownHere = context.state.withId(instance.id).some(({ ownership }) => ownership !== 'external')
  return !isKnownHere && (await namedByStack(context, instance, [instance.id])).length > 0
}

/** Makes a new instance stand for an object that exists already. Nothing in the cloud changes. */
export async function adoptObject(
  context: JobContext,
  instance: Instance,
  id: string,
  external: boolean,
): Promise<void> {
  const ownership = external ? 'external' : 'adopted'
  if (instance.kind === 'object') {
    const type = objectTypeOf(context, instance)
    const resource = resourceContext(context, { ...instance, id, ownership })
    const shown = await type.read(resource)
    if (!shown) {
      const where = external ? 'external_id' : 'spec.adopt'
      throw new Failure('Template', `${where} names ${id}, but this project has no ${instance.type} with that id`)
    }
    instance.data = new Map([...instance.data, ...Object.entries((await type.adopted?.(resource)) ?? {})])
  }
  advancePhase(instance, 'completed')
  Object.assign(instance, { id, ownership, adoptedAt: external ? undefined : context.clock.now() })
}

/** How the stack's record remembers that an entry of `spec.adopt.valuesFrom` has been used. */
export function adoptEntryKey(state: State, [path, adoptData]: readonly [string, AdoptEntry]): string {
  return adoptionKey(path, state.digest(JSON.stringify(adoptData)))
}

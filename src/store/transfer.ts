import type { Limits } from '../hot/core/limits.ts'
import { destroyState } from './destroy.ts'
import type { Departure } from './manifest.ts'
import { SecretStore } from './secret-store.ts'
import { copyFormerNamespaces, copyInbox, type StateLocation } from './signal-data.ts'

/**
 * Makes state read-only for good, unless someone claims it. An engine that is running on it fails at its next write,
 * which every change in the cloud needs. Throws Fenced if the state has been written since it was read.
 */
export async function markDeparted(store: SecretStore, departure: Departure): Promise<void> {
  await store.fence()
  await store.makeCopy({ departure })
}

/** Replaces any state at `to` by a read-only copy, which exists only from the last write on. */
export async function copyDeparted(
  from: StateLocation,
  to: StateLocation,
  { documents, departure }: { readonly documents: ReadonlyMap<string, string>; readonly departure: Departure },
  limits: Limits,
): Promise<void> {
  await destroyState(to.client, to.stack)
  const store = new SecretStore(to.client, to.stack, limits)
  await store.recordMove({ partial: true, movedFrom: { name: from.stack.name, uid: departure.id } })
  await store.write(documents)
  await copyFormerNamespaces(from, to)
  await copyInbox(from, to)
  await store.makeCopy({ partial: undefined })
}

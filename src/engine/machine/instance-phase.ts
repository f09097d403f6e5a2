/** How far the creation of an instance has come. Local resources and nested stacks go straight from `planned` to `ready`. */
export type InstancePhase =
  /** Nothing has been sent to the cloud. */
  | 'planned'
  /** Its intent is stored, so parts of it may exist in the cloud. No create request is known to be open. */
  | 'intended'
  /** A create request is on its way, or may have landed unseen. */
  | 'requested'
  /** Its object has an id, and is not finished. */
  | 'building'
  /** Its creation finished. Until then no other resource has been given its id. */
  | 'ready'

export type InstanceEvent = 'intent-stored' | 'request-sent' | 'nothing-created' | 'id-known' | 'completed'

function nextPhase(phase: InstancePhase, event: InstanceEvent): InstancePhase {
  if (phase === 'ready') return phase
  switch (event) {
    case 'intent-stored':
      return phase === 'planned' ? 'intended' : phase
    case 'request-sent':
      return 'requested'
    case 'nothing-created':
      return phase === 'requested' ? 'intended' : phase
    case 'id-known':
      return 'building'
    case 'completed':
      return 'ready'
  }
}

/** The only writer of an instance's phase. The caller still has to touch the instance. */
export function advancePhase(instance: { readonly phase: InstancePhase }, event: InstanceEvent): void {
  Object.assign(instance, { phase: nextPhase(instance.phase, event) })
}

export function isReady(instance: { readonly phase: InstancePhase } | undefined): boolean {
  return instance?.phase === 'ready'
}

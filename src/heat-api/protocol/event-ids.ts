/**
 * One event of the engine can be several here, such as a nested stack's own and that of its resource. They share a sequence
 * number, and this says which comes first.
 */
export const SLOTS = { stackEnds: 0, resource: 1, stackBegins: 2, blocked: 3 } as const
const SLOT_COUNT = 4

export function positionOf(sequence: number, slot: keyof typeof SLOTS): number {
  return sequence * SLOT_COUNT + SLOTS[slot]
}

/** A UUID that has the event's position in it, so that it serves as a marker even after the event has been dropped. */
export function eventId(rootId: string, position: number): string {
  return rootId.slice(0, 24) + position.toString(16).padStart(12, '0')
}

/** Undefined for a text that is no id of this stack's events. */
export function positionIn(rootId: string, id: string | undefined): number | undefined {
  return id?.length === 36 && id.startsWith(rootId.slice(0, 24)) ? Number.parseInt(id.slice(24), 16) : undefined
}

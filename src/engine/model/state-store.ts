/** The version of the documents' contents. A store records it, and refuses state from a later release. */
export const STATE_FORMAT = 2

/** By key. Undefined removes a document. */
export type Changes = ReadonlyMap<string, string | undefined>

export interface WriteOptions {
  /** The stack is being deleted and the store cannot grow, so the room that was kept back for this may be used. */
  readonly useReserve?: boolean
}

/** The key of the document that has the stack's own record. */
export const RECORD_DOCUMENT = 'head'
export const OUTPUTS_DOCUMENT = 'outputs'

/**
 * Durable text documents by key; docs/architecture.md lists them. One document is written whole or not at all. Several
 * are not atomic together, but the stack's record is never stored before the other documents of its write.
 */
export interface StateStore {
  /** Calls never overlap. One that failed may have written any of its documents, unless it threw StoreFull. */
  write(changes: Changes, options?: WriteOptions): Promise<void>
  /** Makes every later write of any earlier owner fail. */
  fence(): Promise<void>
}

/** Someone else has written the state: this process must stop acting on it, and load it again. */
export class Fenced extends Error {
  override readonly name = 'Fenced'
}

/** The store cannot grow to take a write, for a reason that may last. */
export class StoreFull extends Error {
  override readonly name = 'StoreFull'
}

/** A stored document is not what its format says. The message quotes nothing of it, since it may hold secrets. */
export class StateDamaged extends Error {
  override readonly name = 'StateDamaged'
}

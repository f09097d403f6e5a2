/** The version of the documents' contents. A store records it, and refuses state from a later release. */
export const STATE_FORMAT = 1

/**
 * Durable text documents by key: `head`, `events`, `outputs`, `revision/<id>` (written once, possibly megabytes) and
 * `path/<resource path>`. One document is written whole or not at all; several are not atomic together.
 */
export interface StateStore {
  /** Undefined removes a document. Calls never overlap. One that failed is repeated, merged with newer changes. */
  write(changes: ReadonlyMap<string, string | undefined>): Promise<void>
  /** Makes every later write of any earlier owner fail. */
  fence(): Promise<void>
}

/** Someone else has written the state: this process must stop acting on it, and load it again. */
export class Fenced extends Error {
  override readonly name = 'Fenced'
}

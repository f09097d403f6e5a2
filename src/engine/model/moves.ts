import type { StateStore } from './state-store.ts'

/** An entry of `spec.moved`. With `stack` alone it stands for all of that stack. */
export interface MoveEntry {
  readonly stack?: string
  readonly from?: string
  readonly to?: string
}

/** Another stack of the namespace that takes resources from this one, or has taken some. */
export interface Taker {
  readonly name: string
  /** The entries of its spec that name this stack. */
  readonly entries: readonly MoveEntry[]
}

/** The state of a stack that has no HeatStack. A write fails if anyone else has written since it was opened. */
export interface AbandonedState {
  readonly documents: ReadonlyMap<string, string>
  readonly store: StateStore
  readonly destroy: () => Promise<void>
}

/** The other stacks of the namespace, as a move between stacks needs them. */
export interface OtherStacks {
  takers(): readonly Taker[]
  /** A stack's stored documents, which are none if it has no state. Throws Failure if they cannot be read. */
  read(name: string): Promise<ReadonlyMap<string, string>>
  /** A stack is `busy` while it works on a change. */
  statusOf(name: string): 'busy' | 'idle' | 'abandoned'
  /** Its identity in markers. */
  digestOf(name: string): string
  /** Undefined unless the stack is abandoned. */
  openAbandoned(name: string): Promise<AbandonedState | undefined>
}

/** An entry as it is written in a spec. */
export function formatMoveEntry({ stack, from, to }: MoveEntry): string {
  const quoted = (text: string): string =>
    /^[a-z_][\w./-]*$/i.test(text) && !/^(?:y|n|yes|no|on|off|true|false|null)$/i.test(text)
      ? text
      : JSON.stringify(text)
  const fields = Object.entries({ stack, from, to }).flatMap(([name, text]) =>
    text === undefined ? [] : `${name}: ${quoted(text)}`,
  )
  return `{${fields.join(', ')}}`
}

export function isSameEntry(a: MoveEntry | undefined, b: MoveEntry): boolean {
  return a !== undefined && a.stack === b.stack && a.from === b.from && a.to === b.to
}

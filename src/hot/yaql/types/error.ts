/** `groupBy` tells the first two from the rest. */
export type YaqlErrorKind = 'no-overload' | 'index' | 'limit' | 'other'

/** Its message names types and parts of the expression, never data, which may be secret. */
export class YaqlError extends Error {
  override readonly name = 'YaqlError'
  readonly kind: YaqlErrorKind
  /** Offset within the expression, from 0. */
  position: number | undefined

  constructor(message: string, kind: YaqlErrorKind = 'other', position?: number) {
    super(message)
    this.kind = kind
    this.position = position
  }
}

export function fail(message: string, kind?: YaqlErrorKind): never {
  throw new YaqlError(message, kind)
}

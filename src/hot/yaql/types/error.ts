/** `groupBy` tells the first two from the rest. */
export type YaqlFault = 'no-overload' | 'index' | 'limit' | 'other'

/** Its message names types and parts of the expression, never data, which may be secret. */
export class YaqlError extends Error {
  override readonly name = 'YaqlError'
  readonly fault: YaqlFault
  /** Offset within the expression, from 0. */
  position: number | undefined

  constructor(message: string, fault: YaqlFault = 'other', position?: number) {
    super(message)
    this.fault = fault
    this.position = position
  }
}

export function fail(message: string, fault?: YaqlFault): never {
  throw new YaqlError(message, fault)
}

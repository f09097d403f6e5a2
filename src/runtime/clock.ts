/** Time is passed in, so that the engine's tests run on a virtual clock. */
export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number
  /** Rejects with the signal's reason. */
  sleep(millis: number, signal: AbortSignal): Promise<void>
  /** Lets other work have the event loop, and resolves when it is the caller's turn again. */
  yield(): Promise<void>
}

export interface Random {
  uuid(): string
  /** A uniform integer from 0 to `bound - 1`, fit for passwords. */
  below(bound: number): number
}

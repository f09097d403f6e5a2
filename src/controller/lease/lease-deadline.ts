const [MONOTONIC, WALL] = [0, 1]
const NANOS_PER_MILLI = 1_000_000n

/** Both clocks, in milliseconds: the monotonic one stands still while a machine is suspended. */
export type Moment = readonly [monotonic: bigint, wall: bigint]

/** Unlike `performance.now`, these read the same on every thread. */
export function moment(): Moment {
  return [process.hrtime.bigint() / NANOS_PER_MILLI, BigInt(Date.now())]
}

/** Until when this process may act as the leader. Another thread makes its own from `memory`. */
export class LeaseDeadline {
  readonly memory: SharedArrayBuffer
  readonly #ends: BigInt64Array

  constructor(memory = new SharedArrayBuffer(2 * BigInt64Array.BYTES_PER_ELEMENT)) {
    this.memory = memory
    this.#ends = new BigInt64Array(memory)
  }

  /** By whichever clock has gone further. */
  get millisLeft(): number {
    return Math.min(...moment().map((now, clock) => Number(Atomics.load(this.#ends, clock) - now)))
  }

  extend(from: Moment, millis: number): void {
    for (const [clock, time] of from.entries()) Atomics.store(this.#ends, clock, time + BigInt(Math.floor(millis)))
  }

  end(): void {
    for (const clock of [MONOTONIC, WALL]) Atomics.store(this.#ends, clock, 0n)
  }
}

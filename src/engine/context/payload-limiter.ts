import { sizeOf } from '../../hot/value/size.ts'
import type { TermDict } from '../../hot/value/value.ts'
import type { State } from '../state/state.ts'

const MOST_BYTES = 16 * 1024 * 1024
/** A smaller request takes less memory than the rest of a resource that is at work. */
const LARGE_BYTES = 4096

/**
 * Bounds the large requests that one stack has under way. A text that thousands of servers share is in memory once,
 * but each request that waits for its turn at the cloud holds an encoded copy.
 */
export class PayloadLimiter {
  readonly #state: State
  readonly #waiting: { readonly bytes: number; readonly start: () => void }[] = []
  #bytes = 0

  constructor(state: State) {
    this.#state = state
  }

  /** A property may be the id of a config, whose content is then sent in its place. */
  async run<T>(
    { cloudless }: { readonly cloudless?: boolean },
    properties: TermDict,
    send: () => Promise<T>,
  ): Promise<T> {
    const configs = [...properties.values()].map((term) =>
      typeof term === 'string' ? this.#state.byId(term) : undefined,
    )
    const size = configs.reduce((sum, config) => sum + sizeOf(config?.data ?? null), sizeOf(properties))
    if (cloudless || size < LARGE_BYTES) return send()
    const bytes = Math.min(size, MOST_BYTES)
    await new Promise<void>((start) => {
      this.#waiting.push({ bytes, start })
      this.#admit()
    })
    try {
      return await send()
    } finally {
      this.#bytes -= bytes
      this.#admit()
    }
  }

  #admit(): void {
    for (let next = this.#waiting[0]; next && this.#bytes + next.bytes <= MOST_BYTES; next = this.#waiting[0]) {
      this.#waiting.shift()
      this.#bytes += next.bytes
      next.start()
    }
  }
}

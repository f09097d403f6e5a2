export interface TokenRate {
  /** The tokens in a full bucket. */
  readonly burst: number
  readonly perSecond: number
}

/** A rate limit: one token bucket for each key. Only buckets that are not full take memory. Times are in milliseconds. */
export class TokenBuckets<Key> {
  readonly #rate: TokenRate
  /** When each bucket will be full again. */
  readonly #fullAt = new Map<Key, number>()

  constructor(rate: TokenRate) {
    this.#rate = rate
  }

  /** False, and takes nothing, if the bucket has fewer tokens. */
  take(key: Key, tokens: number, now: number): boolean {
    if (this.#fullAtAfter(key, tokens, now) - now > this.#millisFor(this.#rate.burst)) return false
    this.charge(key, tokens, now)
    return true
  }

  /** For work that is done already. It may leave the bucket in debt. */
  charge(key: Key, tokens: number, now: number): void {
    const fullAt = this.#fullAtAfter(key, tokens, now)
    // The map stays in order of use, so the buckets that can be forgotten are at its front.
    this.#fullAt.delete(key)
    this.#fullAt.set(key, fullAt)
    for (const [oldest, time] of this.#fullAt) {
      if (time > now) break
      this.#fullAt.delete(oldest)
    }
  }

  #fullAtAfter(key: Key, tokens: number, now: number): number {
    return Math.max(this.#fullAt.get(key) ?? now, now) + this.#millisFor(tokens)
  }

  #millisFor(tokens: number): number {
    return (tokens * 1000) / this.#rate.perSecond
  }
}

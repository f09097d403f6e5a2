/** Room for the guests of a large group that share one handle: `curl_cli` does not try again. */
const BURST = 1000
const PER_SECOND = 20
const REFILL_MILLIS = (BURST / PER_SECOND) * 1000

/** A token bucket for each key. Only keys that have been authenticated may be given, which bounds their number. */
export class RateLimit {
  /** When each bucket will be full again. */
  readonly #fullAt = new Map<string, number>()

  take(key: string, cost: number, now: number): boolean {
    if (this.#after(key, cost, now) - now > REFILL_MILLIS) return false
    this.charge(key, cost, now)
    return true
  }

  /** For work that is done already. It may leave the bucket in debt. */
  charge(key: string, cost: number, now: number): void {
    const fullAt = this.#after(key, cost, now)
    // The map stays in order of use, so the buckets that can be forgotten are at its front.
    this.#fullAt.delete(key)
    this.#fullAt.set(key, fullAt)
    for (const [oldest, time] of this.#fullAt) {
      if (time > now) break
      this.#fullAt.delete(oldest)
    }
  }

  #after(key: string, cost: number, now: number): number {
    return Math.max(this.#fullAt.get(key) ?? now, now) + (cost / PER_SECOND) * 1000
  }
}

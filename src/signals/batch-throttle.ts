/** While signals keep coming, each one makes the pause between two batches longer. */
const PAUSE_MILLIS = { least: 200, perSignal: 5, most: 1000 }
/** A pause is also this many times as long as the work before it, but not so long that senders give up. */
const WORK = { factor: 20, mostMillis: 2000 }

/** The stacks on this thread that are getting signals. They share one allowance of its time. */
const busy = new Set<BatchThrottle>()

/** When a stack may be handed its next batch of signals. One that has been quiet gets it at once. */
export class BatchThrottle {
  #pauseMillis = PAUSE_MILLIS.least
  #workMillis = 0
  #due = 0

  waitMillis(now: number): number {
    return Math.max(0, this.#due - now)
  }

  charge(workMillis: number): void {
    this.#workMillis += workMillis
  }

  afterBatch(signals: number, now: number): void {
    if (signals === 0) this.close()
    else busy.add(this)
    this.#pauseMillis = Math.min(this.#pauseMillis + signals * PAUSE_MILLIS.perSignal, PAUSE_MILLIS.most)
    const forWork = Math.min(this.#workMillis * WORK.factor, WORK.mostMillis) * (signals === 0 ? 0 : busy.size)
    this.#due = now + Math.max(this.#pauseMillis, forWork)
    this.#workMillis = 0
  }

  close(): void {
    busy.delete(this)
    this.#pauseMillis = PAUSE_MILLIS.least
  }
}

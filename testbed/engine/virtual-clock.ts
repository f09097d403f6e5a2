import { setImmediate } from 'node:timers/promises'
import type { Clock, Random } from '../../src/runtime/clock.ts'

interface Timer {
  readonly at: number
  readonly fire: () => void
}

/** Time that moves only when nothing else can. */
export class VirtualClock implements Clock {
  /** How many timers have run. */
  fired = 0
  private time = 1_700_000_000_000
  private timers: Timer[] = []

  now() {
    return this.time
  }

  yield() {
    return this.sleep(0)
  }

  sleep(millis: number, signal?: AbortSignal) {
    return new Promise<void>((resolve, reject) => {
      signal?.throwIfAborted()
      const abort = () => {
        this.timers = this.timers.filter((other) => other !== timer)
        reject(signal?.reason)
      }
      const fire = () => {
        signal?.removeEventListener('abort', abort)
        resolve()
      }
      const timer = { at: this.time + Math.max(0, millis), fire }
      this.timers.splice(this.timers.findLastIndex(({ at }) => at <= timer.at) + 1, 0, timer)
      signal?.addEventListener('abort', abort)
    })
  }

  /** Runs timers for this long, or until `done`. Tells whether it was `done`. */
  async run(millis: number, done: () => unknown = () => false) {
    const end = this.time + millis
    for (let atOnce = 0; ; atOnce++) {
      await setImmediate()
      if (done()) return true
      const timer = this.timers[0]
      if (!timer || timer.at > end) break
      if (timer.at > this.time) atOnce = 0
      if (atOnce > 100_000) throw new Error('something spins without letting time pass')
      this.timers.shift()
      this.time = timer.at
      this.fired++
      timer.fire()
    }
    this.time = end
    return false
  }
}

export class Dice implements Random {
  private state: number

  constructor(seed: number) {
    this.state = Math.imul(seed + 1, 0x9e3779b1) || 1
  }

  below(bound: number) {
    this.state ^= this.state << 13
    this.state ^= this.state >>> 17
    this.state ^= this.state << 5
    return Math.floor(((this.state >>> 0) / 2 ** 32) * bound)
  }

  uuid() {
    return 'xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx'.replaceAll('x', () => this.below(16).toString(16))
  }

  pick<T>(choices: readonly T[]) {
    return choices[this.below(choices.length)]!
  }
}

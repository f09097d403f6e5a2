import { onTestFinished } from 'vitest'
import type { Clock } from '../../../../src/runtime/clock.ts'
import { systemClock } from '../../../../src/runtime/system-clock.ts'
import { fromPlain } from '../../../../src/hot/value/plain.ts'
import { Harness, type HarnessOptions } from '../../../../testbed/engine/engine.ts'

export const SIGNAL_URL = 'https://signals.example/v1'

/** A stack whose policies can be called, on a clock that a test can move forward. */
export class ScalingStack<C = unknown> extends Harness<C> {
  private readonly time: { skipped: number }
  private sent = 0

  constructor(options: HarnessOptions<C> = {}) {
    const time = { skipped: 0 }
    const { clock: base = systemClock } = options
    const clock: Clock = {
      now: () => base.now() + time.skipped,
      sleep: (millis, signal) => base.sleep(millis, signal),
      yield: () => base.yield(),
    }
    super({ signalUrl: SIGNAL_URL, ...options, clock })
    this.time = time
    onTestFinished(() => this.stop())
  }

  skip(seconds: number) {
    this.time.skipped += seconds * 1000
  }

  /** Hands over a call of a URL, without waiting. */
  send(url: string, body: unknown = null) {
    const token = url.slice(url.lastIndexOf('/') + 1)
    const signal = { id: `${++this.sent}`, token, time: Date.now() + this.time.skipped, body: fromPlain(body) }
    this.set({ signals: [...(this.desired.signals ?? []), signal] })
  }

  /** Calls a URL, waits for all that follows, and gives the policy's event. */
  async call(url: string, body: unknown = null) {
    const before = new Set(this.view.events.map((event) => JSON.stringify(event)))
    const heard = () =>
      this.view.events.find((event) => event.status === 'SIGNAL_COMPLETE' && !before.has(JSON.stringify(event)))
    await systemClock.sleep(2, new AbortController().signal)
    this.send(url, body)
    await this.until(heard)
    const { reason } = heard()!
    await this.settled()
    return reason
  }
}

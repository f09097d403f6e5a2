import type { Desire } from './desire.ts'
import { nextSweep, sweep } from './doubt.ts'
import { type Drift, findDrift } from './drift.ts'
import { toFailure } from './failure.ts'
import { answer, unanswered } from './requests.ts'
import type { Run, Workshop } from './run.ts'
import { secretsIn } from './secrecy.ts'

const SWEEP_RETRY_MILLIS = 30_000

/** What an idle stack does by itself: it looks for drift, and for objects from requests that landed late. */
export class Upkeep<C> {
  repairable: Drift['repairable'] = []
  sweeping = false
  private readonly shop: Workshop<C>
  private checkedAt: number
  /** Spreads the checks of many stacks, also after a restart. */
  private jitter: number
  private recheck: 'no' | 'yes' | 'after repair' = 'no'
  /** What the last repair left as it was. */
  private incurable = ''
  private sweptAt = -Infinity

  constructor(shop: Workshop<C>) {
    this.shop = shop
    this.checkedAt = shop.clock.now()
    this.jitter = this.nextJitter()
  }

  /** An operation has opened, so what was found before no longer holds. */
  forget(repairing: boolean): void {
    this.repairable = []
    if (this.shop.state.head.drift?.length) this.recheck = repairing ? 'after repair' : 'yes'
    else this.checkedAt = this.shop.clock.now()
  }

  checkTime(desire: Desire<C>): number | undefined {
    const { state } = this.shop
    const { mode, intervalMillis } = desire.policy.drift
    if (unanswered(state, desire, 'check') !== undefined) return 0
    if (!state.head.clean || state.head.applied === undefined) return undefined
    if (this.recheck !== 'no') return 0
    return mode === 'Disabled' ? undefined : this.checkedAt + Math.round(intervalMillis * this.jitter)
  }

  sweepTime(): number | undefined {
    const due = this.shop.state
      .all()
      .reduce((first, instance) => Math.min(first, nextSweep(instance) ?? Infinity), Infinity)
    return due === Infinity ? undefined : Math.max(due, this.sweptAt + SWEEP_RETRY_MILLIS)
  }

  async check(desire: Desire<C>, connect: () => Promise<Run<C>>, signal: AbortSignal): Promise<void> {
    const { state, clock } = this.shop
    const asked = unanswered(state, desire, 'check')
    try {
      const { rows, repairable } = await findDrift(await connect())
      if (this.recheck === 'after repair') this.incurable = JSON.stringify(repairable)
      this.repairable = JSON.stringify(repairable) === this.incurable ? [] : repairable
      const message =
        rows.length > 0
          ? `Drifted: ${rows
              .slice(0, 10)
              .map(({ path }) => path)
              .join(', ')}`
          : 'No drift'
      if (JSON.stringify(rows) !== JSON.stringify(state.head.drift)) {
        if (rows.length > 0) state.record('', 'DRIFT_DETECTED', message, true)
        state.head.drift = rows
        state.touchHead()
      }
      if (asked !== undefined) answer(state, 'check', asked, { result: 'Accepted', message })
    } catch (error) {
      signal.throwIfAborted()
      const message = `The cloud could not be compared with the stack: ${secretsIn(state.all()).scrub(toFailure(error).message)}`
      if (asked !== undefined) answer(state, 'check', asked, { result: 'Refused', message })
      else if (state.events.at(-1)?.reason !== message) state.record('', 'CHECK_FAILED', message, true)
    }
    Object.assign(this, { checkedAt: clock.now(), jitter: this.nextJitter(), recheck: 'no' })
  }

  async sweep(connect: () => Promise<Run<C>>): Promise<void> {
    const { state, clock } = this.shop
    this.sweptAt = clock.now()
    this.sweeping = true
    try {
      const run = await connect()
      await Promise.allSettled(state.all().map((instance) => sweep(run, instance)))
    } finally {
      this.sweeping = false
    }
  }

  private nextJitter(): number {
    return 0.8 + this.shop.random.below(400) / 1000
  }
}

/** About 60 ms of work: a template of 200 KB, or a group of 1,500. */
const MOST_STEPS = 200_000
/** Up to here work is light, and taking turns is enough to share it out. */
const LIGHT_STEPS = 20_000
/** What the stacks of one namespace may do beyond light work, at once and in each second. */
const ALLOWANCE = { burst: 400_000, perSecond: 20_000 }

/** Ends work that would keep the main thread too long. It is nobody's fault, and is never reported. */
export class TooCostly extends Error {
  override readonly name = 'TooCostly'
}

/** Keeps many middling stacks from doing together what a costly one may not do alone. */
export class Allowances {
  /** By namespace, when its allowance will be whole again. */
  readonly #wholeAt = new Map<string, number>()

  /** False if there is not that much left. */
  draw(namespace: string, steps: number): boolean {
    const now = performance.now()
    const millisFor = (amount: number): number => (amount / ALLOWANCE.perSecond) * 1000
    if (!this.#wholeAt.has(namespace))
      for (const [other, at] of this.#wholeAt) if (at < now) this.#wholeAt.delete(other)
    const wholeAt = Math.max(this.#wholeAt.get(namespace) ?? now, now) + millisFor(steps)
    if (wholeAt - now > millisFor(ALLOWANCE.burst)) return false
    this.#wholeAt.set(namespace, wholeAt)
    return true
  }
}

/** Counts the steps of one stack's work in each pass of the event loop. */
export class CpuBudget {
  /** Once set, it stays. */
  overrun = false
  readonly #draw: (steps: number) => boolean
  readonly #onOverrun: () => void
  #steps = 0

  constructor(draw: (steps: number) => boolean, onOverrun: () => void) {
    this.#draw = draw
    this.#onOverrun = onOverrun
  }

  readonly toll = (steps: number): void => {
    if (this.#steps === 0 && steps > 0) setImmediate(() => (this.#steps = 0))
    this.#steps += steps
    const heavy = Math.min(steps, this.#steps - LIGHT_STEPS)
    if (!this.overrun && heavy > 0 && (this.#steps > MOST_STEPS || !this.#draw(heavy))) {
      this.overrun = true
      this.#onOverrun()
    }
    if (this.overrun) throw new TooCostly('this stack needs a thread of its own')
  }
}

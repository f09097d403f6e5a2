import type { Status } from '../../api/status.ts'
import type { InputNotReady } from '../../engine/model/desired-state.ts'

/** Long enough for a Secret that another controller makes, or for the next object of the same sync. */
export const STALL_MILLIS = 45_000

/**
 * Stalls a stack that has waited long for something that is not on its way. A GitOps tool waits for a stack that is
 * Reconciling, and meanwhile syncs no commit, not even the one that would end the wait.
 */
export class StallTimer {
  #since: number | undefined

  /** Goes on from what the status shows, so that a restart does not make a stalled stack wait again. */
  constructor({ observedGeneration, conditions = [] }: Status, generation: number | undefined) {
    const reason = conditions.find(({ type }) => type === 'Stalled')?.reason
    const hasWaited = reason === 'SourceNotReady' || reason === 'DependencyNotReady'
    if (hasWaited && observedGeneration === generation) this.#since = -Infinity
  }

  /** A new spec gets the whole time again. */
  reset(): void {
    this.#since = undefined
  }

  /** Gives the reason as it is to be shown now, and when that will change. */
  judge(notReady: InputNotReady | undefined, now: number): { notReady: InputNotReady | undefined; until: number } {
    if (notReady?.outlook !== 'unknown') {
      this.#since = undefined
      return { notReady, until: Infinity }
    }
    const until = (this.#since ??= now) + STALL_MILLIS
    return until > now ? { notReady, until } : { notReady: { ...notReady, outlook: 'stalled' }, until: Infinity }
  }
}

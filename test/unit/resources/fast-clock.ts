import { setTimeout } from 'node:timers/promises'
import type { Clock } from '../../../src/runtime/clock.ts'

/** A clock on which each pause of a poll takes a moment, and counts as at least 20 seconds. */
export function fastClock(): Clock {
  let skipped = 0
  return {
    now: () => Date.now() + skipped,
    yield: async () => {},
    async sleep(millis, signal) {
      if (millis > 5000) return setTimeout(Math.min(millis, 2 ** 31 - 1), undefined, { signal })
      await setTimeout(5, undefined, { signal })
      skipped += Math.max(millis, 20_000)
    },
  }
}

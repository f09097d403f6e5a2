import type { Clock } from '../../src/runtime/clock.ts'
import { systemClock } from '../../src/runtime/system-clock.ts'

const LONGEST_SKIP = 15_000

/**
 * For a stack that waits on a real socket, where a virtual clock cannot be used. A short sleep moves the time on at
 * once, so minutes of polling pass in a moment. Time-outs keep their real length.
 */
export function fastClock(): Clock {
  let skipped = 0
  const now = () => Date.now() + skipped
  return {
    now,
    yield: () => systemClock.yield(),
    async sleep(millis, signal) {
      const end = now() + millis
      await systemClock.sleep(millis > LONGEST_SKIP ? millis : 1, signal)
      skipped += Math.max(0, end - now())
    },
  }
}

import { randomInt, randomUUID } from 'node:crypto'
import type { Clock, Random } from './clock.ts'

/** Node fires a longer timer at once. */
const LONGEST_TIMER = 2 ** 31 - 1

/** Most of the engine's timers are aborted, and `timers/promises` makes an error with a stack trace for each. */
function pause(millis: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer)
      signal.removeEventListener('abort', end)
      resolve()
    }
    const timer = setTimeout(end, millis)
    signal.addEventListener('abort', end)
  })
}

export const systemClock: Clock = {
  now: (): number => Date.now(),
  yield: (): Promise<void> => new Promise((resolve) => setTimeout(resolve, 0)),
  async sleep(millis: number, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted()
    let left = Math.max(0, millis)
    do {
      const step = Math.min(left, LONGEST_TIMER)
      await pause(step, signal)
      signal.throwIfAborted()
      left -= step
    } while (left > 0)
  },
}

export const systemRandom: Random = { uuid: (): string => randomUUID(), below: (bound): number => randomInt(bound) }

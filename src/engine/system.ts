import { randomInt, randomUUID } from 'node:crypto'
import { setTimeout } from 'node:timers/promises'
import type { Clock, Random } from './clock.ts'

/** Node fires a longer timer at once. */
const LONGEST_TIMER = 2 ** 31 - 1

export const systemClock: Clock = {
  now: (): number => Date.now(),
  async sleep(millis: number, signal: AbortSignal): Promise<void> {
    let left = Math.max(0, millis)
    do {
      const step = Math.min(left, LONGEST_TIMER)
      await setTimeout(step, undefined, { signal }).catch(() => signal.throwIfAborted())
      left -= step
    } while (left > 0)
  },
}

export const systemRandom: Random = { uuid: (): string => randomUUID(), below: (bound): number => randomInt(bound) }

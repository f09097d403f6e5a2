import type { Random } from './clock.ts'

const JITTER_STEPS = 1000

/**
 * Exponential backoff: the wait before try number `failures + 1`. With `random`, jitter takes up to a quarter off, so
 * that callers who failed together do not come back together.
 */
export function backoff(
  failures: number,
  firstMillis: number,
  longestMillis: number,
  random?: Pick<Random, 'below'>,
): number {
  const millis = Math.min(firstMillis * 2 ** Math.max(0, failures - 1), longestMillis)
  return random ? millis * (1 - random.below(JITTER_STEPS) / JITTER_STEPS / 4) : millis
}

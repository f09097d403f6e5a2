import { backoff } from './backoff.ts'

const FIRST_MILLIS = 200

/** With jitter, so that many who failed together do not come back together. `failures` counts from 0. */
export function backoffMillis(failures: number, longestMillis: number): number {
  return backoff(failures + 1, FIRST_MILLIS, longestMillis) * (0.75 + Math.random() / 4)
}

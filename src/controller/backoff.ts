const FIRST_MILLIS = 200

/** Doubles with each failure, with jitter so that many who failed together do not come back together. */
export function backoffMillis(failures: number, longestMillis: number): number {
  return Math.min(FIRST_MILLIS * 2 ** failures, longestMillis) * (0.75 + Math.random() / 4)
}

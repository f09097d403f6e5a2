/** The wait before try number `failures + 1`. */
export function backoff(failures: number, firstMillis: number, longestMillis: number): number {
  return Math.min(firstMillis * 2 ** Math.max(0, failures - 1), longestMillis)
}

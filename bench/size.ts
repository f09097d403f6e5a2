/** What `--size` makes of a count. It is never 0. */
export function scaled(count: number, percent: number): number {
  return Math.ceil((count * percent) / 100)
}

const UNIT_MILLIS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 }

/** Go's notation, as Kubernetes uses it: `90s`, `1h30m`. */
export const DURATION = /^([0-9]+([.][0-9]+)?(ms|s|m|h))+$/

export function durationMillis(duration: string): number {
  let total = 0
  for (const [, amount, unit = ''] of duration.matchAll(/([0-9.]+)(ms|s|m|h)/g)) {
    total += Number(amount) * (UNIT_MILLIS[unit] ?? 0)
  }
  return total
}

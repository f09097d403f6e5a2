export function duration(millis: number): string {
  const seconds = Math.max(0, millis) / 1000
  if (seconds < 10) return `${seconds.toFixed(1)}s`
  const [minutes, hours, days] = [Math.floor(seconds / 60), Math.floor(seconds / 3600), Math.floor(seconds / 86_400)]
  if (minutes === 0) return `${Math.floor(seconds)}s`
  if (hours === 0) return `${minutes}m${Math.floor(seconds % 60)}s`
  return days < 2 ? `${hours}h${minutes % 60}m` : `${days}d`
}

/** To the second, as Kubernetes and Heat give times. */
export function isoTime(millis: number | undefined): string | undefined {
  return millis === undefined ? undefined : new Date(millis).toISOString().replace(/\.\d+/, '')
}

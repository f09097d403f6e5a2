export const LAG_SAMPLE_MILLIS = 250

/** Reports how late a timer runs on the calling thread, for as long as that thread lives. */
export function sampleEventLoopLag(report: (millis: number) => void): void {
  let due = performance.now() + LAG_SAMPLE_MILLIS
  setInterval(() => {
    const now = performance.now()
    report(Math.max(0, now - due))
    due = now + LAG_SAMPLE_MILLIS
  }, LAG_SAMPLE_MILLIS).unref()
}

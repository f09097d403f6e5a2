/** A service that takes this long to answer is busy, however far away it is. */
export const SLOW_MILLIS = 500
/** As many as one stack may have in flight to a slow service, so that spacing them costs a long run of writes nothing. */
const WRITES_PER_ANSWER = 12
const WIDEST_SPACING_MILLIS = 100

/**
 * How long a service takes over a write. Writes that arrive together, or on connections that are already open, tend to
 * land on one of its workers while the others are idle. So slow writes go out a little apart, each on a new connection.
 */
export class WriteSpacing {
  /** How long the latest successful write took, without its time in the queue. */
  writeMillis: number = 0

  get slow(): boolean {
    return this.writeMillis >= SLOW_MILLIS
  }

  get spacingMillis(): number {
    return this.slow ? Math.min(this.writeMillis / WRITES_PER_ANSWER, WIDEST_SPACING_MILLIS) : 0
  }
}

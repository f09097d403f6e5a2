/** Settles as `promise` does, or rejects with the signal's reason. */
export async function untilAborted<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  const aborted = Promise.withResolvers<never>()
  const abort = (): void => aborted.reject(signal.reason)
  if (signal.aborted) abort()
  signal.addEventListener('abort', abort)
  try {
    return await Promise.race([aborted.promise, promise])
  } finally {
    signal.removeEventListener('abort', abort)
  }
}

/** Work that several callers wait for. It is stopped only once every one of them has left. */
export class SharedCall<T> {
  readonly #controller = new AbortController()
  readonly #result: Promise<T>
  #waiting = 0

  constructor(work: (signal: AbortSignal) => Promise<T>) {
    this.#result = work(this.#controller.signal)
  }

  get deserted(): boolean {
    return this.#controller.signal.aborted
  }

  async join(signal: AbortSignal): Promise<T> {
    this.#waiting++
    try {
      return await untilAborted(this.#result, signal)
    } finally {
      if (--this.#waiting === 0 && signal.aborted) this.#controller.abort()
    }
  }
}

/** Concurrent calls with one key share their work, and its result for a while. A failure is never kept. */
export class SingleFlight<T> {
  readonly #running = new Map<string, SharedCall<T>>()
  readonly #kept = new Map<string, { readonly value: T; readonly until: number }>()

  async run(
    key: string,
    keepMillis: number | ((value: T) => number),
    signal: AbortSignal,
    work: (signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    signal.throwIfAborted()
    const kept = this.#kept.get(key)
    if (kept && kept.until > Date.now()) return kept.value
    const running = this.#running.get(key)
    if (running && !running.deserted) return running.join(signal)
    const call: SharedCall<T> = new SharedCall((shared) =>
      work(shared)
        .then((value) => this.#keep(key, value, typeof keepMillis === 'number' ? keepMillis : keepMillis(value)))
        .finally(() => this.#running.get(key) === call && this.#running.delete(key)),
    )
    this.#running.set(key, call)
    return call.join(signal)
  }

  #keep(key: string, value: T, millis: number): T {
    const now = Date.now()
    this.#kept.delete(key)
    for (const [oldest, { until }] of this.#kept) {
      if (until > now) break
      this.#kept.delete(oldest)
    }
    if (millis > 0) this.#kept.set(key, { value, until: now + millis })
    return value
  }
}

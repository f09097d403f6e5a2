/** Wakes whoever is waiting. */
export class Notifier {
  readonly #waiters = new Set<() => void>()

  notify(): void {
    for (const wake of this.#waiters) wake()
  }

  /** Resolves at the next ring; rejects with the signal's reason. */
  async wait(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted()
    const { promise, resolve } = Promise.withResolvers<void>()
    const wake = (): void => resolve()
    this.#waiters.add(wake)
    signal.addEventListener('abort', wake)
    await promise
    this.#waiters.delete(wake)
    signal.removeEventListener('abort', wake)
    signal.throwIfAborted()
  }
}

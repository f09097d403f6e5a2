import { useLayoutEffect, useState } from 'preact/hooks'

/** A value that several components show. */
export class Store<T> {
  readonly #listeners = new Set<(value: T) => void>()
  #value: T

  constructor(value: T) {
    this.#value = value
  }

  get value(): T {
    return this.#value
  }

  set(value: T): void {
    this.#value = value
    for (const listener of this.#listeners) listener(value)
  }

  subscribe(listener: (value: T) => void): () => void {
    this.#listeners.add(listener)
    return () => this.#listeners.delete(listener)
  }
}

export function useStore<T>(store: Store<T>): T {
  const [, show] = useState(store.value)
  useLayoutEffect(() => store.subscribe(show), [store])
  return store.value
}

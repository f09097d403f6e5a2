import { type DataKind, keyOf, type ObjectName } from '../../kube/objects.ts'

type Kind = DataKind | 'HeatStack'
type Listener = () => void

/** Who has read which object, and so must hear when it changes. */
export class References {
  readonly #listeners = new Map<string, Set<Listener>>()
  readonly #topics = new Map<Listener, Set<string>>()

  add(listener: Listener, kind: Kind, name: ObjectName): void {
    const topic = `${kind}/${keyOf(name)}`
    this.#listeners.set(topic, (this.#listeners.get(topic) ?? new Set<Listener>()).add(listener))
    this.#topics.set(listener, (this.#topics.get(listener) ?? new Set<string>()).add(topic))
  }

  clear(listener: Listener): void {
    for (const topic of this.#topics.get(listener) ?? []) {
      const listeners = this.#listeners.get(topic)
      listeners?.delete(listener)
      if (listeners?.size === 0) this.#listeners.delete(topic)
    }
    this.#topics.delete(listener)
  }

  notify(kind: Kind, name: ObjectName): void {
    for (const listener of this.#listeners.get(`${kind}/${keyOf(name)}`) ?? []) listener()
  }
}

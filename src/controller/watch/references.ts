import { type DataKind, keyOf, type ObjectName } from '../../kube/objects.ts'

/** `State` stands for all the state Secrets of the stack with that name. */
type Kind = DataKind | 'HeatStack' | 'State'
type Subscriber = () => void

/** Who has read which object, and so must hear when it changes. */
export class References {
  readonly #subscribers = new Map<string, Set<Subscriber>>()
  readonly #topics = new Map<Subscriber, Set<string>>()

  add(subscriber: Subscriber, kind: Kind, name: ObjectName): void {
    const topic = `${kind}/${keyOf(name)}`
    this.#subscribers.set(topic, (this.#subscribers.get(topic) ?? new Set<Subscriber>()).add(subscriber))
    this.#topics.set(subscriber, (this.#topics.get(subscriber) ?? new Set<string>()).add(topic))
  }

  clear(subscriber: Subscriber): void {
    for (const topic of this.#topics.get(subscriber) ?? []) {
      const subscribers = this.#subscribers.get(topic)
      subscribers?.delete(subscriber)
      if (subscribers?.size === 0) this.#subscribers.delete(topic)
    }
    this.#topics.delete(subscriber)
  }

  notify(kind: Kind, name: ObjectName): void {
    for (const subscriber of this.#subscribers.get(`${kind}/${keyOf(name)}`) ?? []) subscriber()
  }
}

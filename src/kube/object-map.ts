import type { ObjectName } from './objects.ts'

/** Objects by namespace and name. */
export class ObjectMap<T> {
  readonly #byNamespace = new Map<string, Map<string, T>>()

  get({ namespace, name }: ObjectName): T | undefined {
    return this.#byNamespace.get(namespace)?.get(name)
  }

  list(namespace?: string): T[] {
    if (namespace !== undefined) return [...(this.#byNamespace.get(namespace)?.values() ?? [])]
    return [...this.#byNamespace.values()].flatMap((objects) => [...objects.values()])
  }

  /** Undefined removes the object. */
  set({ namespace, name }: ObjectName, object: T | undefined): void {
    const objects = this.#byNamespace.get(namespace) ?? new Map<string, T>()
    if (object === undefined) objects.delete(name)
    else objects.set(name, object)
    if (objects.size > 0) this.#byNamespace.set(namespace, objects)
    else this.#byNamespace.delete(namespace)
  }
}

import { refuse } from '../simulator/service.ts'

export type Fields = Record<string, any>

export interface StoredObject {
  readonly service: string
  /** The collection's path, with the ids of its parents. */
  readonly path: string
  readonly id: string
  readonly fields: Fields
}

/** The objects of all generic collections, and the links between objects that have no fields of their own. */
export class Store {
  #objects: StoredObject[] = []
  #links: (readonly [kind: string, ...ids: string[]])[] = []

  /** A colon in `path` stands for any parent. */
  list(service: string, path: string): StoredObject[] {
    return this.#objects.filter((object) => object.service === service && matchPath(path, object.path))
  }

  find(service: string, path: string, id: string): StoredObject | undefined {
    return this.list(service, path).find((object) => object.id === id)
  }

  require(service: string, path: string, id: string): StoredObject {
    return this.find(service, path, id) ?? refuse(404, `${path}/${id} could not be found.`)
  }

  add(object: StoredObject): StoredObject {
    if (this.find(object.service, object.path, object.id)) refuse(409, `${object.path}/${object.id} already exists.`)
    this.#objects.push(object)
    return object
  }

  /** Its nested collections and its links go with it. */
  remove(object: StoredObject): void {
    const nested = `${object.path}/${object.id}/`
    this.#objects = this.#objects.filter((other) => other !== object && !other.path.startsWith(nested))
    this.#links = this.#links.filter(([, ...ids]) => !ids.includes(object.id))
  }

  /** The last ids of the links of this kind that begin with `first`. */
  linked(kind: string, ...first: string[]): string[] {
    const prefix = [kind, ...first]
    return this.#links.filter((link) => prefix.every((part, i) => link[i] === part)).map((link) => link.at(-1)!)
  }

  /** False if it was there already. */
  link(kind: string, ...ids: string[]): boolean {
    if (this.linked(kind, ...ids).length > 0) return false
    this.#links.push([kind, ...ids])
    return true
  }

  /** False if it was not there. */
  unlink(kind: string, ...ids: string[]): boolean {
    const [{ length }, key] = [this.#links, [kind, ...ids].join(' ')]
    this.#links = this.#links.filter((link) => link.join(' ') !== key)
    return this.#links.length < length
  }

  /** The kind of each object and link. */
  census(): string[] {
    return [
      ...this.#objects.map(({ service, path }) => `${service} ${path.split('/').at(-1)}`),
      ...this.#links.map(([kind]) => kind),
    ]
  }
}

/** The segments of `path` that stand for the colons of `pattern`. Undefined if it does not match. */
export function matchPath(pattern: string, path: string): string[] | undefined {
  if (!pattern.includes(':')) return pattern === path ? [] : undefined
  const [wanted, given] = [pattern.split('/'), path.split('/')]
  const matches =
    wanted.length === given.length && wanted.every((part, i) => part === given[i] || (part === ':' && given[i]))
  return matches ? given.filter((_, i) => wanted[i] === ':').map(decodeURIComponent) : undefined
}

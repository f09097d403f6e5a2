import { randomUUID } from 'node:crypto'
import { NO_CONTENT, ok, refuse, type Reply } from '../simulator/service.ts'
import { timestamp } from '../simulator/simulation.ts'
import type { DeclaredCollection } from './declared-collections.ts'
import type { Call } from './rules.ts'
import { type Fields, matchPath, type StoredObject } from './store.ts'

/** Parameters that widen, order or shape a list. Every other one must match the field of its name. */
const NOT_FILTERS = /^(fields|limit|format|sort_\w+|is_public|all_tenants|all_projects|visibility|q\.\w+)$/

/** Designate's wildcard is `*`, and Barbican's are those of SQL. */
function isMatch(value: unknown, wanted: string): boolean {
  if (value === undefined || value === null) return false
  const text = typeof value === 'string' ? value : JSON.stringify(value)
  if (!/[*%]/.test(wanted)) return text === wanted
  const pattern = wanted.replaceAll(/[^\w*%]|_/g, '.').replaceAll(/[*%]/g, '.*')
  return new RegExp(`^${pattern}$`).test(text)
}

function passesFilters({ query }: Call, fields: Fields): boolean {
  const filters = [...query.keys()].filter((name) => !NOT_FILTERS.test(name))
  return filters.every((name) => query.getAll(name).some((wanted) => isMatch(fields[name], wanted)))
}

function patched(fields: Fields, steps: readonly Fields[]): Fields {
  const changes = steps.map(({ op, path, value }) => {
    const name = String(path).slice(1).replaceAll('~1', '/').replaceAll('~0', '~')
    if (op === 'remove' && fields[name] === undefined) refuse(409, `Property ${name} does not exist.`)
    return [name, value]
  })
  return Object.fromEntries(changes)
}

/** Serves one request to a collection, which stores whatever fields it is sent. */
class CollectionRequest {
  readonly #kind: DeclaredCollection
  readonly #call: Call
  readonly #item: string | undefined

  constructor(kind: DeclaredCollection, call: Call) {
    this.#kind = kind
    this.#call = call
    this.#item = kind.shape.singular && (kind.item ?? kind.shape.singular)
  }

  /** It begins with the objects that the core simulator was seeded with, such as flavors and projects. */
  list(path: string): Reply {
    const { store, service, core } = this.#call
    const { plural } = this.#kind.shape
    const seeded: Fields[] = (core().body as Fields | undefined)?.[plural] ?? []
    const stored = store.list(service, this.#kind.lists ?? path).map((object) => this.#show(object))
    const items = [...seeded, ...stored].filter((fields) => passesFilters(this.#call, fields))
    return ok({ [plural]: items, items })
  }

  create(path: string): Reply {
    const { store, service, who, simulation } = this.#call
    const { idField = 'id', unique, building, ready } = this.#kind
    const given = this.#sent()
    const usual = { [idField]: randomUUID(), project_id: given.tenant_id ?? who.projectId, created_at: timestamp() }
    const fields: Fields = { ...usual, ...given, ...building }
    const isTaken = (other: StoredObject): boolean => unique!.every((name) => other.fields[name] === fields[name])
    if (unique && store.list(service, path).some(isTaken))
      refuse(409, `One with this ${unique.join(', ')} already exists.`)
    Object.assign(fields, this.#kind.created?.(fields, this.#call))
    const object = store.add({ service, path, id: String(fields[idField]), fields })
    const isBuilding = (): boolean => Object.entries(building!).every(([name, value]) => fields[name] === value)
    if (ready) simulation.later(() => isBuilding() && Object.assign(fields, ready))
    return { ...this.read(object), status: 201 }
  }

  read(object: StoredObject): Reply {
    return ok(this.#item ? { [this.#item]: this.#show(object) } : this.#show(object))
  }

  update(object: StoredObject): Reply {
    const { body } = this.#call
    const changes = Array.isArray(body) ? patched(object.fields, body) : this.#sent()
    Object.assign(object.fields, this.#kind.updated?.(changes) ?? changes)
    return this.read(object)
  }

  delete(object: StoredObject): Reply {
    const { store, simulation } = this.#call
    const { deleting } = this.#kind
    Object.assign(object.fields, deleting)
    if (deleting) simulation.later(() => store.remove(object))
    else store.remove(object)
    return NO_CONTENT
  }

  #sent(): Fields {
    const { body } = this.#call
    return (
      (this.#item && !this.#kind.bareRequests ? body[this.#item] : body) ??
      refuse(400, `The body has no ${this.#item}.`)
    )
  }

  #show(object: StoredObject): Fields {
    return { ...object.fields, ...this.#kind.derived?.(object, this.#call) }
  }
}

/** Undefined if the request is not for this collection. */
export function serveCollection(kind: DeclaredCollection, call: Call): Reply | undefined {
  const { store, service, method, path } = call
  const request = new CollectionRequest(kind, call)
  if (matchPath(kind.path, path)) return method === 'POST' ? request.create(path) : request.list(path)
  const id = matchPath(`${kind.path}/:`, path)?.at(-1)
  if (id === undefined) return undefined
  const parent = path.slice(0, path.lastIndexOf('/'))
  if (id === kind.shape.detail) return request.list(parent)
  const seeded = store.find(service, parent, id) ? undefined : call.core()
  if (seeded && seeded.status < 300) return seeded
  const object = store.require(service, parent, id)
  if (method === 'GET') return request.read(object)
  return method === 'DELETE' ? request.delete(object) : request.update(object)
}

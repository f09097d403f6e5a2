import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import { listReply } from '../paging.ts'
import { type Actor, type ApiCall, NO_CONTENT, ok, owns, parse, refuse, type Reply, type Routes } from '../service.ts'
import type { Table } from '../tables/table.ts'
import { timestamp } from '../simulation.ts'
import { missing } from './find.ts'
import type { NeutronTables, Row } from '../tables/neutron.ts'

export interface Collection<T extends Row> {
  /** The key around one object, such as `security_group`. */
  readonly item: string
  readonly title: string
  table(tables: NeutronTables): Table<T>
  create(actor: Actor, fields: unknown): T
  /** Checks a PUT and gives the fields to store. */
  change?(actor: Actor, row: T, fields: unknown): Partial<T>
  remove(actor: Actor, row: T): void
  /** The fields that follow from other rows. */
  derived?(actor: Actor, row: T): object
  /** By default a row is seen only by its own project. */
  visible?(actor: Actor, row: T): boolean
}

export const text = z.string().max(255)
export const flag = z.union([z.boolean(), z.stringbool()])
export const whole = z.union([z.int(), z.string().regex(/^\d+$/).transform(Number)])
export const noPolicy = z.null('the simulator has no QoS policies')
export const ownership = { tenant_id: z.string().optional(), project_id: z.string().optional() }

export function newRow({ who }: Actor, given: { tenant_id?: string; project_id?: string; description?: string }): Row {
  const project = given.project_id ?? given.tenant_id ?? who.projectId
  if (project !== who.projectId && !who.admin) {
    refuse(400, "Specifying 'project_id' or 'tenant_id' other than the authenticated project requires admin privileges")
  }
  const now = timestamp()
  const times = { created_at: now, updated_at: now, revision_number: 1 }
  const description = given.description ?? ''
  return { id: randomUUID(), project_id: project, tenant_id: project, description, tags: [], ...times }
}

export function forbidden(rule: string): never {
  return refuse(403, `rule:${rule} is disallowed by policy`, 'PolicyNotAuthorized')
}

export function invalid(reason: string): never {
  return refuse(400, `Invalid input for operation: ${reason}.`, 'InvalidInput')
}

function isMatch(field: unknown, wanted: string): boolean {
  if (Array.isArray(field)) return field.some((item) => isMatch(item, wanted))
  if (typeof field === 'boolean') return wanted.toLowerCase() === `${field}`
  if (typeof field !== 'object' || field === null) return String(field ?? '') === wanted
  return Object.entries(field).some(([key, value]) => `${key}=${value}` === wanted)
}

const NOT_FILTERS = new Set(['fields', 'limit', 'marker', 'sort_key', 'sort_dir'])

class CollectionEndpoint<T extends Row> {
  readonly #kind: Collection<T>
  readonly #call: ApiCall
  readonly #table: Table<T>

  constructor(kind: Collection<T>, call: ApiCall) {
    this.#kind = kind
    this.#call = call
    this.#table = kind.table(call.simulation.neutron)
  }

  list(): Reply {
    const query = this.#call.url.searchParams
    const filters = [...new Set(query.keys())].filter((name) => !NOT_FILTERS.has(name))
    const indexed = filters.find((name) => this.#table.indexes(name))
    const candidates = indexed ? query.getAll(indexed).flatMap((key) => this.#table.where(indexed, key)) : undefined
    const rows = [...new Set(candidates ?? this.#table.all())].filter(
      (row) =>
        this.#sees(row) &&
        filters.every((name) => query.getAll(name).some((wanted) => isMatch(Reflect.get(row, name), wanted))),
    )
    return listReply(this.#call, `${this.#kind.item}s`, rows, (row) => this.#show(row))
  }

  get(id: string): Reply {
    return ok({ [this.#kind.item]: this.#show(this.#require(id)) })
  }

  /** A bulk request makes all its objects or none. */
  post(): Reply {
    const { item } = this.#kind
    const sizeLimit = z.array(z.unknown()).safeParse(this.#member(`${item}s`)).data
    const made: T[] = []
    try {
      for (const fields of sizeLimit ?? [this.#member(item)]) made.push(this.#create(fields))
    } catch (error) {
      for (const row of made) this.#kind.remove(this.#call, row)
      throw error
    }
    const shown = made.map((row) => this.#show(row))
    return { status: 201, body: sizeLimit ? { [`${item}s`]: shown } : { [item]: shown[0] } }
  }

  put(id: string): Reply {
    const row = this.#own(id, 'update')
    const changes = this.#kind.change?.(this.#call, row, this.#member(this.#kind.item))
    if (!changes) refuse(400, `A ${this.#kind.item} cannot be updated`)
    this.#table.update(row, { ...changes, updated_at: timestamp(), revision_number: row.revision_number + 1 })
    return this.get(id)
  }

  putTags(id: string): Reply {
    const row = this.#own(id, 'update')
    row.tags = [...new Set(parse(z.array(text), this.#member('tags')))].toSorted()
    return ok({ tags: row.tags })
  }

  delete(id: string): Reply {
    this.#kind.remove(this.#call, this.#own(id, 'delete'))
    return NO_CONTENT
  }

  #create(fields: unknown): T {
    const { simulation, who } = this.#call
    const { item } = this.#kind
    if (this.#table.count('project_id', who.projectId) >= simulation.quota(who.projectId, item)) {
      refuse(409, `Quota exceeded for resources: ['${item}'].`, 'OverQuota')
    }
    return this.#kind.create(this.#call, fields)
  }

  #member(key: string): unknown {
    return parse(z.record(z.string(), z.unknown()), this.#call.body)[key]
  }

  #sees(row: T): boolean {
    return (this.#kind.visible ?? owns)(this.#call, row)
  }

  #require(id: string): T {
    const row = this.#table.get(id)
    return row && this.#sees(row) ? row : missing(this.#kind.title, id)
  }

  #own(id: string, verb: string): T {
    const row = this.#require(id)
    return owns(this.#call, row) ? row : forbidden(`${verb}_${this.#kind.item}`)
  }

  #show(row: T): object {
    const shown = { ...row, ...this.#kind.derived?.(this.#call, row) }
    const fields = this.#call.url.searchParams.getAll('fields')
    return fields.length > 0 ? Object.fromEntries(Object.entries(shown).filter(([key]) => fields.includes(key))) : shown
  }
}

export function routesOf<T extends Row>(kind: Collection<T>): Routes {
  const path = `${kind.item.replaceAll('_', '-')}s`
  return {
    [`GET ${path}`]: (call) => new CollectionEndpoint(kind, call).list(),
    [`POST ${path}`]: (call) => new CollectionEndpoint(kind, call).post(),
    [`GET ${path}/:`]: (call, id) => new CollectionEndpoint(kind, call).get(id),
    [`PUT ${path}/:`]: (call, id) => new CollectionEndpoint(kind, call).put(id),
    [`PUT ${path}/:/tags`]: (call, id) => new CollectionEndpoint(kind, call).putTags(id),
    [`DELETE ${path}/:`]: (call, id) => new CollectionEndpoint(kind, call).delete(id),
  }
}

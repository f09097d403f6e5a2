import { badRequest } from './errors.ts'

export type QueryFields = Readonly<Record<string, string | readonly string[] | undefined>>

/** A row of a list, as it is sent. */
export type Row = Readonly<Record<string, unknown>>

/** By the name of a query parameter, what a row has for it. */
export type Filters<T> = Readonly<Record<string, (row: T) => string | null | undefined>>

/** A request's query parameters. Every method throws ApiError for a value that it cannot read. */
export class Query {
  readonly #fields: ReadonlyMap<string, readonly string[]>

  constructor(fields: QueryFields) {
    this.#fields = new Map(Object.entries(fields).map(([name, value]) => [name, [value ?? []].flat()]))
  }

  all(name: string): readonly string[] {
    return this.#fields.get(name) ?? []
  }

  text(name: string): string | undefined {
    return this.all(name).at(-1)
  }

  flag(name: string, unset = false): boolean {
    const text = this.text(name)?.toLowerCase()
    if (text === undefined) return unset
    if (text === 'true' || text === 'false') return text === 'true'
    throw badRequest(`The parameter "${name}" must be true or false.`)
  }

  count(name: string): number | undefined {
    const text = this.text(name)
    if (text === undefined) return undefined
    if (/^\d{1,9}$/.test(text)) return Number(text)
    throw badRequest(`The parameter "${name}" must be a whole number, and not negative.`)
  }

  get nestedDepth(): number {
    return this.text('nested_depth')?.toUpperCase() === 'MAX' ? Infinity : (this.count('nested_depth') ?? 0)
  }

  /** Lists are newest first by default. */
  get isAscending(): boolean {
    const direction = this.text('sort_dir') ?? 'desc'
    if (direction === 'asc' || direction === 'desc') return direction === 'asc'
    throw badRequest('The parameter "sort_dir" must be asc or desc.')
  }

  refuseOthers(known: readonly string[]): void {
    const others = [...this.#fields.keys()].filter((name) => !known.includes(name))
    if (others.length > 0)
      throw badRequest(`Invalid filter parameters ${others.join(', ')}. Valid ones are ${known.join(', ')}.`)
  }

  /** A row must have one of the values of each filter that is given. */
  filter<T>(rows: readonly T[], filters: Filters<T>): T[] {
    const given = Object.entries(filters).filter(([name]) => this.all(name).length > 0)
    return rows.filter((row) => given.every(([name, valueOf]) => this.all(name).includes(valueOf(row) ?? '')))
  }

  /** The rows after the `marker`, up to the `limit`. As in Heat, an unknown marker is no marker. */
  page<T>(rows: readonly T[], idOf: (row: T) => string): T[] {
    const marker = this.text('marker')
    const first = rows.findIndex((row) => idOf(row) === marker) + 1
    return rows.slice(first, first + (this.count('limit') ?? Infinity))
  }
}

/** The two halves of a status such as `CREATE_IN_PROGRESS`. */
export function splitStatus(status: string): { readonly action: string; readonly progress: string } {
  const [action = '', ...rest] = status.split('_')
  return { action, progress: rest.join('_') }
}

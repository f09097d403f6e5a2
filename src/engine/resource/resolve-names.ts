import { isDict, isList, Secret, type Term, type TermDict } from '../../hot/value/value.ts'
import type { PropertySpec, Schema } from './schema.ts'

/** Gives the id for a name; `property` is the top-level property that holds it. */
export type Resolve = (kind: string, name: string, property: string) => Promise<Term>

/** The properties with an id in place of every name that the schema says to resolve. */
export async function resolveNames(schema: Schema, terms: TermDict, resolve: Resolve, top?: string): Promise<TermDict> {
  const entries = [...terms].map(async ([name, term]): Promise<[string, Term]> => {
    const spec = Object.hasOwn(schema, name) ? schema[name]?.spec : undefined
    return [name, spec ? await resolveWithin(spec, term, resolve, top ?? name) : term]
  })
  return new Map(await Promise.all(entries))
}

async function resolveWithin(spec: PropertySpec, term: Term, resolve: Resolve, top: string): Promise<Term> {
  const { items, schema, resolves } = spec
  if (items && isList(term)) return Promise.all(term.map((item) => resolveWithin(items, item, resolve, top)))
  if (schema && isDict(term)) return resolveNames(schema, term, resolve, top)
  const name = term instanceof Secret ? term.value : term
  if (resolves === undefined || typeof name !== 'string' || name === '') return term
  const id = await resolve(resolves, name, top)
  return term instanceof Secret && typeof id === 'string' ? new Secret(id) : id
}

const LONGEST_NAME = 255

/** Heat's default name for an object or a nested stack. */
export function physicalName(stack: string, resource: string, key: string): string {
  const name = `${stack}-${resource}-${key.replaceAll('-', '').slice(-12)}`
  return name.length <= LONGEST_NAME ? name : `${name.slice(0, 2)}-${name.slice(3 - LONGEST_NAME)}`
}

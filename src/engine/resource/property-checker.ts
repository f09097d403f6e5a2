import { checkConstraint } from '../../hot/constraints/constraints.ts'
import { isDeferred } from '../../hot/constraints/custom-constraints.ts'
import type { Lookup } from '../../hot/core/definition.ts'
import type { Limits } from '../../hot/core/limits.ts'
import { didYouMean } from '../../hot/core/suggest.ts'
import type { Place, Problem } from '../../hot/core/template-error.ts'
import {
  conceal,
  equal,
  hasSecret,
  isKnown,
  type PathStep,
  reveal,
  Secret,
  type Term,
  type TermDict,
  UNKNOWN,
} from '../../hot/value/value.ts'
import { convert, entries, isEmpty, items, mismatch, surface } from './coerce.ts'
import type { PropertySpec, Schema } from './schema.ts'

export type Path = readonly PathStep[]
export type Locate = (path: Path) => Place

/** Reads values against a schema, and collects what is wrong with them and what the cloud must confirm. */
export class PropertyChecker {
  readonly problems: Problem[] = []
  readonly lookups: Lookup[] = []
  readonly #owner: string
  readonly #locate: Locate
  readonly #limits: Limits

  constructor(owner: string, locate: Locate, limits: Limits) {
    this.#owner = owner
    this.#locate = locate
    this.#limits = limits
  }

  report(path: Path, message: string): void {
    this.problems.push({ place: this.#locate(path), message })
  }

  record(schema: Schema, given: Term, path: Path): TermDict {
    const fields = entries(given) ?? new Map<string, Term>()
    for (const name of fields.keys()) {
      if (!Object.hasOwn(schema, name)) this.#unknownProperty(schema, name, fields, path)
    }
    const checked = new Map<string, Term>()
    for (const [name, { spec }] of Object.entries(schema)) {
      const term = fields.get(name)
      if (spec.renamedTo !== undefined) {
        if (term === undefined) continue
        this.report([...path, name], `"${name}" is an old spelling of "${spec.renamedTo}": give only one of them`)
      } else if (term !== undefined || spec.default !== undefined) {
        checked.set(name, this.#value(spec, term ?? null, [...path, name]))
      } else if (spec.required) this.report(path, `the property "${name}" is required for ${this.#owner}`)
    }
    return checked
  }

  /** A value that a function made is located at the function, so then the message names the property. */
  #reportValue(path: Path, message: string | undefined): void {
    if (message === undefined) return
    const label = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`)).join('')
    this.report(path, `.${this.#locate(path).path}`.endsWith(label) ? message : `${label.slice(1)}: ${message}`)
  }

  #unknownProperty(schema: Schema, name: string, fields: TermDict, path: Path): void {
    // The keys may be part of the secret when every value is, and the name is written in no file.
    const secret = [...fields.values()].every((term) => term instanceof Secret)
    if (secret && !this.#locate([...path, name]).path.endsWith(name)) {
      return this.report(path, `a key of this secret map is not a property of ${this.#owner}`)
    }
    const current = Object.keys(schema).filter((key) => schema[key]?.spec.support !== 'HIDDEN')
    this.report([...path, name], `unknown property "${name}" for ${this.#owner}.${didYouMean(name, current)}`)
  }

  #value(spec: PropertySpec, given: Term, path: Path): Term {
    const term = surface(given) === null ? (spec.default ?? given) : given
    const marked = spec.secret && isKnown(term) && !isEmpty(term) ? conceal(term) : term
    const converted = convert(spec.type, marked)
    if (converted === undefined) this.#reportValue(path, mismatch(spec.type, marked))
    if (converted === undefined || converted === UNKNOWN) return UNKNOWN
    if (spec.unsupported !== undefined && !isDefault(spec, converted)) this.report(path, spec.unsupported)
    const checked = this.#children(spec, converted, path)
    if (isKnown(checked)) this.#constrain(spec, checked, path)
    return checked
  }

  #children({ schema, items: item }: PropertySpec, term: Term, path: Path): Term {
    if (schema) return this.record(schema, term, path)
    return item ? (items(term) ?? []).map((each, index) => this.#value(item, each, [...path, index])) : term
  }

  #constrain(spec: PropertySpec, term: Term, path: Path): void {
    for (const constraint of spec.constraints) {
      const message = checkConstraint(constraint, term, spec.type, this.#limits)
      this.#reportValue(path, message)
    }
    const custom = spec.constraints.flatMap((constraint) => ('name' in constraint ? [constraint.name] : []))
    const kinds = new Set([...custom.filter(isDeferred), spec.resolves])
    for (const kind of kinds) if (kind) for (const name of items(term) ?? [term]) this.#lookUp(kind, name, path)
  }

  #lookUp(kind: string, term: Term, path: Path): void {
    const value = reveal(term)
    if (typeof value !== 'string' || value === '') return
    this.lookups.push({ kind, value, secret: hasSecret(term), place: this.#locate(path) })
  }
}

function isDefault(spec: PropertySpec, term: Term): boolean {
  return spec.default === undefined ? isEmpty(term) : equal(reveal(term), spec.default)
}

import type { Lookup } from '../../hot/core/definition.ts'
import { Diagnostics } from '../../hot/core/diagnostics.ts'
import { type Place, type Problem, TemplateError } from '../../hot/core/template-error.ts'

/** What validation has found so far. Members of a group repeat each other, so each finding is kept once. */
export class ValidatorDiagnostics {
  readonly errors = new Diagnostics()
  readonly warnings: Problem[] = []
  readonly #seen = new Set<string>()
  readonly #lookupsByName = new Map<string, Lookup>()
  #undecided = false
  /** Of the nested stack that is being visited, unless that is the root stack's. */
  region: string | undefined

  get lookups(): Lookup[] {
    return [...this.#lookupsByName.values()]
  }

  report(problem: Problem): void {
    if (this.#undecided) this.warn({ ...problem, message: `${problem.message} (if its condition turns out true)` })
    else if (this.#isNew(problem)) this.errors.add(problem.place, problem.message, problem.fault)
  }

  warn(problem: Problem): void {
    if (this.#isNew(problem)) this.warnings.push(problem)
  }

  lookUp(lookups: readonly Lookup[]): void {
    for (const lookup of this.#undecided || this.region !== undefined ? [] : lookups) {
      const key = `${lookup.kind} ${lookup.value}`
      if (lookup.secret || !this.#lookupsByName.has(key)) this.#lookupsByName.set(key, lookup)
    }
  }

  /** Gives undefined if `step` finds problems; those that have no place get `place`. */
  attempt<T>(place: Place | undefined, step: () => T): T | undefined {
    try {
      return step()
    } catch (error) {
      if (!(error instanceof TemplateError)) throw error
      for (const problem of error.problems) this.report({ ...problem, place: problem.place ?? place })
      return undefined
    }
  }

  /** For a resource that may never exist: its problems are only warnings, and nothing is looked up for it. */
  whileUndecided(step: () => void): void {
    const before = this.#undecided
    this.#undecided = true
    step()
    this.#undecided = before
  }

  /** Names in another region are looked up there, when their resource's turn comes. */
  inRegion<T>(region: string | undefined, step: () => T): T {
    const before = this.region
    this.region = region ?? before
    const result = step()
    this.region = before
    return result
  }

  /** Members of a group share a position, and their messages differ only in the index. */
  #isNew({ place, message }: Problem): boolean {
    const key = place ? `${place.file}:${place.line}:${place.column} ${message.replaceAll(/\d+/g, '')}` : message
    return !this.#seen.has(key) && Boolean(this.#seen.add(key))
  }
}

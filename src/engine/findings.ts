import type { Lookup } from '../hot/definition.ts'
import { describeProblem, type Place, type Problem, TemplateError } from '../hot/problem.ts'

/** What validation has found so far. Members of a group repeat each other, so each finding is kept once. */
export class Findings {
  private readonly problemsByText = new Map<string, Problem>()
  private readonly lookupsByName = new Map<string, Lookup>()

  get problems(): Problem[] {
    return [...this.problemsByText.values()]
  }

  get lookups(): Lookup[] {
    return [...this.lookupsByName.values()]
  }

  report(problem: Problem): void {
    // The members of a group differ in their paths and in the values that they quote, but share a position.
    const { place, message } = problem
    const key = place
      ? `${place.file}:${place.line}:${place.column} ${message.replaceAll(/\d+/g, '')}`
      : describeProblem(problem)
    if (!this.problemsByText.has(key)) this.problemsByText.set(key, problem)
  }

  lookUp(lookups: readonly Lookup[]): void {
    for (const lookup of lookups) {
      const key = `${lookup.kind} ${lookup.value}`
      if (lookup.secret || !this.lookupsByName.has(key)) this.lookupsByName.set(key, lookup)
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
}

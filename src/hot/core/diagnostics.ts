import { describeProblem, TemplateError, type Fault, type Place, type Problem } from './template-error.ts'
import { didYouMean } from './suggest.ts'
import type { TermDict } from '../value/value.ts'

/** Checking stops after this many problems, so that a badly broken file is not slow to check. */
const MAX_PROBLEMS = 200

class TooManyProblems extends TemplateError {}

/** Gathers problems, each once, so that one pass can name them all. */
export class Diagnostics {
  readonly #found = new Map<string, Problem>()
  readonly #report: ((problem: Problem) => void) | undefined

  /** With `report`, problems go there as they are found and `settle` does not throw. */
  constructor(report?: (problem: Problem) => void) {
    this.#report = report
  }

  get problems(): Problem[] {
    return [...this.#found.values()]
  }

  add(place: Place | undefined, message: string, fault?: Fault): void {
    const problem = { place, message, ...(fault && { fault }) }
    const key = describeProblem(problem)
    if (this.#found.has(key)) return
    if (this.#found.size >= MAX_PROBLEMS) {
      const last = { place, message: `stopped after ${MAX_PROBLEMS} errors` }
      throw new TooManyProblems(this.#report ? [last] : [...this.problems, last])
    }
    this.#found.set(key, problem)
    this.#report?.(problem)
  }

  addAll(problems: readonly Problem[]): void {
    for (const { place, message, fault } of problems) this.add(place, message, fault)
  }

  /** Gives undefined if `work` throws a TemplateError, whose problems are kept. */
  attempt<T>(work: () => T): T | undefined {
    try {
      return work()
    } catch (error) {
      if (!(error instanceof TemplateError) || error instanceof TooManyProblems) throw error
      this.addAll(error.problems)
      return undefined
    }
  }

  checkKeys(dict: TermDict, allowed: readonly string[], noun: string, locate: (key: string) => Place): void {
    for (const key of dict.keys()) {
      if (!allowed.includes(key)) this.add(locate(key), `unknown ${noun} "${key}".${didYouMean(key, allowed)}`)
    }
  }

  throwIfAny(): void {
    if (!this.#report && this.#found.size > 0) throw new TemplateError(this.problems)
  }
}

import { BEFORE_CREATION, type EvaluationContext, type Evaluator, type Path } from './evaluator.ts'
import type { Diagnostics } from '../core/diagnostics.ts'
import { DisabledReference, type FunctionCall, type Intrinsic, type Truth } from '../functions/call.ts'
import type { FunctionTable } from '../functions/function-table.ts'
import { TemplateError } from '../core/template-error.ts'
import { didYouMean } from '../core/suggest.ts'
import { isDict, isList, UNKNOWN, type Term, type TermDict } from '../value/value.ts'
import { charge, locateBudgetError } from '../core/budget.ts'
import { childOf } from '../yaml/source-map.ts'

export interface StaticCheck {
  /** Also make the checks that Heat makes only of what it will use. */
  readonly validate: boolean
  /** What holds the expression has a condition that is not known yet. */
  readonly undecided?: boolean
  /** Told of each resource that is read; `certain` is false within an `if` that is not decided yet. */
  readonly onRead?: (resource: string, certain: boolean) => void
}

interface Walk extends StaticCheck {
  readonly context: EvaluationContext
  /** True inside a branch that may not be taken, where Heat would not report errors. */
  readonly tentative: boolean
}

/** Finds what is wrong with expressions, and what they read, without asking anything of a resource. */
export class StaticChecker {
  readonly #evaluator: Evaluator
  readonly #diagnostics: Diagnostics

  constructor(evaluator: Evaluator, diagnostics: Diagnostics) {
    this.#evaluator = evaluator
    this.#diagnostics = diagnostics
  }

  expression(written: Term, path: Path, options: StaticCheck): void {
    const context = { functions: this.#evaluator.version.functions, scope: BEFORE_CREATION }
    locateBudgetError(
      () => this.#evaluator.locate(path),
      () => this.#walk(written, path, { ...options, context, tentative: false }),
    )
  }

  /** Checks the named conditions. Heat evaluates only those that something uses. */
  conditions(definitions: TermDict): void {
    const { version, inCondition, locate } = this.#evaluator
    for (const [name, written] of definitions) {
      const path = [version.words.conditions, name]
      if (typeof written !== 'boolean' && !inCondition.functions.callIn(written)) {
        this.#diagnostics.add(locate(path), notACondition(written, inCondition.functions))
        this.#evaluator.decided.set(name, UNKNOWN)
      }
      this.#condition(written, path, true)
    }
  }

  #condition(written: Term, path: Path, validate: boolean): void {
    this.#walk(written, path, { validate, context: this.#evaluator.inCondition, tentative: false })
  }

  /** Checks and decides the condition of a resource or an output. One that is wrong is UNKNOWN. */
  decide(written: Term, path: Path): Truth {
    this.#condition(written, path, false)
    return this.#diagnostics.attempt(() => this.#evaluator.test(written, path)) ?? UNKNOWN
  }

  #walk(written: Term, path: Path, walk: Walk): void {
    const { functions } = walk.context
    charge()
    if (!functions.containsCall(written)) return
    const found = functions.callIn(written)
    if (!found) {
      const items = isList(written) || isDict(written) ? written.entries() : []
      for (const [step, item] of items) this.#walk(item, [...path, step], walk)
      return
    }
    const at = [...path, found.name]
    if ('evaluate' in found.intrinsic) this.#walk(found.args, at, walk)
    const call = this.#evaluator.call(found.name, found.args, at, walk.context)
    const branches = this.#guard(written, at, walk, () => this.#check(found.intrinsic, call, at, walk)) ?? []
    const inBranch = branches.length > 1 ? { ...walk, tentative: true } : walk
    for (const index of branches) this.#walk(childOf(found.args, index) ?? null, [...at, index], inBranch)
  }

  /** Gives the arguments of a choice that may be taken. */
  #check(intrinsic: Intrinsic, call: FunctionCall, path: Path, walk: Walk): number[] {
    intrinsic.parse?.(call)
    if (walk.validate) intrinsic.validate?.(call)
    const resource = walk.onRead && intrinsic.reads?.(call)
    if (typeof resource === 'string') walk.onRead?.(resource, !walk.tentative)
    if ('evaluate' in intrinsic) return []
    if (!walk.tentative) this.#condition(childOf(call.args, 0) ?? null, [...path, 0], false)
    const index = intrinsic.choose(call)
    return index === UNKNOWN ? [1, 2] : [index]
  }

  #guard<T>(written: Term, path: Path, walk: Walk, work: () => T): T | undefined {
    const allowingDisabled = (): T | undefined => {
      try {
        return work()
      } catch (error) {
        if (walk.undecided && error instanceof DisabledReference) return undefined
        throw error
      }
    }
    const run = (): T | undefined => this.#evaluator.located(path, allowingDisabled)
    if (walk.tentative) return ignoringErrors(run)
    const result = this.#diagnostics.attempt(run)
    if (result === undefined) this.#evaluator.broken.add(written)
    return result
  }
}

function notACondition(written: Term, functions: FunctionTable): string {
  const [key] = isDict(written) ? written.keys() : []
  const hint = key === undefined ? '' : didYouMean(key, functions.names())
  return `a condition must be a boolean or a condition function.${hint}`
}

function ignoringErrors<T>(work: () => T): T | undefined {
  try {
    return work()
  } catch (error) {
    if (error instanceof TemplateError) return undefined
    throw error
  }
}

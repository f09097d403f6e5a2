import type { Scope } from '../core/definition.ts'
import { type PathStep, isDict, isKnown, isList, reveal, UNKNOWN, type Term, type TermDict } from '../value/value.ts'
import {
  checkResultSize,
  FunctionError,
  type Bindings,
  type FunctionCall,
  type Intrinsic,
  type Truth,
} from '../functions/call.ts'
import { noSuch } from '../functions/lookup.ts'
import type { FunctionTable } from '../functions/function-table.ts'
import { TemplateError, type Place, type Problem } from '../core/template-error.ts'
import { typeName } from '../value/python.ts'
import { sizeOf } from '../value/size.ts'
import type { Version } from './versions.ts'
import { BudgetExceeded, charge, stepsOf, withExpressionBudget } from '../core/budget.ts'
import { childOf } from '../yaml/source-map.ts'

export type Path = readonly PathStep[]
export type Locate = (path: Path) => Place

/** What Heat's resources answer before they exist. Conditions, names and policies are worked out against it. */
export const BEFORE_CREATION: Scope = {
  reference: (resource) => resource,
  attribute: () => null,
  attributes: () => null,
  availabilityZones: () => UNKNOWN,
}

/** What an `if` with no third argument gives when its condition is false, and when that is not known yet. */
const OMITTED = Symbol('omitted')
const PERHAPS_OMITTED = Symbol('perhaps omitted')
type Outcome = Term | typeof OMITTED | typeof PERHAPS_OMITTED

/** Conditions that name each other nest beyond any one document's depth. This stays within the call stack. */
const MAX_NESTING = 500
const MAX_PROBLEMS = 20
const CALL_STEPS = 4

export interface EvaluationContext {
  readonly functions: FunctionTable
  readonly scope: Scope
}

/** Charges the budget for one pass over a function's argument. */
function charged<T extends Term>(argument: T): T {
  charge(stepsOf(argument))
  return argument
}

/** Evaluates the functions and conditions of one stack. */
export class Evaluator {
  readonly version: Version
  readonly stack: Bindings
  readonly locate: Locate
  readonly inCondition: EvaluationContext
  /** Calls whose error has been reported. They evaluate to UNKNOWN, so that the error is not reported twice. */
  readonly broken = new Set<Term>()
  /** The named conditions that have been used so far. */
  readonly decided = new Map<string, Truth | TemplateError>()
  readonly #conditions: TermDict
  readonly #deciding: string[] = []
  #nesting = 0

  constructor(version: Version, stack: Bindings, conditions: TermDict, locate: Locate) {
    this.version = version
    this.stack = stack
    this.#conditions = conditions
    this.locate = locate
    this.inCondition = { functions: version.conditionFunctions, scope: BEFORE_CREATION }
  }

  /** Throws TemplateError. */
  evaluate(written: Term, path: Path, context: EvaluationContext): Term {
    const resolve = (): Outcome => this.#resolve(written, path, context)
    const outcome = this.#nesting > 0 ? resolve() : withExpressionBudget(this.stack.limits, resolve)
    return outcome === OMITTED ? null : outcome === PERHAPS_OMITTED ? UNKNOWN : outcome
  }

  /** Decides a condition written as a name, a boolean or a function. Throws TemplateError. */
  test(written: Term, path: Path): Truth {
    return this.located(path, () => this.#holds(this.evaluate(written, path, this.inCondition)))
  }

  /** Runs part of a function, and gives what goes wrong its place. */
  located<T>(path: Path, work: () => T): T {
    try {
      return work()
    } catch (error) {
      if (error instanceof BudgetExceeded) error.place ??= this.locate(path)
      if (error instanceof FunctionError)
        throw new TemplateError([{ place: this.locate(path), message: error.message, fault: error.fault }])
      if (!(error instanceof TemplateError) || error.problems.every(({ place }) => place)) throw error
      throw new TemplateError(
        error.problems.map(({ place, message }) => ({ place: place ?? this.locate(path), message })),
      )
    }
  }

  /** `path` leads to the arguments. */
  call(name: string, args: Term, path: Path, context: EvaluationContext): FunctionCall {
    const argument = (step: PathStep): Term => childOf(args, step) ?? null
    return {
      name,
      args,
      stack: this.stack,
      scope: context.scope,
      isCall: (written) => context.functions.callIn(written) !== undefined,
      evaluate: (step) =>
        charged(
          step === undefined
            ? this.evaluate(args, path, context)
            : this.evaluate(argument(step), [...path, step], context),
        ),
      evaluateFrom: (index) => {
        const items = this.#resolveItems(isList(args) ? [...args.entries()].slice(index) : [], path, context)
        return charged(items.map(([, item]) => (item === PERHAPS_OMITTED ? UNKNOWN : item)))
      },
      test: (step) => this.test(argument(step), [...path, step]),
      holds: (condition) => this.#holds(condition),
    }
  }

  #resolve(written: Term, path: Path, context: EvaluationContext): Outcome {
    if (!context.functions.containsCall(written)) return written
    if (this.broken.has(written)) return UNKNOWN
    const found = context.functions.callIn(written)
    const at = found ? [...path, found.name] : path
    this.#nesting++
    try {
      return this.located(at, () => {
        if (this.#nesting > MAX_NESTING)
          throw new FunctionError(`functions and conditions nest past the limit of ${MAX_NESTING}`)
        charge(CALL_STEPS)
        const outcome = found
          ? this.#invoke(found.intrinsic, this.call(found.name, found.args, at, context), at, context)
          : this.#resolveContainer(written, path, context)
        if (typeof outcome !== 'symbol') checkResultSize(sizeOf(outcome), this.stack.limits)
        return outcome
      })
    } finally {
      this.#nesting--
    }
  }

  #invoke(intrinsic: Intrinsic, call: FunctionCall, path: Path, context: EvaluationContext): Outcome {
    intrinsic.parse?.(call)
    if ('evaluate' in intrinsic) return intrinsic.evaluate(call)
    const index = intrinsic.choose(call)
    if (index === UNKNOWN) return childOf(call.args, 2) === undefined ? PERHAPS_OMITTED : UNKNOWN
    const branch = childOf(call.args, index)
    return branch === undefined ? OMITTED : this.#resolve(branch, [...path, index], context)
  }

  #resolveContainer(written: Term, path: Path, context: EvaluationContext): Term {
    if (isDict(written)) {
      const entries = this.#resolveItems(written, path, context)
      return new Map(entries.map(([key, item]) => [key, item === PERHAPS_OMITTED ? UNKNOWN : item]))
    }
    const items = this.#resolveItems(isList(written) ? written.entries() : [], path, context).map(([, item]) => item)
    return items.every((item) => item !== PERHAPS_OMITTED) ? items : UNKNOWN
  }

  /** Continues after an error, so that all errors are reported together. */
  #resolveItems<K extends PathStep>(
    items: Iterable<readonly [K, Term]>,
    path: Path,
    context: EvaluationContext,
  ): [K, Exclude<Outcome, typeof OMITTED>][] {
    const resolved: [K, Exclude<Outcome, typeof OMITTED>][] = []
    const errors = new Set<TemplateError>()
    const problems = new Set<Problem>()
    let bytes = 0
    for (const [step, item] of items) {
      charge()
      try {
        const outcome = context.functions.containsCall(item) ? this.#resolve(item, [...path, step], context) : item
        if (outcome !== OMITTED) resolved.push([step, outcome])
        if (typeof outcome !== 'symbol') checkResultSize((bytes += sizeOf(outcome)), this.stack.limits)
      } catch (error) {
        if (!(error instanceof TemplateError)) throw error
        errors.add(error)
        for (const problem of error.problems) problems.add(problem)
        if (problems.size >= MAX_PROBLEMS) break
      }
    }
    const [first] = errors
    if (first) throw errors.size === 1 ? first : new TemplateError([...problems])
    return resolved
  }

  /** Which way a condition went is not a secret: it shows in which resources exist. */
  #holds(condition: Term): Truth {
    if (!isKnown(condition)) return UNKNOWN
    const value = reveal(condition) ?? true
    if (typeof value === 'boolean') return value
    if (typeof value !== 'string')
      throw new FunctionError(`a condition must be a name or a boolean, not ${typeName(value)}`)
    if (!this.#conditions.has(value)) throw noSuch('condition', condition, this.#conditions.keys())
    const truth = this.decided.get(value) ?? this.#decide(value)
    this.decided.set(value, truth)
    if (truth instanceof TemplateError) throw truth
    return truth
  }

  #decide(name: string): Truth | TemplateError {
    const path = [this.version.words.conditions, name]
    if (this.#deciding.includes(name)) {
      const cycle = [...this.#deciding.slice(this.#deciding.indexOf(name)), name]
      return TemplateError.at(this.locate(path), `conditions depend on each other: ${cycle.join(' -> ')}`)
    }
    this.#deciding.push(name)
    try {
      const result = this.evaluate(this.#conditions.get(name) ?? null, path, this.inCondition)
      const truth = isKnown(result) ? reveal(result) : UNKNOWN
      if (truth === UNKNOWN || typeof truth === 'boolean') return truth
      return TemplateError.at(this.locate(path), `a condition must give a boolean, not ${typeName(truth)}`)
    } catch (error) {
      if (error instanceof TemplateError) return error
      throw error
    } finally {
      this.#deciding.pop()
    }
  }
}

import { BEFORE_CREATION, type Context, type Evaluator, type Path } from './evaluator.ts'
import type { Diagnostics } from '../core/diagnostics.ts'
import { DisabledReference, type Call, type Intrinsic, type Truth } from '../functions/call.ts'
import type { FunctionTable } from '../functions/function-table.ts'
import { TemplateError } from '../core/template-error.ts'
import { didYouMean } from '../core/suggest.ts'
import { isDict, isList, UNKNOWN, type Term, type TermDict } from '../value/value.ts'
import { charge, workingAt } from '../core/budget.ts'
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
  readonly context: Context
  /** Within a branch that may not be taken, where Heat would overlook any fault. */
  readonly tentative: boolean
}

/** Finds what is wrong with expressions, and what they read, without asking anything of a resource. */
export class StaticChecker {
  private readonly evaluator: Evaluator
  private readonly findings: Diagnostics

  constructor(evaluator: Evaluator, findings: Diagnostics) {
    this.evaluator = evaluator
    this.findings = findings
  }

  expression(written: Term, path: Path, inspection: StaticCheck): void {
    const context = { vocabulary: this.evaluator.version.functions, scope: BEFORE_CREATION }
    workingAt(
      () => this.evaluator.locate(path),
      () => this.walk(written, path, { ...inspection, context, tentative: false }),
    )
  }

  /** Checks the named conditions. Heat evaluates only those that something uses. */
  conditions(definitions: TermDict): void {
    const { version, inCondition, locate } = this.evaluator
    for (const [name, written] of definitions) {
      const path = [version.words.conditions, name]
      if (typeof written !== 'boolean' && !inCondition.vocabulary.callIn(written)) {
        this.findings.add(locate(path), notACondition(written, inCondition.vocabulary))
        this.evaluator.decided.set(name, UNKNOWN)
      }
      this.condition(written, path, true)
    }
  }

  private condition(written: Term, path: Path, validate: boolean): void {
    this.walk(written, path, { validate, context: this.evaluator.inCondition, tentative: false })
  }

  /** Checks and decides the condition of a resource or an output. One that is wrong is UNKNOWN. */
  decide(written: Term, path: Path): Truth {
    this.condition(written, path, false)
    return this.findings.attempt(() => this.evaluator.test(written, path)) ?? UNKNOWN
  }

  private walk(written: Term, path: Path, walk: Walk): void {
    const { vocabulary } = walk.context
    charge()
    if (!vocabulary.containsCall(written)) return
    const found = vocabulary.callIn(written)
    if (!found) {
      const items = isList(written) || isDict(written) ? written.entries() : []
      for (const [step, item] of items) this.walk(item, [...path, step], walk)
      return
    }
    const at = [...path, found.name]
    if ('evaluate' in found.intrinsic) this.walk(found.args, at, walk)
    const call = this.evaluator.call(found.name, found.args, at, walk.context)
    const branches = this.guard(written, at, walk, () => this.check(found.intrinsic, call, at, walk)) ?? []
    const inBranch = branches.length > 1 ? { ...walk, tentative: true } : walk
    for (const index of branches) this.walk(childOf(found.args, index) ?? null, [...at, index], inBranch)
  }

  /** Gives the arguments of a choice that may be taken. */
  private check(intrinsic: Intrinsic, call: Call, path: Path, walk: Walk): number[] {
    intrinsic.parse?.(call)
    if (walk.validate) intrinsic.validate?.(call)
    const resource = walk.onRead && intrinsic.reads?.(call)
    if (typeof resource === 'string') walk.onRead?.(resource, !walk.tentative)
    if ('evaluate' in intrinsic) return []
    if (!walk.tentative) this.condition(childOf(call.args, 0) ?? null, [...path, 0], false)
    const index = intrinsic.choose(call)
    return index === UNKNOWN ? [1, 2] : [index]
  }

  private guard<T>(written: Term, path: Path, walk: Walk, work: () => T): T | undefined {
    const excusing = (): T | undefined => {
      try {
        return work()
      } catch (error) {
        if (walk.undecided && error instanceof DisabledReference) return undefined
        throw error
      }
    }
    const run = (): T | undefined => this.evaluator.located(path, excusing)
    if (walk.tentative) return overlooking(run)
    const result = this.findings.attempt(run)
    if (result === undefined) this.evaluator.broken.add(written)
    return result
  }
}

function notACondition(written: Term, vocabulary: FunctionTable): string {
  const [key] = isDict(written) ? written.keys() : []
  const hint = key === undefined ? '' : didYouMean(key, vocabulary.names())
  return `a condition must be a boolean or a condition function.${hint}`
}

function overlooking<T>(work: () => T): T | undefined {
  try {
    return work()
  } catch (error) {
    if (error instanceof TemplateError) return undefined
    throw error
  }
}

import type { Fault } from '../core/template-error.ts'
import type { Facade, Scope } from '../core/definition.ts'
import { type PathStep, isDict, isList, type Term, type TermDict, type UNKNOWN, type Value } from '../value/value.ts'
import { type Limits, nameLimit } from '../core/limits.ts'
import { typeName } from '../value/python.ts'
import { charge, stepsOf } from '../core/budget.ts'

/** Whether a condition holds. */
export type Truth = boolean | typeof UNKNOWN

/** What functions may read of the stack that they are written in. */
export interface Bindings {
  readonly limits: Limits
  /** Pseudo parameters too. */
  readonly parameters: TermDict
  readonly mappings: Value
  readonly facade: Facade | undefined
  /** Every resource in the template, and whether its condition holds. */
  readonly resources: ReadonlyMap<string, Truth>
  /** Throws Misuse. */
  readFile(name: Term): Term
}

/** One use of a function. */
export interface FunctionCall {
  readonly name: string
  /** As written. */
  readonly args: Term
  readonly stack: Bindings
  readonly scope: Scope
  isCall(written: Term | undefined): boolean
  /** Evaluates one argument, or with no step all of them. */
  evaluate(step?: PathStep): Term
  /** Evaluates the list of arguments from an index on. */
  evaluateFrom(index: number): readonly Term[]
  /** Evaluates one argument as a condition. */
  test(step: PathStep): Truth
  /** The truth of a boolean, or of a condition's name. */
  holds(condition: Term): Truth
}

interface Checks {
  readonly removed?: boolean
  /** Heat makes this check wherever the function is written, even in a resource whose condition is false. */
  readonly parse?: (call: FunctionCall) => void
  /** Heat makes this check before it creates anything, on what is enabled. */
  readonly validate?: (call: FunctionCall) => void
  /** The resource that the call reads, if any. */
  readonly reads?: (call: FunctionCall) => string | typeof UNKNOWN | undefined
}

export interface Computation extends Checks {
  readonly evaluate: (call: FunctionCall) => Term
}

/** A function that stands for one of its arguments; the others may hold anything. */
interface Choice extends Checks {
  readonly choose: (call: FunctionCall) => number | typeof UNKNOWN
}

export type Intrinsic = Computation | Choice

/** An invalid call of a function. The evaluator adds the place. The message must hold no value that may be secret. */
export class FunctionError extends Error {
  fault?: Fault
}

/** A reference to a resource that its condition leaves out. */
export class DisabledReference extends FunctionError {}

export function wrongType(what: string, expected: string, value: Value): FunctionError {
  return new FunctionError(`${what} must be ${expected}, not ${typeName(value)}`)
}

export function asText(value: Value | undefined, what: string): string {
  if (typeof value !== 'string') throw wrongType(what, 'a string', value ?? null)
  return value
}

export function asList(value: Value | undefined, what: string): readonly Value[] {
  if (!isList(value)) throw wrongType(what, 'a list', value ?? null)
  return value
}

export function asDict(value: Value | undefined, what: string): ReadonlyMap<string, Value> {
  if (!isDict(value)) throw wrongType(what, 'a map', value ?? null)
  return value
}

export function usage(form: string): FunctionError {
  return new FunctionError(`the arguments must have the form ${form}`)
}

/** A check that the arguments are written as a list of `min` to `max` items. */
export function takesList(form: string, min: number, max = min): (call: FunctionCall) => void {
  return ({ args }) => {
    if (!isList(args) || args.length < min || args.length > max) throw usage(form)
  }
}

/** The arguments, which must be written as a map that has the `required` keys. */
export function namedArguments(call: FunctionCall, form: string, required: readonly string[]): TermDict {
  const { args } = call
  if (!isDict(args) || call.isCall(args) || !required.every((key) => args.has(key))) throw usage(form)
  return args
}

export function checkResultSize(bytes: number, { valueBytes }: Limits): void {
  if (bytes > valueBytes)
    throw new FunctionError(`the value grows past the limit of ${valueBytes} bytes ${nameLimit('valueBytes')}`)
}

/** Joins without first building a text that is too large to keep. */
export function joinWithin(parts: readonly string[], separator: string, limits: Limits): string {
  checkResultSize(
    parts.reduce((sum, part) => sum + part.length, separator.length * (parts.length - 1)),
    limits,
  )
  const joined = parts.join(separator)
  charge(stepsOf(joined))
  return joined
}

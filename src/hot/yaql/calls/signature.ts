import {
  type Collection,
  type Datum,
  DatumSet,
  isCollection,
  isSequence,
  limited,
  type List,
  YaqlDict,
} from '../types/datum.ts'
import { type YaqlScope, Deferred, type Argument, force, type Parameter, type Overload } from './scope.ts'
import { checkSize } from '../types/size.ts'

export function ofType<T extends Datum, U = T>(
  test: (datum: Datum) => datum is T,
  convert: (value: T) => U,
): Parameter<U> {
  const accepts = (argument: Argument | undefined): argument is T =>
    argument !== undefined && !(argument instanceof Deferred) && test(argument)
  return {
    accepts,
    take([argument]): U {
      if (!accepts(argument)) throw new TypeError('an argument was bound without being checked')
      return convert(checkSize(argument))
    },
  }
}

function plain<T extends Datum>(test: (datum: Datum) => datum is T): Parameter<T> {
  return ofType(test, (value) => value)
}

export function instanceOf<T extends Datum>(type: abstract new (...args: never[]) => T): Parameter<T> {
  return plain((datum): datum is T => datum instanceof type)
}

export const anything = plain((datum): datum is Datum => datum !== undefined)
export const nothing = plain((datum) => datum === null)
export const string = plain((datum) => typeof datum === 'string')
export const stringOrNull = plain((datum) => typeof datum === 'string' || datum === null)
export const boolean = plain((datum) => typeof datum === 'boolean')
export const number = plain((datum) => typeof datum === 'bigint' || typeof datum === 'number')
/** Python's int, which takes in booleans. */
export const integer = ofType(
  (datum) => typeof datum === 'bigint' || typeof datum === 'boolean',
  (value) => BigInt(value),
)
/** An integer used as a position or a count. */
export const index = ofType(
  (datum) => typeof datum === 'bigint' || typeof datum === 'boolean',
  (value) => Number(value),
)
export const list: Parameter<List> = plain((datum) => isSequence(datum))
export const iterable: Parameter<Collection> = ofType(isCollection, limited)
export const dict = instanceOf(YaqlDict)
export const set = instanceOf(DatumSet)

export const deferred: Parameter<Argument> = { lazy: true, accepts: () => true, take: ([argument = null]) => argument }

export type Lambda = (...args: Datum[]) => Datum

export const lambda: Parameter<Lambda> = {
  ...deferred,
  take:
    ([argument = null], scope) =>
    (...args) =>
      force(argument, args.length > 0 ? scope.child(args) : scope),
}

export function optional<T, const D = undefined>(parameter: Parameter<T>, fallback?: D): Parameter<T | D>
export function optional<T>(parameter: Parameter<T>, fallback?: unknown): Parameter<unknown> {
  return {
    ...parameter,
    optional: true,
    take: (bound, ...others) => (bound.length > 0 ? parameter.take(bound, ...others) : fallback),
  }
}

export function nullable<T>(parameter: Parameter<T>): Parameter<T | undefined> {
  return {
    optional: true,
    accepts: (argument) => argument === null || parameter.accepts(argument),
    take: (bound, ...others) => ((bound[0] ?? null) === null ? undefined : parameter.take(bound, ...others)),
  }
}

export function rest<T>(parameter: Parameter<T>): Parameter<T[]> {
  return {
    ...parameter,
    gathers: 'positional',
    take: (bound, ...others) => bound.map((argument) => parameter.take([argument], ...others)),
  }
}

export const keywords: Parameter<ReadonlyMap<string, Datum>> = {
  ...anything,
  gathers: 'named',
  take: (bound, scope, names) => new Map(names.map((name, i) => [name, checkSize(force(bound[i] ?? null, scope))])),
}

type Declare = <V extends Record<string, unknown>>(
  name: string,
  parameters: { readonly [K in keyof V]: Parameter<V[K]> },
  run: (values: V, scope: YaqlScope) => Datum,
) => Overload

function declare(form: Overload['form']): Declare {
  return (name, parameters, run) => ({ name, form, parameters: Object.entries(parameters), run })
}

/** Called as `name(a, b)`. */
export const func = declare('function')
/** Called as `a.name(b)`. */
export const method = declare('method')
/** Called either way. */
export const extension = declare('both')

export function withRules(overload: Overload): Overload {
  return { ...overload, takesRules: true }
}

export function operator<L, R>(
  symbol: string,
  left: Parameter<L>,
  right: Parameter<R>,
  run: (left: L, right: R, scope: YaqlScope) => Datum,
): Overload {
  return func<{ left: L; right: R }>(`#operator_${symbol}`, { left, right }, (v, scope) => run(v.left, v.right, scope))
}

/** The four ordering operators, from a comparison that is negative, zero, positive, or NaN for "no order". */
export function ordering<L, R>(left: Parameter<L>, right: Parameter<R>, compare: (a: L, b: R) => number): Overload[] {
  return [
    operator('<', left, right, (a, b) => compare(a, b) < 0),
    operator('<=', left, right, (a, b) => compare(a, b) <= 0),
    operator('>', left, right, (a, b) => compare(a, b) > 0),
    operator('>=', left, right, (a, b) => compare(a, b) >= 0),
  ]
}

export function typeTest(name: string, test: (datum: Datum) => boolean, parameter: string = 'value'): Overload {
  return func<Record<string, Datum>>(name, { [parameter]: anything }, (values) => test(values[parameter] ?? null))
}

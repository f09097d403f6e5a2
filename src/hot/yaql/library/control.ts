import { type Datum, isTrue, type List, same, Stream, stream } from '../types/datum.ts'
import { dispatch } from '../calls/dispatch.ts'
import { fail } from '../types/error.ts'
import { YaqlScope, type Argument, Deferred, force, type Overload } from '../calls/scope.ts'
import {
  anything,
  deferred,
  dict,
  func,
  index,
  instanceOf,
  iterable,
  keywords,
  lambda,
  list,
  method,
  nothing,
  operator,
  optional,
  ordering,
  rest,
  string,
  typeTest,
  withRules,
} from '../calls/signature.ts'
import { memorize } from './generators.ts'

function define(name: string, body: Argument, outer: YaqlScope): YaqlScope {
  const camelCase = name.replace(/(?<!_)_+$/, '').replaceAll(/(?!^)_(\w)/g, (_, letter: string) => letter.toUpperCase())
  return outer.define(camelCase, (scope) =>
    func(camelCase, { args: rest(anything), named: keywords }, ({ args, named }) =>
      force(body, scope.child(args, named)),
    ),
  )
}

function unpack(items: Iterable<Datum>, names: readonly string[], scope: YaqlScope): YaqlScope {
  const values = Iterator.from(items)
    .take(names.length + 1)
    .toArray()
  // yaql looks at the first item before it numbers them, which costs an iterator that item.
  if (names.length === 0) return scope.child([...items])
  if (values.length !== names.length) fail(`unpack needs exactly ${names.length} items`)
  return scope.child(
    [],
    names.map((name, i) => [name, values[i] ?? null]),
  )
}

function choose(cases: readonly Argument[], scope: YaqlScope): Datum {
  const rules = cases.map(
    (rule) => (rule instanceof Deferred && rule.sides) || fail('switch takes only "condition => value"'),
  )
  return rules.find(([condition]) => isTrue(condition.run(scope)))?.[1].run(scope) ?? null
}

function callByName(
  name: string,
  args: List,
  named: Iterable<readonly [Datum, Datum]>,
  receiver: Datum | undefined,
  scope: YaqlScope,
): Datum {
  const byName = new Map<string, Datum>()
  for (const [key, value] of named)
    byName.set(typeof key === 'string' ? key : fail('argument names must be strings'), value)
  const isMethod = receiver !== undefined
  return dispatch({ name, args: isMethod ? [receiver, ...args] : args, isMethod, named: byName }, scope)
}

export const CONTROL: Overload[] = [
  operator('=', anything, anything, same),
  operator('!=', anything, anything, (a, b) => !same(a, b)),
  ...ordering(nothing, anything, (_, right) => (right === null ? 0 : -1)),
  ...ordering(anything, nothing, () => 1),

  operator('and', lambda, lambda, (left, right) => {
    const first = left()
    return isTrue(first) ? right() : first
  }),
  operator('or', lambda, lambda, (left, right) => {
    const first = left()
    return isTrue(first) ? first : right()
  }),
  func('#unary_operator_not', { arg: anything }, ({ arg }) => !isTrue(arg)),
  typeTest('bool', isTrue),
  typeTest('isBoolean', (value) => typeof value === 'boolean'),

  withRules(func('switch', { cases: rest(deferred) }, ({ cases }, scope) => choose(cases, scope))),
  func('selectCase', { cases: rest(lambda) }, ({ cases }) => {
    const chosen = cases.findIndex((test) => isTrue(test()))
    return BigInt(chosen < 0 ? cases.length : chosen)
  }),
  func('selectAllCases', { cases: rest(lambda) }, ({ cases }) =>
    stream(cases.values().flatMap((test, i) => (isTrue(test()) ? [BigInt(i)] : []))),
  ),
  func('examine', { cases: rest(lambda) }, ({ cases }) => stream(cases.values().map((test) => isTrue(test())))),
  method('switchCase', { case: index, cases: rest(lambda) }, (v) => (v.cases[v.case] ?? v.cases.at(-1))?.() ?? null),
  func(
    'coalesce',
    { values: rest(lambda) },
    ({ values }) =>
      values
        .values()
        .map((get) => get())
        .find((value) => value !== null) ?? null,
  ),

  func('let', { args: rest(anything), named: keywords }, ({ args, named }, scope) => scope.child(args, named)),
  func('with', { args: rest(anything) }, ({ args }, scope) => scope.child(args)),
  func('def', { name: string, func: deferred }, (v, scope) => define(v.name, v.func, scope)),
  method('unpack', { sequence: iterable, names: rest(string) }, (v, scope) => unpack(v.sequence, v.names, scope)),
  operator('->', instanceOf(YaqlScope), deferred, (context, body) => force(body, context)),
  method('assert', { obj: anything, condition: lambda, message: optional(deferred) }, ({ obj, condition, message }) => {
    const value = obj instanceof Stream ? memorize(obj) : obj
    if (isTrue(condition(value))) return value
    // A computed message may hold data.
    const written = message instanceof Deferred && message.node.kind === 'constant' ? message.node.value : undefined
    return fail(typeof written === 'string' ? `assertion failed: ${written}` : 'assertion failed')
  }),
  func('call', { name: string, args: list, kwargs: dict, receiver: optional(anything) }, (v, scope) => {
    return callByName(v.name, v.args, v.kwargs.pairs(), v.receiver, scope)
  }),
]

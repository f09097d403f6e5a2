import { charge } from '../../core/budget.ts'
import { type Datum, type List, Opaque } from '../types/datum.ts'
import type { Node } from '../syntax/parser.ts'

/** The variables and the functions from `def` that an expression sees. `$` is another name for `$1`. */
export class YaqlScope extends Opaque {
  readonly type = 'context'
  readonly #parent: YaqlScope | undefined
  readonly #variables = new Map<string, Datum>()
  readonly #functions: ReadonlyMap<string, readonly Overload[]>

  constructor(functions: ReadonlyMap<string, readonly Overload[]>, parent?: YaqlScope) {
    super()
    this.#functions = functions
    this.#parent = parent
  }

  child(positional: List = [], named: Iterable<readonly [string, Datum]> = []): YaqlScope {
    const scope = new YaqlScope(this.#functions, this)
    for (const [i, value] of positional.entries()) scope.#variables.set(String(i + 1), value)
    for (const [name, value] of named) scope.#variables.set(name.replace(/^\$/, '') || '1', value)
    return scope
  }

  /** A child with one more function, which is given that child so that it can call itself. */
  define(name: string, make: (scope: YaqlScope) => Overload): YaqlScope {
    charge(this.#functions.size)
    const functions = new Map(this.#functions)
    const scope = new YaqlScope(functions, this)
    functions.set(name, [make(scope), ...this.overloads(name)])
    return scope
  }

  variable(name: string): Datum {
    const value = this.#variables.get(name || '1')
    if (value !== undefined) return value
    charge(0.1)
    return this.#parent?.variable(name) ?? null
  }

  overloads(name: string): readonly Overload[] {
    return this.#functions.get(name) ?? []
  }
}

/** An argument that has not been evaluated. */
export class Deferred {
  readonly node: Node
  readonly #evaluate: (node: Node, scope: YaqlScope) => Datum
  constructor(node: Node, evaluate: (node: Node, scope: YaqlScope) => Datum) {
    this.node = node
    this.#evaluate = evaluate
  }

  /** The two sides, if this is `source => destination`. */
  get sides(): readonly [Deferred, Deferred] | undefined {
    if (this.node.kind !== 'rule') return undefined
    return [new Deferred(this.node.source, this.#evaluate), new Deferred(this.node.destination, this.#evaluate)]
  }

  run(scope: YaqlScope): Datum {
    return this.#evaluate(this.node, scope)
  }
}

export type Argument = Datum | Deferred

export function force(argument: Argument, scope: YaqlScope): Datum {
  return argument instanceof Deferred ? argument.run(scope) : argument
}

export interface Parameter<T> {
  /** Takes its argument unevaluated. */
  readonly lazy?: boolean
  /** Takes all the remaining positional or named arguments. */
  readonly gathers?: 'positional' | 'named'
  readonly optional?: boolean
  accepts(argument: Argument): boolean
  /** The value for the function, given the arguments bound to this parameter. */
  take(bound: readonly Argument[], scope: YaqlScope, names: readonly string[]): T
}

export interface Overload {
  readonly name: string
  readonly form: 'function' | 'method' | 'both'
  readonly parameters: readonly (readonly [string, Parameter<unknown>])[]
  /** Reads `a => b` as a value, not as a named argument. */
  readonly takesRules?: boolean
  run(values: Readonly<Record<string, unknown>>, scope: YaqlScope): Datum
}

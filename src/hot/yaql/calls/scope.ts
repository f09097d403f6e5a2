import { charge } from '../../core/budget.ts'
import { type Datum, type List, Opaque } from '../types/datum.ts'
import type { Overload } from './signature.ts'

/** The variables and the functions from `def` that an expression sees. `$` is another name for `$1`. */
export class Scope extends Opaque {
  readonly type = 'context'
  readonly #parent: Scope | undefined
  readonly #variables = new Map<string, Datum>()
  readonly #functions: ReadonlyMap<string, readonly Overload[]>

  constructor(functions: ReadonlyMap<string, readonly Overload[]>, parent?: Scope) {
    super()
    this.#functions = functions
    this.#parent = parent
  }

  child(positional: List = [], named: Iterable<readonly [string, Datum]> = []): Scope {
    const scope = new Scope(this.#functions, this)
    for (const [i, value] of positional.entries()) scope.#variables.set(String(i + 1), value)
    for (const [name, value] of named) scope.#variables.set(name.replace(/^\$/, '') || '1', value)
    return scope
  }

  /** A child with one more function, which is given that child so that it can call itself. */
  define(name: string, make: (scope: Scope) => Overload): Scope {
    charge(this.#functions.size)
    const functions = new Map(this.#functions)
    const scope = new Scope(functions, this)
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

import { isDict, isList, type Term } from '../value/value.ts'
import { FunctionError, type Intrinsic } from './call.ts'

/** The functions that one version of the language knows in one context. A map with any other key is data. */
export class FunctionTable {
  readonly #intrinsics: ReadonlyMap<string, Intrinsic>
  readonly #hasCalls = new WeakMap<object, boolean>()

  constructor(intrinsics: Readonly<Record<string, Intrinsic>>) {
    this.#intrinsics = new Map(Object.entries(intrinsics))
  }

  names(): Iterable<string> {
    return this.#intrinsics.keys()
  }

  /** Without those that this version has removed, or that this context refuses. */
  usableNames(): string[] {
    return [...this.#intrinsics].flatMap(([name, each]) => (each.removed || each === notInCondition ? [] : name))
  }

  callIn(term: Term | undefined): { name: string; args: Term; intrinsic: Intrinsic } | undefined {
    if (!isDict(term) || term.size !== 1) return undefined
    const [name = '', args = null] = term.entries().next().value ?? []
    const intrinsic = this.#intrinsics.get(name)
    return intrinsic && { name, args, intrinsic }
  }

  /** Remembered, so that the stacks made from one template skip its plain data. */
  containsCall(term: Term): boolean {
    if (!isList(term) && !isDict(term)) return false
    let found = this.#hasCalls.get(term)
    if (found === undefined) {
      found = this.callIn(term) !== undefined || [...term.values()].some((item) => this.containsCall(item))
      this.#hasCalls.set(term, found)
    }
    return found
  }
}

/** A function of older versions. Where Heat does not validate, as in the condition of an `if`, it is data. */
export function removed(advice: string): Intrinsic {
  return {
    removed: true,
    validate() {
      throw new FunctionError(`this template version no longer has the function; ${advice}`)
    },
    evaluate: ({ name, args }) => new Map([[name, args]]),
  }
}

function refuseInCondition(): never {
  throw new FunctionError('this function cannot be used in a condition')
}

export const notInCondition: Intrinsic = { parse: refuseInCondition, evaluate: refuseInCondition }

import type { Expression, StackDefinition } from '../../hot/core/definition.ts'
import { describeLimit, type Limits } from '../../hot/core/limits.ts'
import { type Place, TemplateError } from '../../hot/core/template-error.ts'
import { isDict, type Term, type TermDict } from '../../hot/value/value.ts'
import { MemoryEstimate } from './memory-estimate.ts'

/**
 * What a resource counts for apart from its values. These are set against the peaks that the operator reaches, where a
 * byte of a value is there several times. An object has requests and polls under way.
 */
const BYTES = { resource: 1536, object: 5120, dependency: 64 }

interface ResourceSize {
  readonly isObject: boolean
  readonly dependencies: number
}

/** Keeps the values of one pass over a stack within `stackBytes`. A small template can give thousands of members one each. */
export class SizeLimit {
  readonly #limits: Limits
  readonly #storedText: (id: string) => string | undefined
  readonly #values = new MemoryEstimate()
  /** What groups copy for their members. It is counted apart, because it turns up again in the members' values. */
  readonly #copies = new MemoryEstimate()
  /** A step that is tried again counts once. */
  readonly #counted = new WeakSet<object>()

  constructor(limits: Limits, storedText: (id: string) => string | undefined = (): undefined => undefined) {
    this.#limits = limits
    this.#storedText = storedText
  }

  /** Counts an expression's result, and gives it with the one copy of each long text. */
  addResult(expression: Expression, term: Term): Term {
    // Past the limit, nothing more is kept.
    this.check(() => expression.locate())
    if (this.#isNew(expression)) this.#values.add(term)
    this.check(() => expression.locate())
    return this.#values.share(term, this.#storedText)
  }

  /** The same for what a resource's type computes or reads. */
  addData(notes: TermDict): TermDict {
    this.check()
    for (const term of notes.values()) this.#values.add(term)
    this.check()
    const shared = this.#values.share(notes, this.#storedText)
    return isDict(shared) ? shared : notes
  }

  /** A root or nested stack, before any of its resources starts. */
  addStack(source: object, stack: StackDefinition, place: Place | undefined, resources: Iterable<ResourceSize>): void {
    if (!this.#isNew(source)) return
    for (const { isObject, dependencies } of resources) {
      this.#values.bytes += (isObject ? BYTES.object : BYTES.resource) + dependencies * BYTES.dependency
    }
    this.addParameters(stack, place)
  }

  /** Each nested stack has its own copy of its template's defaults. */
  addParameters({ parameters }: StackDefinition, place: Place | undefined): void {
    this.check(() => place)
    for (const parameter of parameters.values()) this.#values.add(parameter)
    this.check(() => place)
  }

  /** Before a group makes its members. */
  reserve(group: { readonly place: Place | undefined }, members: number, each: Term, placeholder?: string): void {
    if (this.#isNew(group)) this.#copies.add(each, members, placeholder)
    this.check(() => group.place)
  }

  check(locate?: () => Place | undefined): void {
    if (Math.max(this.#values.bytes, this.#copies.bytes) <= this.#limits.stackBytes) return
    const limit = describeLimit(this.#limits, 'stackBytes')
    throw TemplateError.at(locate?.(), `the stack's resources and their values together are past ${limit}`)
  }

  #isNew(source: object): boolean {
    return !this.#counted.has(source) && Boolean(this.#counted.add(source))
  }
}

/** Outputs are written out in full for whoever reads them, so here a text counts each time. */
export function checkOutputsSize(bytes: number, limits: Limits): void {
  if (bytes <= limits.valueBytes) return
  throw TemplateError.at(undefined, `the outputs together are past ${describeLimit(limits, 'valueBytes')}`)
}

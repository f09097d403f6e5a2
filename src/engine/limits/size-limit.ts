import type { Expression, StackDefinition } from '../../hot/core/definition.ts'
import { describeLimit, type Limits } from '../../hot/core/limits.ts'
import { type Place, TemplateError } from '../../hot/core/template-error.ts'
import { isDict, type Term, type TermDict } from '../../hot/value/value.ts'
import { LONG_TEXT } from './long-texts.ts'
import { MemoryEstimate } from './memory-estimate.ts'

/**
 * What a resource counts for apart from its values. These are set against the peaks that the operator reaches, where a
 * byte of a value is there several times. An object has requests and polls under way.
 */
const BYTES = { resource: 1536, object: 5120, dependency: 64 }

interface ResourceSize {
  readonly isObject: boolean
  readonly dependencies: number
  readonly inherited: readonly string[]
}

/** Keeps the values of one pass over a stack within `stackBytes`. A small template can give thousands of members one each. */
export class SizeLimit {
  readonly #limits: Limits
  readonly #storedText: (id: string) => string | undefined
  readonly #values: MemoryEstimate
  /** What groups copy for their members. It is counted apart, because it turns up again in the members' values. */
  readonly #copies: MemoryEstimate
  /** A step that is tried again counts once. */
  readonly #counted: WeakSet<object>
  readonly #onAdd: ((bytes: number) => void) | undefined

  constructor(
    limits: Limits,
    storedText: (id: string) => string | undefined = (): undefined => undefined,
    part?: { readonly of: SizeLimit; readonly onAdd: (bytes: number) => void },
  ) {
    this.#limits = limits
    this.#storedText = storedText
    this.#values = part ? part.of.#values : new MemoryEstimate()
    this.#copies = part ? part.of.#copies : new MemoryEstimate()
    this.#counted = part ? part.of.#counted : new WeakSet()
    this.#onAdd = part?.onAdd
  }

  /** The same count, which also tells what is added through the result. */
  observed(onAdd: (bytes: number) => void): SizeLimit {
    return new SizeLimit(this.#limits, this.#storedText, { of: this, onAdd })
  }

  /** For a nested stack that is not walked: what it counted when it last was. */
  addSkipped(source: object, bytes: number, place: Place | undefined): void {
    if (this.#isNew(source)) this.#addBytes(bytes)
    this.check(() => place)
  }

  /** Counts an expression's result, and gives it with the one copy of each long text. */
  addResult(expression: Expression, term: Term): Term {
    // Past the limit, nothing more is kept.
    this.check(() => expression.locate())
    if (this.#isNew(expression)) this.#add(term)
    this.check(() => expression.locate())
    return this.#values.share(term, this.#storedText)
  }

  /** The same for what a resource's type computes or reads. */
  addData(notes: TermDict): TermDict {
    this.check()
    for (const term of notes.values()) this.#add(term)
    this.check()
    const shared = this.#values.share(notes, this.#storedText)
    return isDict(shared) ? shared : notes
  }

  /** A root or nested stack, before any of its resources starts. */
  addStack(source: object, stack: StackDefinition, place: Place | undefined, resources: Iterable<ResourceSize>): void {
    if (!this.#isNew(source)) return
    for (const { isObject, dependencies, inherited } of resources) {
      this.#addBytes((isObject ? BYTES.object : BYTES.resource) + dependencies * BYTES.dependency)
      for (const { length } of inherited) this.#addBytes(2 * (length < LONG_TEXT ? length : BYTES.dependency))
    }
    this.addParameters(stack, place)
  }

  /** Each nested stack has its own copy of its template's defaults. */
  addParameters({ parameters }: StackDefinition, place: Place | undefined): void {
    this.check(() => place)
    for (const parameter of parameters.values()) this.#add(parameter)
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

  #add(term: Term): void {
    const before = this.#values.bytes
    this.#values.add(term)
    this.#onAdd?.(this.#values.bytes - before)
  }

  #addBytes(bytes: number): void {
    this.#values.bytes += bytes
    this.#onAdd?.(bytes)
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

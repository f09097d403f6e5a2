import { truthy } from '../../value/python.ts'
import { equal, type Scalar } from '../../value/value.ts'
import { charge } from '../../core/budget.ts'
import { fail } from './error.ts'
import { checkCount, nested, chargeForText } from './budget.ts'

/** What an expression computes with. An array is a Python tuple unless `mutableList` made it. */
export type Datum = Scalar | List | YaqlDict | DatumSet | Lazy | Opaque
export type List = readonly Datum[]
export type Collection = List | DatumSet | Lazy
export type Pair = readonly [Datum, Datum]

const mutableLists = new WeakSet<List>()

/** A few functions return Python lists, which never equal a tuple, print differently and cannot be hashed. */
export function mutableList(items: List): List {
  mutableLists.add(items)
  return items
}

export function isMutable(list: List): boolean {
  return mutableLists.has(list)
}

export function isSequence(datum: Datum | undefined): datum is List {
  return Array.isArray(datum)
}

export function isCollection(datum: Datum): datum is Collection {
  return isSequence(datum) || datum instanceof DatumSet || datum instanceof Lazy
}

let identities = 0

/** A value that only its own functions look into: a regex, a date, a context. */
export abstract class Opaque {
  abstract readonly type: string
  #identity: number | undefined

  /** The same for equal values. */
  key(): string {
    return String((this.#identity ??= identities++))
  }

  /** Python's `str`. */
  text(): string {
    return fail(`this ${this.type} has no text form`)
  }

  truthy(): boolean {
    return true
  }

  property(_name: string): Datum | undefined {
    return undefined
  }
}

/** `source => destination` */
export class Rule extends Opaque {
  readonly type = 'mapping rule'
  readonly pair: Pair
  constructor(pair: Pair) {
    super()
    this.pair = pair
  }
}

/** A collection whose items are worked out as they are read. */
export class Lazy extends Opaque {
  readonly type: string = 'iterable'
  readonly #open: () => Iterator<Datum>
  constructor(open: () => Iterator<Datum>) {
    super()
    this.#open = open
  }

  /** Without `return`, so that leaving a loop early does not close the source. */
  [Symbol.iterator](): Iterator<Datum> {
    const source = this.#open()
    return { next: (): IteratorResult<Datum> => nested(() => source.next()) }
  }
}

/** A Python iterator. */
export class Stream extends Lazy {
  override readonly type = 'iterator'
}

/** An iterator that can be read once. */
export function stream(items: Iterable<Datum>): Stream {
  const source = items[Symbol.iterator]()
  return new Stream(() => source)
}

function* counted(items: Iterable<Datum>): Generator<Datum> {
  let count = 0
  for (const item of items) {
    checkCount(++count)
    yield item
  }
}

/** Applies the iteration limit: at once if the length is known, otherwise while reading. */
export function limited(collection: Collection): Collection {
  if (collection instanceof Lazy) return stream(counted(collection))
  const length = isSequence(collection) ? collection.length : collection.size
  checkCount(length)
  charge(length / 8)
  return collection
}

/** A dict whose keys may be of any hashable type. */
export class YaqlDict {
  readonly #entries = new Map<string, Pair>()
  readonly mutable: boolean

  constructor(pairs: Iterable<Pair> = [], mutable: boolean = false) {
    this.mutable = mutable
    for (const [key, value] of pairs) this.set(key, value)
  }

  get size(): number {
    return this.#entries.size
  }

  get(key: Datum): Datum | undefined {
    return this.#entries.get(hash(key))?.[1]
  }

  set(key: Datum, value: Datum): void {
    const slot = hash(key)
    this.#entries.set(slot, [(this.#entries.get(slot) ?? [key])[0], value])
  }

  delete(key: Datum): void {
    this.#entries.delete(hash(key))
  }

  pairs(): Pair[] {
    charge(this.size)
    return [...this.#entries.values()]
  }
}

export class DatumSet {
  readonly #members = new Map<string, Datum>()
  /** The keys or items of a dict: a set to compare and count, in the dict's order, but with no set algebra. */
  readonly view: boolean

  constructor(items: Iterable<Datum> = [], view: boolean = false) {
    this.view = view
    for (const item of items) this.add(item)
  }

  get size(): number {
    return this.#members.size
  }

  has(item: Datum): boolean {
    return this.#members.has(hash(item, this.view))
  }

  /** Whether the item was new. */
  add(item: Datum): boolean {
    const slot = hash(item, this.view)
    if (this.#members.has(slot)) return false
    this.#members.set(slot, item)
    return true
  }

  /** Python's order follows hashes, which vary from run to run for strings and ascend for small integers. */
  [Symbol.iterator](): Iterator<Datum> {
    charge(this.size)
    const items = [...this.#members.values()]
    if (!this.view && items.every((item) => typeof item === 'bigint')) items.sort((a, b) => (a < b ? -1 : 1))
    return items.values()
  }
}

export function typeName(datum: Datum): string {
  if (datum === null) return 'null'
  if (typeof datum === 'bigint') return 'integer'
  if (typeof datum === 'number') return 'float'
  if (typeof datum !== 'object') return typeof datum
  if (datum instanceof Opaque) return datum.type
  return isSequence(datum) ? 'list' : datum instanceof YaqlDict ? 'dict' : 'set'
}

function scalarKey(scalar: Scalar): string {
  if (typeof scalar === 'string') return `${scalar.length}"${scalar}`
  if (scalar === null || (typeof scalar === 'number' && !Number.isInteger(scalar))) return String(scalar)
  return BigInt(scalar).toString(16)
}

function compositeKey(datum: Exclude<Datum, Scalar>, lenient: boolean): string {
  if (datum instanceof Opaque) return `<${datum.type} ${datum.key()}>`
  const key = (item: Datum): string => hash(item, lenient)
  const mutable = isSequence(datum) ? isMutable(datum) : datum instanceof YaqlDict ? datum.mutable : datum.view
  if (mutable && !lenient) fail(`this ${typeName(datum)} cannot be a key or a member of a set`)
  if (isSequence(datum)) return `${mutable ? '[' : '('}${datum.map(key).join()})`
  if (datum instanceof YaqlDict) return `{${datum.pairs().map(key).toSorted().join()}}`
  return `<${Array.from(datum, key).toSorted().join()}>`
}

/** Text that is the same exactly for values that are equal in Python. */
function hash(datum: Datum, lenient: boolean = false): string {
  if (datum === null || typeof datum !== 'object') return chargeForText(scalarKey(datum))
  return chargeForText(nested(() => compositeKey(datum, lenient)))
}

export function same(a: Datum, b: Datum): boolean {
  charge()
  if (typeof a === 'string' || typeof b === 'string' || a === null || b === null) return a === b
  if (typeof a === 'object' && typeof b === 'object') return a === b || hash(a, true) === hash(b, true)
  return typeof a !== 'object' && typeof b !== 'object' && equal(a, b)
}

export function isTrue(datum: Datum): boolean {
  if (datum === null || typeof datum !== 'object') return truthy(datum)
  if (datum instanceof Opaque) return datum.truthy()
  return (isSequence(datum) ? datum.length : datum.size) > 0
}

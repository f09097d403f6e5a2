import {
  CHOMPING_MODE,
  EVENT_ID,
  getScalarValue,
  SCALAR_STYLE,
  type AliasEvent,
  type Event,
  type MappingEvent,
  type ScalarEvent,
  type SequenceEvent,
} from 'js-yaml'
import { dumps, MAX_DEPTH, type OffsetRecorder } from '../value/json.ts'
import { type Limits, nameLimit } from '../core/limits.ts'
import { isDict, isList, type Dict, type Value } from '../value/value.ts'
import { findInvisible } from '../value/invisible.ts'
import { findHiddenStructure } from '../value/paste-hints.ts'
import { MAX_INT_DIGITS } from '../value/python.ts'
import { construct, implicitTag } from './scalars.ts'

const LONGEST_INDENT = 200

/** Its message never quotes the text: a mistyped tag or alias is often an unquoted password. */
export class YamlError extends Error {
  readonly offset: number
  constructor(message: string, offset: number) {
    super(message)
    this.offset = offset
  }
}

/** An anchored value and what each alias of it adds to the document. */
interface Anchor {
  readonly value: Value
  readonly nodes: number
  readonly bytes: number
  readonly height: number
}

type NodeEvent = ScalarEvent | SequenceEvent | MappingEvent

/** Builds the value of a single document from js-yaml's events, by PyYAML's rules. */
export class Composer {
  readonly #text: string
  readonly #events: readonly Event[]
  readonly #hasInvisible: boolean
  readonly #limits: Limits
  readonly #mark: OffsetRecorder
  readonly #anchors = new Map<string, Anchor | 'open'>()
  #next = 0
  #offset = 0
  #nodes = 0
  #bytes = 0
  #deepest = 0

  constructor(text: string, events: readonly Event[], limits: Limits, mark: OffsetRecorder) {
    this.#text = text
    this.#events = events
    this.#hasInvisible = findInvisible(text) !== undefined
    this.#limits = limits
    this.#mark = mark
  }

  document(): Value {
    if (this.#events.length === 0) return null
    this.#next = 1
    const value = this.#node(0)
    if (this.#next + 1 >= this.#events.length) return value
    this.#offset = this.#text.indexOf('\n---', this.#offset) + 1
    throw this.#error('a second YAML document starts here; a file holds only one')
  }

  #node(depth: number, isKey = false): Value {
    this.#advanceOffset()
    const event = this.#events[this.#next++]
    if (!event || event.type === EVENT_ID.POP || event.type === EVENT_ID.DOCUMENT) throw this.#error('expected a value')
    if (event.type === EVENT_ID.ALIAS) return this.#alias(event, depth)
    if (event.anchorStart < 0) return this.#content(event, depth, isKey)

    const name = this.#text.slice(event.anchorStart, event.anchorEnd)
    if (this.#anchors.has(name)) throw this.#error('this anchor is already defined')
    this.#anchors.set(name, 'open')
    const [nodes, bytes, deepest] = [this.#nodes, this.#bytes, this.#deepest]
    this.#deepest = depth
    const value = this.#content(event, depth, isKey)
    this.#anchors.set(name, {
      value,
      nodes: this.#nodes - nodes,
      bytes: this.#bytes - bytes,
      height: this.#deepest - depth,
    })
    this.#deepest = Math.max(this.#deepest, deepest)
    return value
  }

  #alias(event: AliasEvent, depth: number): Value {
    const anchor = this.#anchors.get(this.#text.slice(event.anchorStart, event.anchorEnd))
    if (!anchor) throw this.#error('this alias has no anchor before it; quote text that starts with "*"')
    if (anchor === 'open') throw this.#error('this alias is inside the value that it names')
    this.#countSize(anchor.nodes, anchor.bytes, depth + anchor.height)
    return anchor.value
  }

  #content(event: NodeEvent, depth: number, isKey: boolean): Value {
    this.#countSize(1, event.type === EVENT_ID.SCALAR ? event.valueEnd - event.valueStart : 0, depth)
    if (event.type === EVENT_ID.SCALAR) return this.#scalar(event, isKey)
    const tag = this.#tag(event)
    if (event.type === EVENT_ID.MAPPING) {
      if (tag === undefined || tag === 'map') return this.#mapping(depth)
      if (tag === 'set') return [...this.#mapping(depth).keys()]
    } else {
      if (tag === undefined || tag === 'seq') return this.#sequence(depth)
      if (tag === 'omap' || tag === 'pairs') return this.#sequence(depth).map((item) => this.#pair(item))
    }
    throw this.#error('this tag does not fit its value')
  }

  #pair(item: Value): Value {
    if (!isDict(item) || item.size !== 1) throw this.#error('each item of an ordered map must have one key')
    return [...item].flat()
  }

  #scalar(event: ScalarEvent, isKey: boolean): Value {
    const text = this.#scalarText(event)
    if (
      event.style === SCALAR_STYLE.DOUBLE_QUOTED &&
      escapesSurrogate(this.#text.slice(event.valueStart, event.valueEnd))
    )
      throw this.#error('YAML has no surrogate pairs; write such a character as \\U0001F600')
    if (event.style === SCALAR_STYLE.PLAIN && this.#hasInvisible) this.#checkInvisible(event, isKey)
    const tag = this.#scalarTag(event, text)
    if (tag === 'value' && isKey) return text
    const value = construct(tag, text)
    if (value === undefined && tag === 'int' && text.length > MAX_INT_DIGITS)
      throw this.#error(`an integer of over ${MAX_INT_DIGITS} digits; quote it if it is text`)
    if (value === undefined) throw this.#error('YAML cannot read this value; quote it if it is text')
    return value
  }

  #checkInvisible({ valueStart, valueEnd }: ScalarEvent, isKey: boolean): void {
    const written = this.#text.slice(valueStart, valueEnd)
    if (valueStart < 0 || findInvisible(written) === undefined) return
    const startsLine = /(?:^|\n)[ -]*$/.test(this.#text.slice(Math.max(0, valueStart - LONGEST_INDENT), valueStart))
    const mistake = findHiddenStructure(written, isKey ? 'key' : startsLine ? 'whole-line' : 'value')
    if (mistake) throw new YamlError(mistake.message, valueStart + mistake.offset)
  }

  #scalarTag(event: ScalarEvent, text: string): string {
    return this.#tag(event) ?? (event.style === SCALAR_STYLE.PLAIN || event.tagStart >= 0 ? implicitTag(text) : 'str')
  }

  /** Unlike js-yaml, PyYAML adds no line break to a block of text that ends with the file. */
  #scalarText(event: ScalarEvent): string {
    const text = getScalarValue(this.#text, event)
    const isBlock = event.style === SCALAR_STYLE.LITERAL_BLOCK || event.style === SCALAR_STYLE.FOLDED_BLOCK
    if (!isBlock || event.valueEnd < this.#text.length || event.chomping === CHOMPING_MODE.STRIP) return text
    return this.#text.endsWith('\n') ? text : text.replace(/\n$/, '')
  }

  #tag(event: NodeEvent): string | undefined {
    const written = event.tagStart < 0 ? '!' : this.#text.slice(event.tagStart, event.tagEnd)
    if (written === '!') return undefined
    const standard = /^(?:!!|!<tag:yaml\.org,2002:)(\w+)>?$/.exec(written)?.[1]
    if (standard !== undefined) return standard
    this.#offset = event.tagStart
    throw this.#error(
      'unknown YAML tag; write a function as a map, like {Ref: name}, and quote text that starts with "!"',
    )
  }

  #sequence(depth: number): Value[] {
    const list: Value[] = []
    while (!this.#closes()) {
      this.#mark(list, list.length, this.#advanceOffset())
      list.push(this.#node(depth + 1))
    }
    return list
  }

  /** Merged keys come first and lose to the map's own; in a list of merges, the first wins. */
  #mapping(depth: number): Dict {
    const own = new Map<string, Value>()
    const offsets = new Map<string, number>()
    const merged: Dict[] = []
    const spellings = new Map<bigint, string>()
    while (!this.#closes()) {
      const offset = this.#advanceOffset()
      if (this.#skipsMergeKey()) {
        for (const source of this.#mergeSources(depth)) merged.push(source)
        continue
      }
      const key = this.#key(depth, spellings)
      offsets.set(key, offset)
      own.set(key, this.#node(depth + 1))
    }
    const dict = merged.length > 0 ? new Map([...merged, own].flatMap((source) => [...source])) : own
    for (const [key, offset] of offsets) this.#mark(dict, key, offset)
    return dict
  }

  #skipsMergeKey(): boolean {
    const event = this.#events[this.#next]
    if (event?.type !== EVENT_ID.SCALAR || event.valueEnd - event.valueStart !== 2) return false
    const merges = this.#scalarTag(event, this.#scalarText(event)) === 'merge'
    if (merges) this.#next++
    return merges
  }

  #mergeSources(depth: number): Dict[] {
    const value = this.#node(depth + 1)
    const sources = isList(value) ? value.toReversed() : [value]
    if (!sources.every((source) => isDict(source))) throw this.#error('"<<" merges a map or a list of maps')
    return sources
  }

  /**
   * Heat passes every template through JSON, which turns `80`, `yes` and `~` into `"80"`, `"true"` and `"null"`.
   * Before that `1`, `1.0` and `true` are one key, spelt as it first was.
   */
  #key(depth: number, spellings: Map<bigint, string>): string {
    const event = this.#events[this.#next]
    if (event?.type === EVENT_ID.SCALAR && event.valueStart < 0 && event.style === SCALAR_STYLE.PLAIN)
      throw this.#error('a key is missing before ":"')
    const key = this.#node(depth + 1, true)
    if (isList(key) || isDict(key))
      throw this.#error('a key cannot be a list or a map; quote text that starts with "{"')
    if (typeof key === 'string') return key
    if (key === null || (typeof key === 'number' && !Number.isInteger(key))) return dumps(key)
    const spelling = spellings.get(BigInt(key)) ?? dumps(key)
    spellings.set(BigInt(key), spelling)
    return spelling
  }

  #closes(): boolean {
    const closed = this.#events[this.#next]?.type === EVENT_ID.POP
    if (closed) this.#next++
    return closed
  }

  /** An empty value has no offset of its own, and takes that of what came before it. */
  #advanceOffset(): number {
    const event = this.#events[this.#next]
    if (event?.type === EVENT_ID.ALIAS) this.#offset = event.anchorStart - 1
    else if (event && 'start' in event) this.#offset = event.start
    else if (event?.type === EVENT_ID.SCALAR && event.valueStart >= 0) {
      const quoted = event.style === SCALAR_STYLE.SINGLE_QUOTED || event.style === SCALAR_STYLE.DOUBLE_QUOTED
      this.#offset = event.valueStart - (quoted ? 1 : 0)
    }
    return this.#offset
  }

  #countSize(nodes: number, bytes: number, depth: number): void {
    this.#nodes += nodes
    this.#bytes += bytes
    this.#deepest = Math.max(this.#deepest, depth)
    const { aliasNodes, valueBytes, templateBytes } = this.#limits
    const maxBytes = Math.max(valueBytes, templateBytes)
    if (this.#nodes > aliasNodes)
      throw this.#error(`the document expands past the limit of ${aliasNodes} values ${nameLimit('aliasNodes')}`)
    if (this.#bytes > maxBytes)
      throw this.#error(`the document's aliases expand past the limit of ${maxBytes} bytes ${nameLimit('valueBytes')}`)
    if (depth > MAX_DEPTH) throw this.#error(`the document nests past the limit of ${MAX_DEPTH} levels`)
  }

  #error(message: string): YamlError {
    return new YamlError(message, this.#offset)
  }
}

function escapesSurrogate(written: string): boolean {
  return /\\(u|U0000)[dD][89a-fA-F]/.test(written.replaceAll('\\\\', ''))
}

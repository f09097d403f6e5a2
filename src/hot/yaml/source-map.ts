import { type PathStep, isDict, isList, type Term, type Value } from '../value/value.ts'
import type { OffsetRecorder } from '../value/json.ts'
import type { Place } from '../core/template-error.ts'

/** What is written at one step inside a value. */
export function childOf(value: Value | undefined, step: PathStep): Value | undefined
export function childOf(value: Term | undefined, step: PathStep): Term | undefined
export function childOf(value: Term | undefined, step: PathStep): Term | undefined {
  if (isDict(value)) return value.get(String(step))
  return isList(value) && typeof step === 'number' ? value[step] : undefined
}

/** Remembers where in a text each entry of each list and map was written. */
export class SourceMap {
  readonly #file: string
  readonly #text: string
  readonly #padding: ReadonlyMap<number, number> | undefined
  readonly #offsets = new Map<Value, Map<PathStep, number>>()
  #lineStarts: number[] | undefined

  /** `padding` holds the spaces that `text` has at the start of a line and the file does not. */
  constructor(file: string, text: string, padding?: ReadonlyMap<number, number>) {
    this.#file = file
    this.#text = text
    this.#padding = padding
  }

  readonly mark: OffsetRecorder = (container, step, offset) => {
    const entries = this.#offsets.get(container) ?? new Map<PathStep, number>()
    this.#offsets.set(container, entries.set(step, offset))
  }

  /** The place of the longest start of `path` that is written in `root`. */
  locate(root: Value, path: readonly PathStep[]): Place {
    let [value, offset, written] = [root, 0, '']
    for (const step of path) {
      const child = childOf(value, step)
      if (child === undefined) break
      offset = this.#offsets.get(value)?.get(isDict(value) ? String(step) : step) ?? offset
      written += isList(value) ? `[${step}]` : `${written ? '.' : ''}${step}`
      value = child
    }
    return this.placeAt(offset, written)
  }

  placeAt(offset: number, path = ''): Place {
    const starts = (this.#lineStarts ??= [0, ...Array.from(this.#text.matchAll(/\n/g), (match) => match.index + 1)])
    let [low, high] = [0, starts.length]
    while (high - low > 1) {
      const middle = (low + high) >> 1
      if ((starts[middle] ?? 0) <= offset) low = middle
      else high = middle
    }
    const column = offset - (starts[low] ?? 0) - (this.#padding?.get(low + 1) ?? 0) + 1
    return { file: this.#file, line: low + 1, column: Math.max(column, 1), path }
  }
}

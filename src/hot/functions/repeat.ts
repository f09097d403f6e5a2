import { type Limits, nameLimit } from '../core/limits.ts'
import { characters } from '../value/python.ts'
import { sizeOf } from '../value/size.ts'
import { isDict, isList, type Dict, type Value } from '../value/value.ts'
import { charge, stepsOf } from '../core/budget.ts'
import { childOf } from '../yaml/source-map.ts'
import { apply } from './apply.ts'
import {
  asDict,
  asText,
  checkResultSize,
  joinWithin,
  FunctionError,
  namedArguments,
  wrongType,
  type FunctionCall,
  type Intrinsic,
} from './call.ts'

interface Features {
  /** A map stands for its keys. */
  readonly maps?: boolean
  readonly permutations?: boolean
}

interface Loop {
  readonly placeholder: string
  readonly items: readonly Value[]
}

/** How many times the limit on a value's size may be searched in one call. */
const SEARCH_PASSES = 8
/** Each item is built, searched and measured. */
const FILL_PASSES = 3

export function repeat(features: Features): Intrinsic {
  const permutes = (call: FunctionCall): boolean =>
    !features.permutations || childOf(call.args, 'permutations') !== false
  return {
    parse(call) {
      const args = namedArguments(call, '{for_each: {placeholder: list}, template: value}', ['for_each', 'template'])
      if (features.permutations && args.has('permutations') && typeof args.get('permutations') !== 'boolean') {
        throw new FunctionError('"permutations" must be written as true or false')
      }
    },
    validate(call) {
      if (!isDict(childOf(call.args, 'for_each'))) throw new FunctionError('"for_each" must be a map')
    },
    evaluate: (call) =>
      apply(call, ['for_each', 'template'], (forEach, template) => {
        const loops = readLoops(asDict(forEach, '"for_each"'), permutes(call), features)
        return expand(loops, permutes(call), template, call.stack.limits)
      }),
  }
}

function readLoops(forEach: Dict, permutes: boolean, features: Features): Loop[] {
  if (forEach.size === 0) throw new FunctionError('"for_each" needs at least one placeholder')
  const lengths = new Set<number>()
  const loops = [...forEach].map(([placeholder, value]): Loop => {
    if (value === null) return { placeholder, items: [] }
    const items = isDict(value) && features.maps && permutes ? [...value.keys()] : value
    if (!isList(items)) throw wrongType('each value of "for_each"', 'a list', value)
    lengths.add(items.length)
    return { placeholder, items }
  })
  if (!permutes && lengths.size > 1)
    throw new FunctionError('without permutations, the lists must have the same length')
  return loops
}

function expand(loops: readonly Loop[], permutes: boolean, template: Value, limits: Limits): Value[] {
  if (loops.some(({ items }) => items.length === 0)) return []
  const count = permutes
    ? loops.reduce((product, { items }) => product * items.length, 1)
    : (loops[0]?.items.length ?? 0)
  if (count > limits.repeatItems)
    throw new FunctionError(`${count} items are past the limit of ${limits.repeatItems} ${nameLimit('repeatItems')}`)
  const filler = new Filler(limits)
  checkResultSize(count * Math.max(sizeOf(template), loops.length), limits)
  charge(count * FILL_PASSES * (1 + loops.length * stepsOf(template)))
  let bytes = 0
  return Array.from({ length: count }, (_, index) => {
    const item = filler.fill(template, permutes ? permutation(loops, index) : row(loops, index))
    checkResultSize((bytes += sizeOf(item)), limits)
    return item
  })
}

type Assignment = readonly (readonly [string, Value | undefined])[]

function row(loops: readonly Loop[], index: number): Assignment {
  return loops.map(({ placeholder, items }) => [placeholder, items[index]])
}

/** The last loop turns fastest. */
function permutation(loops: readonly Loop[], index: number): Assignment {
  let rest = index
  const reversed = loops.toReversed().map(({ placeholder, items }) => {
    const item = items[rest % items.length]
    rest = Math.floor(rest / items.length)
    return [placeholder, item] as const
  })
  return reversed.toReversed()
}

/** Placeholders are replaced in turn, so a later one also matches in what an earlier one put in. */
class Filler {
  readonly #limits: Limits
  #work = 0

  constructor(limits: Limits) {
    this.#limits = limits
  }

  fill(template: Value, assignment: Assignment): Value {
    if (typeof template === 'string') return this.#fillText(template, assignment)
    if (isList(template)) return template.map((item) => this.fill(item, assignment))
    if (!isDict(template)) return template
    return new Map([...template].map(([key, item]) => [this.#fillText(key, assignment), this.fill(item, assignment)]))
  }

  #fillText(template: string, assignment: Assignment): string {
    return assignment.reduce((text, [placeholder, value]) => {
      const replacement = asText(value, 'each item in "for_each"')
      checkResultSize((this.#work += sizeOf(text)) / SEARCH_PASSES, this.#limits)
      if (!text.includes(placeholder)) return text
      const parts = placeholder === '' ? ['', ...characters(text), ''] : text.split(placeholder)
      const filled = joinWithin(parts, replacement, this.#limits)
      this.#work += filled.length
      return filled
    }, template)
  }
}

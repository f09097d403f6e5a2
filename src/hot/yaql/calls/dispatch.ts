import { charge } from '../../core/budget.ts'
import { type Datum, typeName } from '../types/datum.ts'
import { fail } from '../types/error.ts'
import { type YaqlScope, type Argument, Deferred, force, type Overload } from './scope.ts'
import { checkSize } from '../types/size.ts'

export interface YaqlCall {
  readonly name: string
  /** For a method, the receiver comes first. */
  readonly args: readonly (Argument | undefined)[]
  readonly isMethod: boolean
  /** Only from `call`, where these names and the function's own may be data, and so stay out of messages. */
  readonly named?: ReadonlyMap<string, Argument>
}

interface ArgumentSlot {
  /** Undefined for a positional argument. */
  readonly name?: string
  argument: Argument | undefined
}

/** Positional arguments first. */
function toSlots({ args, named }: YaqlCall, takesRules: boolean): ArgumentSlot[] {
  const slots = args.map((argument): ArgumentSlot => {
    const sides = argument instanceof Deferred && !takesRules ? argument.sides : undefined
    if (!sides) return { argument }
    const { node } = sides[0]
    return node.kind === 'word' ? { name: node.value, argument: sides[1] } : fail('expected a name before "=>"')
  })
  for (const [name, argument] of named ?? []) slots.push({ name, argument })
  return slots
}

/** The slots that each parameter gets, or undefined if their number or names do not fit. */
function bind({ parameters }: Overload, slots: readonly ArgumentSlot[]): ArgumentSlot[][] | undefined {
  const bound = parameters.map((): ArgumentSlot[] => [])
  const gathering = (kind: string): number => parameters.findIndex(([, { gathers }]) => gathers === kind)
  for (const [i, slot] of slots.entries()) {
    const own = slot.name === undefined ? i : parameters.findIndex(([name]) => name === slot.name)
    const parameter = parameters[own]?.[1]
    if (parameter && !parameter.gathers) {
      if (bound[own]?.some(({ name }) => name === undefined)) return undefined
      if (slot.argument !== undefined) bound[own] = [slot]
      continue
    }
    const others = bound[gathering(slot.name === undefined ? 'positional' : 'named')]
    if (!others || slot.argument === undefined) return undefined
    others.push(slot)
  }
  return parameters.every(([, { optional, gathers }], i) => optional ?? gathers ?? bound[i]?.length) ? bound : undefined
}

function describe({ name, isMethod, named }: YaqlCall): string {
  if (named) return 'function given to "call"'
  if (name === '#indexer') return 'indexing'
  if (name === '#list' || name === '#map') return `a ${name.slice(1)} literal`
  const symbol = /^#(?:unary_)?operator_(.*)/.exec(name)?.[1]
  return symbol ? `operator "${symbol}"` : `${isMethod ? 'method' : 'function'} "${name}"`
}

function mismatch(call: YaqlCall, slots: readonly ArgumentSlot[]): never {
  const types = slots.map(({ name, argument }) => {
    const type = argument === undefined ? 'nothing' : argument instanceof Deferred ? 'expression' : typeName(argument)
    return name === undefined || call.named ? type : `${name} => ${type}`
  })
  const receiver = call.isMethod ? ` of ${types.shift() ?? ''}` : ''
  return fail(`${describe(call)}${receiver} is not defined for (${types.join(', ')})`, 'no-overload')
}

function candidates(call: YaqlCall, scope: YaqlScope): Overload[] {
  const all = scope.overloads(call.name.endsWith('_') ? call.name.replace(/(?<!_)_+$/, '') : call.name)
  const usable = all.filter(({ form }) => form !== (call.isMethod ? 'function' : 'method'))
  if (usable.length > 0) return usable
  const hint = call.isMethod ? `; call it as ${call.name}(value)` : `; call it as value.${call.name}()`
  return fail(`unknown ${describe(call)}${all.length > 0 && !call.named ? hint : ''}`)
}

/** Runs the first overload that fits; the library lists the more specific ones first. */
export function dispatch(call: YaqlCall, scope: YaqlScope): Datum {
  const overloads = candidates(call, scope)
  const slots = toSlots(call, overloads[0]?.takesRules === true)
  let evaluated = false
  for (const overload of overloads) {
    charge(0.5)
    const bound = bind(overload, slots)
    if (!bound) continue
    const { parameters } = overload
    if (!evaluated) {
      const lazy = new Set(parameters.flatMap(([, parameter], i) => (parameter.lazy ? (bound[i] ?? []) : [])))
      for (const slot of slots) {
        if (slot.argument !== undefined && !lazy.has(slot)) slot.argument = force(slot.argument, scope)
      }
      evaluated = true
    }
    if (parameters.every(([, type], i) => bound[i]?.every(({ argument = null }) => type.accepts(argument)))) {
      return checkSize(overload.run(takeValues(overload, bound, scope), scope))
    }
  }
  return mismatch(call, slots)
}

function takeValues(
  { parameters }: Overload,
  bound: readonly ArgumentSlot[][],
  scope: YaqlScope,
): Record<string, unknown> {
  const values: Record<string, unknown> = {}
  for (const [i, [name, parameter]] of parameters.entries()) {
    const slots = bound[i] ?? []
    const names = parameter.gathers === 'named' ? slots.map((slot) => slot.name ?? '') : []
    values[name] = parameter.take(
      slots.map(({ argument = null }) => argument),
      scope,
      names,
    )
  }
  return values
}

export function applyOperator(symbol: string, left: Datum, right: Datum, scope: YaqlScope): Datum {
  return dispatch({ name: `#operator_${symbol}`, args: [left, right], isMethod: false }, scope)
}

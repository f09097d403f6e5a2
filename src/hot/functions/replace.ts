import { type PathStep, isDict, isList, MASK, Secret, type Term, type Value } from '../value/value.ts'
import { dumps } from '../value/json.ts'
import type { Limits } from '../core/limits.ts'
import { characters, compareText, str, truthy } from '../value/python.ts'
import { quote } from '../value/quote.ts'
import { charge, stepsOf } from '../core/budget.ts'
import { childOf } from '../yaml/source-map.ts'
import { combine } from './apply.ts'
import {
  asDict,
  asText,
  joinWithin,
  FunctionError,
  namedArguments,
  takesList,
  type FunctionCall,
  type Intrinsic,
} from './call.ts'

interface Rules {
  /** Lists and maps are written as JSON. */
  readonly json?: boolean
  /** Every placeholder must appear. */
  readonly strict?: boolean
  readonly refusesEmpty?: boolean
}

/** How many times the limit on a value's size may be searched in one call. */
const SEARCH_PASSES = 16
const PIECE_COST = 16
/** Searching a text is quicker than any other pass over it. */
const SEARCH_SHARE = 0.125

export function strReplace(rules: Rules): Intrinsic {
  return {
    parse(call) {
      namedArguments(call, '{template: text, params: {placeholder: value}}', ['template', 'params'])
      checkParams(call, 'params')
    },
    evaluate: replacer('template', 'params', rules),
  }
}

export const fnReplace: Intrinsic = {
  parse(call) {
    takesList('[{placeholder: value}, text]', 2)(call)
    checkParams(call, 0)
  },
  evaluate: replacer(1, 0, {}),
}

function checkParams(call: FunctionCall, step: PathStep): void {
  if (!isDict(childOf(call.args, step))) throw new FunctionError('the params must be a map')
}

function replacer(templateStep: PathStep, paramsStep: PathStep, rules: Rules): (call: FunctionCall) => Term {
  return (call) => {
    const terms: Term[] = [call.evaluate(templateStep), call.evaluate(paramsStep)]
    const show = (key: string): string => (terms[1] instanceof Secret ? MASK : quote(key))
    return combine(terms, (template, params) => {
      const text = asText(template, 'the template')
      const entries = [...asDict(params, 'the params')].map(([key, value]): [string, string] => [
        key,
        replacement(value, rules, () => show(key)),
      ])
      const { result, unused } = substitute(text, entries, call.stack.limits)
      if (rules.strict && unused.length > 0)
        throw new FunctionError(`the template lacks ${unused.map(show).join(', ')}`)
      return result
    })
  }
}

function replacement(value: Value, rules: Rules, name: () => string): string {
  const structured = isList(value) || isDict(value)
  if (structured && !rules.json) {
    const kind = isList(value) ? 'a list' : 'a map'
    throw new FunctionError(
      `the param ${name()} must be a string or a number in this version, not ${kind}; ` +
        'str_replace writes those as JSON from heat_template_version 2015-10-15 on',
    )
  }
  const text = structured ? dumps(value, { sortKeys: true }) : str(value ?? '')
  if (rules.refusesEmpty && (text === '' || (structured && !truthy(value)))) {
    throw new FunctionError(`the param ${name()} must not be empty`)
  }
  return text
}

/** Longer placeholders go first, and what has been put in is never searched. */
function substitute(text: string, entries: [string, string][], limits: Limits): { result: string; unused: string[] } {
  const ordered = entries
    .map(([key, value]) => ({ key, value, length: characters(key).length }))
    .toSorted((a, b) => b.length - a.length || compareText(a.key, b.key))
  const unused: string[] = []
  // Even pieces are the template's own text, and odd ones are replacements.
  let pieces = [text]
  let work = 0
  for (const { key, value } of ordered) {
    if (key === '') throw new FunctionError('a placeholder cannot be empty')
    work += text.length + PIECE_COST * pieces.length
    if (work > SEARCH_PASSES * limits.valueBytes)
      throw new FunctionError('too many placeholders for a template of this size')
    charge(stepsOf(text) * SEARCH_SHARE + pieces.length / 8)
    const split = splitPieces(pieces, key, value)
    if (split.length === pieces.length) unused.push(key)
    pieces = split
  }
  return { result: joinWithin(pieces, '', limits), unused }
}

function splitPieces(pieces: readonly string[], key: string, value: string): string[] {
  const result: string[] = []
  pieces.forEach((piece, index) => {
    const parts = index % 2 === 0 ? piece.split(key) : [piece]
    parts.forEach((part, nth) => (nth === 0 ? result.push(part) : result.push(value, part)))
  })
  return result
}

import { compileRegex, type PythonRegex, type RegexFlags, type RegexMatch, type Span } from '../../regex/index.ts'
import { parseReplacement } from '../../regex/replacement.ts'
import { charge } from '../../core/budget.ts'
import { type Datum, type List, YaqlDict, mutableList, Opaque, stream, typeName } from '../types/datum.ts'
import { fail } from '../types/error.ts'
import { meter } from '../types/budget.ts'
import { type YaqlScope, type Argument, force, type Overload } from '../calls/scope.ts'
import {
  boolean,
  deferred,
  func,
  index,
  instanceOf,
  method,
  ofType,
  operator,
  optional,
  string,
  typeTest,
} from '../calls/signature.ts'
import { joinText } from '../types/size.ts'
import { codePoints } from '../types/text.ts'

class Regex extends Opaque {
  readonly type = 'regex'
  readonly compiled: PythonRegex

  constructor(pattern: string, flags?: RegexFlags) {
    super()
    const { regexes } = meter()
    const key = JSON.stringify([pattern, flags])
    if (!regexes.has(key)) charge(200 + 20 * pattern.length)
    this.compiled = regexes.get(key) ?? compileRegex(pattern, flags)
    regexes.set(key, this.compiled)
  }

  override key(): string {
    return JSON.stringify([this.compiled.pattern, this.compiled.flags])
  }

  /** As in Python, a count of 0 means all and a negative one none. */
  find(text: string, count: number): RegexMatch[] {
    const matches = this.compiled.findAll(text, meter().regex, count || Infinity)
    charge(matches.length * (1 + this.compiled.groups))
    return matches
  }
}

function describeSpan(text: string, span: Span | undefined): YaqlDict {
  const offset = (at: number | undefined): bigint =>
    BigInt(at === undefined ? -1 : codePoints(text.slice(0, at)).length)
  return new YaqlDict(
    Object.entries({ value: span?.text ?? null, start: offset(span?.start), end: offset(span?.end) }),
    true,
  )
}

type Search = Readonly<{ regexp: Regex; string: string }>

/** The selector sees the match as `$1`, its groups from `$2` on, and a named group as `$name`. */
function select(search: Search, match: RegexMatch, selector: Argument | undefined, scope: YaqlScope): Datum {
  if (selector === undefined) return match.text
  const spans = [match, ...match.groups].map((span) => describeSpan(search.string, span))
  const named = Array.from(search.regexp.compiled.names, ([name, group]) => [name, spans[group] ?? null] as const)
  return force(selector, scope.child(spans, named))
}

/** The text between the matches, with something in place of each match. */
function* interleave<T>(
  search: Search,
  count: number,
  instead: (match: RegexMatch) => Iterable<T>,
): Generator<T | string> {
  let at = 0
  for (const match of search.regexp.find(search.string, count)) {
    yield search.string.slice(at, match.start)
    yield* instead(match)
    at = match.end
  }
  yield search.string.slice(at)
}

function split(v: Search & { maxSplit: number }): List {
  return mutableList([...interleave(v, v.maxSplit, ({ groups }) => groups.map((span) => span?.text ?? null))])
}

function replace(v: Search & { repl: string; count: number }): string {
  const parts = parseReplacement(v.repl, v.regexp.compiled)
  const expand = (match: RegexMatch): string[] =>
    parts.map((part) => (typeof part === 'string' ? part : ((part === 0 ? match : match.groups[part - 1])?.text ?? '')))
  return joinText(interleave(v, v.count, expand))
}

function replaceBy(v: Search & { repl: Argument; count: number }, scope: YaqlScope): string {
  function compute(match: RegexMatch): string[] {
    const text = select(v, match, v.repl, scope) ?? ''
    return typeof text === 'string' ? [text] : fail(`a replacement must be a string, not ${typeName(text)}`)
  }
  return joinText(interleave(v, v.count, compute))
}

const regexp = instanceOf(Regex)
const regexOrPattern = ofType(
  (datum) => datum instanceof Regex || typeof datum === 'string',
  (value) => (typeof value === 'string' ? new Regex(value) : value),
)
const flag = optional(boolean, false)
const count = optional(index, 0)
const searching = { regexp, string, selector: optional(deferred) }
const matches = (text: string, regex: Regex): boolean => regex.find(text, 1).length > 0

export const REGEXES: Overload[] = [
  func(
    'regex',
    { pattern: string, ignoreCase: flag, multiLine: flag, dotAll: flag },
    ({ pattern, ...flags }) => new Regex(pattern, flags),
  ),
  operator('=~', string, regexOrPattern, matches),
  operator('!~', string, regexOrPattern, (text, regex) => !matches(text, regex)),
  method('matches', { string, regexp: string }, (v) => matches(v.string, new Regex(v.regexp))),
  method('matches', { regexp, string }, (v) => matches(v.string, v.regexp)),
  method('search', searching, (v, scope) => {
    const [match] = v.regexp.find(v.string, 1)
    return match ? select(v, match, v.selector, scope) : null
  }),
  method('searchAll', searching, (v, scope) =>
    stream(
      v.regexp
        .find(v.string, 0)
        .values()
        .map((match) => select(v, match, v.selector, scope)),
    ),
  ),
  ...[
    { regexp, string },
    { string, regexp },
  ].flatMap((operands) => [
    method<Search & { maxSplit: number }>('split', { ...operands, maxSplit: count }, split),
    method<Search & { repl: string; count: number }>('replace', { ...operands, repl: string, count }, replace),
    method<Search & { repl: Argument; count: number }>('replaceBy', { ...operands, repl: deferred, count }, replaceBy),
  ]),
  func('escapeRegex', { string }, (v) => v.string.replaceAll(/[()[\]{}?*+\-|^$\\.&~# \t-\r]/g, '\\$&')),
  typeTest('isRegex', (value) => value instanceof Regex),
]

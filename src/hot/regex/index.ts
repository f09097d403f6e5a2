import type { Limits } from '../core/limits.ts'
import { RegexBudget } from './budget.ts'
import { RegexError } from './error.ts'
import { ANY, translate } from './translate.ts'

export { RegexBudget, RegexError }

export interface RegexFlags {
  readonly ignoreCase?: boolean
  readonly multiLine?: boolean
  readonly dotAll?: boolean
}

/** Offsets are in UTF-16 units. */
export interface Span {
  readonly text: string
  readonly start: number
  readonly end: number
}

export interface RegexMatch extends Span {
  /** From group 1 on; undefined for a group that took no part. */
  readonly groups: readonly (Span | undefined)[]
}

type Native = () => RegExp

/** Built at its first use, so that the time is charged to a budget. */
function native(source: string, flags: string): Native {
  let expression: RegExp | undefined
  return () => (expression ??= new RegExp(source, flags))
}

/** A regular expression with the syntax and the meaning that Python's `re` gives it. */
export class PythonRegex {
  readonly pattern: string
  /** Python's inline flag letters. */
  readonly flags: string
  readonly groups: number
  readonly names: ReadonlyMap<string, number>
  readonly #anchored: Native
  readonly #scanning: Native
  readonly #advancing: Native

  constructor(pattern: string, flags: string) {
    const { source, ignoreCase, groups, names } = translate(pattern, flags)
    const common = ignoreCase ? 'dvi' : 'dv'
    this.pattern = pattern
    this.flags = flags
    this.groups = groups
    this.names = names
    this.#anchored = native(source, `${common}y`)
    this.#scanning = native(source, `${common}g`)
    // The whole rest of the text can follow the match only if the match is empty.
    this.#advancing = native(`(?=(?<rest>${ANY}*))(?:${source})(?!\\k<rest>)`, `${common}y`)
  }

  /** `re.match`: at the start of the text only. */
  match(text: string, budget: RegexBudget): RegexMatch | undefined {
    return budget.run(() => this.#execute(this.#anchored, text, 0))
  }

  /** `re.finditer`, up to `count` matches. */
  findAll(text: string, budget: RegexBudget, count: number = Infinity): RegexMatch[] {
    return budget.run(() => {
      const matches: RegexMatch[] = []
      while (matches.length < count) {
        const match = this.#following(text, matches.at(-1))
        if (!match) break
        matches.push(match)
      }
      return matches
    })
  }

  /** After an empty match Python first looks for a longer one in the same place. */
  #following(text: string, last: RegexMatch | undefined): RegexMatch | undefined {
    if (last?.text !== '') return this.#execute(this.#scanning, text, last?.end ?? 0)
    const step = (text.codePointAt(last.end) ?? 0) > 0xffff ? 2 : 1
    return this.#execute(this.#advancing, text, last.end) ?? this.#execute(this.#scanning, text, last.end + step)
  }

  #execute(build: Native, text: string, from: number): RegexMatch | undefined {
    const expression = build()
    expression.lastIndex = from
    const found = expression.exec(text)
    if (!found) return undefined
    const groups = Array.from({ length: this.groups }, (_, i): Span | undefined => {
      const range = found.indices?.groups?.[`g${i + 1}`]
      return range && { text: text.slice(...range), start: range[0], end: range[1] }
    })
    return { text: found[0], start: found.index, end: found.index + found[0].length, groups }
  }
}

/** Throws a RegexError for a pattern that Python rejects. */
export function compileRegex(pattern: string, flags: RegexFlags = {}): PythonRegex {
  return new PythonRegex(
    pattern,
    (flags.ignoreCase ? 'i' : '') + (flags.multiLine ? 'm' : '') + (flags.dotAll ? 's' : ''),
  )
}

/** Heat's `allowed_pattern`: the first match at the start must reach the end, so `a|ab` does not allow "ab". */
export function matchesWhole(regex: PythonRegex, text: string, limits: Limits): boolean {
  return regex.match(text, new RegexBudget(limits.regexMillis))?.end === text.length
}

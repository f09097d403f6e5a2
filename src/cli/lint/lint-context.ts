import { type PathStep, isDict, isList, type Term } from '../../hot/value/value.ts'
import type { Problem } from '../../hot/core/template-error.ts'
import type { Template } from '../../hot/template/template.ts'

/** A map with one key, which is how every function is written. */
export interface Call {
  readonly name: string
  readonly args: Term
  /** Where the map is in the template. */
  readonly path: readonly PathStep[]
}

/** One template as it is written. */
export interface LintContext {
  readonly template: Template
  readonly calls: readonly Call[]
  /** The text that `get_file` gives for a name in this template. */
  file(name: string): string | undefined
}

export type Rule = (context: LintContext) => Problem[]

export function callsIn(term: Term, path: readonly PathStep[], found: Call[] = []): Call[] {
  if (!isDict(term) && !isList(term)) return found
  for (const [step, item] of term.entries()) {
    if (isDict(term) && term.size === 1) found.push({ name: String(step), args: item, path })
    callsIn(item, [...path, step], found)
  }
  return found
}

/** The parameter or resource that a call such as `get_param` or `get_attr` names. */
export function subjectOf({ args }: Call): Term | undefined {
  return isList(args) ? args[0] : args
}

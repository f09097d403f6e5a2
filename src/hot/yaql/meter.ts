import type { Limits } from '../limits.ts'
import { type PythonRegex, RegexBudget } from '../regex.ts'
import { fail } from './error.ts'

/** Heat's limits apply to one collection or value at a time; this one bounds a whole evaluation. */
const MAX_STEPS = 2_000_000
const MAX_DEPTH = 400
const REGEX_MATCHES = 5

interface Meter {
  readonly limits: Limits
  readonly regex: RegexBudget
  readonly regexes: Map<string, PythonRegex>
  steps: number
  depth: number
}

// Evaluation is synchronous, so one meter at a time serves every hash, comparison and iterator.
let current: Meter | undefined

export function metered<T>(limits: Limits, task: () => T): T {
  const regex = new RegexBudget(limits.regexMillis, limits.regexMillis * REGEX_MATCHES)
  current = { limits, regex, regexes: new Map(), steps: 0, depth: 0 }
  try {
    return task()
  } finally {
    current = undefined
  }
}

export function meter(): Meter {
  if (!current) throw new Error('no yaql evaluation is running')
  return current
}

export function spend(steps: number = 1): void {
  if ((meter().steps += steps) > MAX_STEPS) fail(`the expression takes more than ${MAX_STEPS} steps`, 'limit')
}

export function spendOnText(text: string): string {
  spend(1 + text.length / 8)
  return text
}

export function nested<T>(task: () => T): T {
  const state = meter()
  spend()
  try {
    if (++state.depth > MAX_DEPTH) fail(`calls or values nest more than ${MAX_DEPTH} deep`, 'limit')
    return task()
  } finally {
    state.depth--
  }
}

export function checkCount(count: number): void {
  const limit = meter().limits.yaqlIterators
  if (limit >= 0 && count > limit) fail(`a collection has more than ${limit} items, the yaql iteration limit`, 'limit')
}

/** The memory quota; without one, the limit on any function's result. */
export function quota(): number {
  const { yaqlMemory, valueBytes } = meter().limits
  return yaqlMemory > 0 ? yaqlMemory : valueBytes
}

export function checkBytes(bytes: number): void {
  if (bytes > quota()) fail(`a value needs more than ${quota()} bytes, the yaql memory quota`, 'limit')
}

import { type Limits, nameLimit } from '../../core/limits.ts'
import { type PythonRegex, RegexBudget } from '../../regex/index.ts'
import { charge } from '../../core/budget.ts'
import { fail } from './error.ts'

const MAX_DEPTH = 400

interface YaqlMeter {
  readonly limits: Limits
  readonly regex: RegexBudget
  readonly regexes: Map<string, PythonRegex>
  depth: number
}

// Evaluation is synchronous, so one meter at a time serves every hash, comparison and iterator.
let current: YaqlMeter | undefined

export function metered<T>(limits: Limits, task: () => T): T {
  current = { limits, regex: new RegexBudget(limits.regexMillis), regexes: new Map(), depth: 0 }
  try {
    return task()
  } finally {
    current = undefined
  }
}

export function meter(): YaqlMeter {
  if (!current) throw new Error('no yaql evaluation is running')
  return current
}

export function chargeForText(text: string): string {
  charge(1 + text.length / 8)
  return text
}

export function nested<T>(task: () => T): T {
  const state = meter()
  charge()
  try {
    if (++state.depth > MAX_DEPTH) fail(`calls or values nest more than ${MAX_DEPTH} deep`, 'limit')
    return task()
  } finally {
    state.depth--
  }
}

export function checkCount(count: number): void {
  const limit = meter().limits.yaqlIterators
  if (limit >= 0 && count > limit)
    fail(`a collection has more than ${limit} items, the yaql iteration limit ${nameLimit('yaqlIterators')}`, 'limit')
}

/** The memory quota; without one, the limit on any function's result. */
function quota(): number {
  const { yaqlMemory, valueBytes } = meter().limits
  return yaqlMemory > 0 ? yaqlMemory : valueBytes
}

export function checkBytes(bytes: number): void {
  if (bytes > quota())
    fail(`a value needs more than ${quota()} bytes, the yaql memory quota ${nameLimit('yaqlMemory')}`, 'limit')
}

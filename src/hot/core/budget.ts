import { type Limits, nameLimit } from './limits.ts'
import { type Place, TemplateError } from './template-error.ts'
import type { Term } from '../value/value.ts'
import { measureBy } from '../value/size.ts'

// A step is about a third of a microsecond of work. Counting steps gives the same verdict on a busy machine as on an idle one.

/** The total budget grows by this much for each resource, so that a large stack is not refused for its size. */
const STEPS_PER_RESOURCE = 250

/**
 * This is not a TemplateError, so that code which collects errors does not continue after it. `withTotalBudget`
 * converts it.
 */
export class BudgetExceeded extends Error {
  place: Place | undefined
}

interface Meter {
  readonly limits: Limits
  readonly credited: Set<object>
  total: number
  expression: number
}

// Evaluation is synchronous, so one meter at a time serves every function, however deep.
let current: Meter | undefined

/** Runs a task within `totalSteps`, or within what is left of the total that is already running. */
export function withTotalBudget<T>(limits: Limits, task: () => T): T {
  if (current) return task()
  current = { limits, credited: new Set(), total: limits.totalSteps, expression: Infinity }
  try {
    return task()
  } catch (error) {
    throw error instanceof BudgetExceeded ? TemplateError.at(error.place, error.message) : error
  } finally {
    current = undefined
  }
}

/** Runs a task within `expressionSteps`. The outputs of nested stacks that it reads count only towards the total. */
export function withExpressionBudget<T>(limits: Limits, task: () => T): T {
  const meter = current
  if (!meter) return withTotalBudget(limits, () => withExpressionBudget(limits, task))
  const outer = meter.expression
  meter.expression = limits.expressionSteps
  try {
    return task()
  } finally {
    meter.expression = outer
  }
}

/** Adds to the total for a stack's resources, once for each `owner`. */
export function addResourceBudget(owner: object, resources: number): void {
  if (!current || current.credited.has(owner)) return
  current.credited.add(owner)
  current.total += resources * STEPS_PER_RESOURCE
}

export function charge(steps: number = 1): void {
  if (!current) return
  const { expressionSteps, totalSteps } = current.limits
  if ((current.expression -= steps) < 0) {
    throw new BudgetExceeded(
      `this expression's work is past the limit of ${expressionSteps} steps ${nameLimit('expressionSteps')}`,
    )
  }
  if ((current.total -= steps) < 0) {
    throw new BudgetExceeded(
      `the stack's functions and constraints together work past the limit of ${totalSteps} steps and ${STEPS_PER_RESOURCE} a resource ${nameLimit('totalSteps')}`,
    )
  }
}

/** Gives this place to a BudgetExceeded error that has none yet. */
export function locateBudgetError<T>(locate: () => Place, task: () => T): T {
  try {
    return task()
  } catch (error) {
    if (error instanceof BudgetExceeded) error.place ??= locate()
    throw error
  }
}

/** The steps in one pass over a term. */
export const stepsOf: (term: Term) => number = measureBy({ node: 0.5, textCharacter: 1 / 512, keyCharacter: 0 })

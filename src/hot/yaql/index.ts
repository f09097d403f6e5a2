import type { Limits } from '../core/limits.ts'
import type { Value } from '../value/value.ts'
import { fromValue, toValue } from './types/convert.ts'
import { YaqlDict } from './types/datum.ts'
import { evaluate, located } from './evaluator.ts'
import { LIBRARY } from './library/index.ts'
import { metered } from './types/budget.ts'
import { type Node, parse } from './syntax/parser.ts'
import { YaqlScope } from './calls/scope.ts'
import { checkSize } from './types/size.ts'

export { YaqlError } from './types/error.ts'

export interface YaqlExpression {
  readonly source: string
  readonly root: Node
}

/** Throws a YaqlError for bad syntax. As in Heat, an unknown function fails only when it is called. */
export function parseYaql(expression: string): YaqlExpression {
  return { source: expression, root: parse(expression) }
}

/** The expression sees `data` as `$.data`. Every failure is a YaqlError with a position; the caller limits the work. */
export function evaluateYaql({ root }: YaqlExpression, data: Value, limits: Limits): Value {
  return located(root.position, () => {
    const input = metered(limits, () => new YaqlDict([['data', fromValue(data)]]))
    return metered(limits, () => toValue(checkSize(evaluate(root, new YaqlScope(LIBRARY).child([input])))))
  })
}

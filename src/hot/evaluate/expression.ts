import type { Expression, Scope } from '../core/definition.ts'
import type { Evaluator, Path } from './evaluator.ts'
import { TemplateError } from '../core/template-error.ts'
import { truthy, typeName } from '../value/python.ts'
import { isDict, reveal, UNKNOWN, type Term } from '../value/value.ts'
import { addResourceBudget, charge, stepsOf, withTotalBudget } from '../core/budget.ts'

/** The caller also walks the result, which is charged at this share of a full pass. */
const RESULT_SHARE = 0.2

export function bindExpression(evaluator: Evaluator, written: Term, path: Path): Expression {
  const { version, stack } = evaluator
  const evaluate = (scope: Scope): Term => {
    addResourceBudget(evaluator, stack.resources.size + 1)
    const result = evaluator.evaluate(written, path, { functions: version.functions, scope })
    evaluator.located(path, () => charge(stepsOf(result) * RESULT_SHARE))
    return result
  }
  return {
    evaluate: (scope) => withTotalBudget(stack.limits, () => evaluate(scope)),
    locate: (inner = []) => evaluator.locate([...path, ...inner]),
  }
}

/** For a key that holds a map, or a function that gives one. */
export function bindDictExpression(evaluator: Evaluator, written: Term, path: Path): Expression {
  const expression = bindExpression(evaluator, written, path)
  return {
    ...expression,
    evaluate(scope) {
      const term = expression.evaluate(scope)
      if (term === UNKNOWN || isDict(term)) return term
      const value = reveal(term)
      if (isDict(value)) return term
      if (!truthy(value)) return new Map()
      throw TemplateError.at(expression.locate(), `this must give a map, not ${typeName(value)}`)
    },
  }
}

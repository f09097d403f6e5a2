import type { Expression } from './definition.ts'
import type { Evaluator, Path } from './evaluator.ts'
import { TemplateError } from './problem.ts'
import { truthy, typeName } from './python.ts'
import { isDict, reveal, UNKNOWN, type Term } from './value.ts'

export function bindExpression(evaluator: Evaluator, written: Term, path: Path): Expression {
  return {
    evaluate: (scope) => evaluator.evaluate(written, path, { vocabulary: evaluator.version.functions, scope }),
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

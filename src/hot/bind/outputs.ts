import type { Expression, Scope } from '../core/definition.ts'
import type { Evaluator, Path } from '../evaluate/evaluator.ts'
import { bindExpression } from '../evaluate/expression.ts'
import type { Diagnostics } from '../core/diagnostics.ts'
import { StaticChecker } from '../evaluate/static-check.ts'
import { typeName } from '../value/python.ts'
import { concealLiterals } from '../template/secret-template.ts'
import { didYouMean } from '../core/suggest.ts'
import type { Template } from '../template/template.ts'
import { isDict, UNKNOWN, type Term, type Value } from '../value/value.ts'

/** Heat refuses an unknown key in an output only when the template is `nested`. */
export function bindOutputs(
  { outputs, secret }: Template,
  nested: boolean,
  evaluator: Evaluator,
  diagnostics: Diagnostics,
): Map<string, Expression> {
  const { words, format, hasConditions, functions } = evaluator.version
  const keys = [words.value, words.description, ...(hasConditions ? [words.condition] : [])]
  return new Map(
    [...outputs].map(([name, output]) => {
      const path = [words.outputs, name]
      if (nested && format === 'hot' && isDict(output)) {
        diagnostics.checkKeys(output, keys, 'output key', (key) => evaluator.locate([...path, key]))
      }
      const written = readValue(output, path, evaluator, diagnostics)
      const expression = bindExpression(evaluator, written, [...path, words.value])
      const evaluate = (scope: Scope): Term => concealLiterals(written, expression.evaluate(scope), functions)
      return [name, secret ? { ...expression, evaluate } : expression]
    }),
  )
}

function readValue(output: Value, path: Path, evaluator: Evaluator, diagnostics: Diagnostics): Term {
  const { words, hasConditions } = evaluator.version
  const value = isDict(output) ? output.get(words.value) : undefined
  if (!isDict(output) || value === undefined) {
    const hint = isDict(output) ? [...output.keys()].map((key) => didYouMean(key, [words.value])).find(Boolean) : ''
    const fault = isDict(output)
      ? `has no "${words.value}"`
      : `must be a map with a "${words.value}", not ${typeName(output)}`
    diagnostics.add(evaluator.locate(path), `the output ${fault}.${hint ?? ''}`)
    return UNKNOWN
  }
  const checker = new StaticChecker(evaluator, diagnostics)
  const enabled = checker.decide(hasConditions ? (output.get(words.condition) ?? null) : null, [
    ...path,
    words.condition,
  ])
  if (enabled === false) return null
  checker.expression(value, [...path, words.value], { validate: true, undecided: enabled === UNKNOWN })
  return enabled === UNKNOWN ? UNKNOWN : value
}

import { didYouMean } from '../core/suggest.ts'
import { hasSecret, type Term, type TermDict } from '../value/value.ts'
import { charge } from '../core/budget.ts'
import { evaluateYaql, parseYaql, YaqlError, type YaqlExpression } from '../yaql/index.ts'
import { combine } from './apply.ts'
import { asText, FunctionError, namedArguments, type FunctionCall, type Intrinsic } from './call.ts'

const KEYS = ['expression', 'data']

/** By the call's arguments as written, which every stack made from one template shares. */
const parsed = new WeakMap<TermDict, YaqlExpression>()

function argumentsOf(call: FunctionCall): TermDict {
  return namedArguments(call, '{expression: text, data: value}', ['expression'])
}

function compile(args: TermDict, text: string): YaqlExpression {
  if (!parsed.has(args)) charge(text.length / 2)
  const expression = parsed.get(args) ?? parseYaql(text)
  if (args.get('expression') === text) parsed.set(args, expression)
  return expression
}

/** yaql's messages quote the data. */
function guarded<T>(inputs: Term, work: () => T): T {
  try {
    return work()
  } catch (error) {
    if (!(error instanceof YaqlError)) throw error
    throw new FunctionError(
      hasSecret(inputs) ? 'the expression failed; the reason is withheld because its data is secret' : error.message,
    )
  }
}

export const yaql: Intrinsic = {
  parse(call) {
    const unknown = [...argumentsOf(call).keys()].find((key) => !KEYS.includes(key))
    if (unknown !== undefined) throw new FunctionError(`unknown argument "${unknown}".${didYouMean(unknown, KEYS)}`)
  },
  validate(call) {
    const args = argumentsOf(call)
    const text = args.get('expression')
    if (typeof text === 'string') guarded(text, () => compile(args, text))
    else if (!call.isCall(text)) throw new FunctionError('the expression must be a string')
  },
  evaluate(call) {
    const args = argumentsOf(call)
    const inputs: Term[] = [call.evaluate('expression'), args.has('data') ? call.evaluate('data') : new Map()]
    return combine(inputs, (text, data) =>
      guarded(inputs, () => evaluateYaql(compile(args, asText(text, 'the expression')), data, call.stack.limits)),
    )
  },
}

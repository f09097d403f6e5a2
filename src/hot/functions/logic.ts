import { equal, isList, UNKNOWN, type Term } from '../value/value.ts'
import { apply } from './apply.ts'
import { takesList, usage, type FunctionCall, type Intrinsic, type Truth } from './call.ts'

function choose(call: FunctionCall): number | typeof UNKNOWN {
  const truth = call.test(0)
  return truth === UNKNOWN ? UNKNOWN : truth ? 1 : 2
}

export const ifElse: Intrinsic = { parse: takesList('[condition, value if true, value if false]', 3), choose }

/** With no third argument, a false condition removes the enclosing item. */
export const ifOptionalElse: Intrinsic = {
  parse: takesList('[condition, value if true] or [condition, value if true, value if false]', 2, 3),
  choose,
}

export const equals: Intrinsic = {
  parse: takesList('[value, value]', 2),
  evaluate: (call) => apply(call, [0, 1], equal),
}

function negate(call: FunctionCall, condition: Term): Truth {
  const truth = call.holds(condition)
  return truth === UNKNOWN ? UNKNOWN : !truth
}

export const not: Intrinsic = {
  parse({ args }) {
    if (args === null) throw usage('condition')
  },
  evaluate: (call) => negate(call, call.evaluate()),
}

export const fnNot: Intrinsic = {
  parse: takesList('[condition]', 1),
  evaluate: (call) => negate(call, call.evaluate(0)),
}

/** Names after the first `decisive` condition are not looked up. */
function junction(decisive: boolean): Intrinsic {
  return {
    parse: takesList('[condition, condition, ...]', 2, Infinity),
    evaluate(call) {
      const conditions = call.evaluate()
      let result: Truth = !decisive
      for (const condition of isList(conditions) ? conditions : []) {
        const truth = call.holds(condition)
        if (truth === decisive) return decisive
        if (truth === UNKNOWN) result = UNKNOWN
      }
      return result
    },
  }
}

export const and = junction(false)
export const or = junction(true)

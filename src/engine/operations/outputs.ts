import type { StackDefinition } from '../../hot/core/definition.ts'
import { sizeOf } from '../../hot/value/size.ts'
import type { Term } from '../../hot/value/value.ts'
import { checkOutputsSize } from '../limits/size-limit.ts'
import type { OperationContext } from '../context/operation-context.ts'
import { toFailure } from '../model/failure.ts'
import type { StackNode } from '../graph/graph.ts'
import { AttributeResolver } from '../graph/attribute-resolver.ts'
import { isTransient } from '../context/job-context.ts'
import type { Outputs } from '../state/state.ts'
import { Walk } from '../graph/walk.ts'

export async function readOutputs<C>({ run, cancellation }: OperationContext<C>, root: StackNode<C>): Promise<Outputs> {
  const reader = new AttributeResolver(run, 'fresh')
  const errors = new Map<string, string>()
  const entries = [...root.stack.outputs].map(async ([name, expression]): Promise<[string, Term][]> => {
    try {
      return [
        [name, await run.retry(`outputs.${name}`, cancellation.draining, () => reader.evaluate(expression, root))],
      ]
    } catch (error) {
      cancellation.draining.throwIfAborted()
      if (isTransient(error)) throw error
      errors.set(name, toFailure(error).message)
      return []
    }
  })
  const values = new Map((await Promise.all(entries)).flat())
  run.sizeLimit.check()
  checkOutputsSize(sizeOf(values), run.shop.limits)
  return { values, errors }
}

/** The outputs of a stack as it stands, after an operation that changed its objects without converging. */
export async function rereadOutputs<C>(
  effort: OperationContext<C>,
  stack: StackDefinition,
): Promise<Outputs | undefined> {
  const { run, cancellation } = effort
  const nothing = async (): Promise<void> => undefined
  const walk = new Walk(
    run,
    { mode: 'steady', planning: true, adopt: new Map(), marks: [] },
    {
      draining: cancellation.draining,
      leaf: async (node): Promise<void> => void (node.instance = run.state.at(node.path).at(-1)),
      before: nothing,
      enter: nothing,
      leave: nothing,
      afterBatch: nothing,
      failed: (): void => undefined,
    },
  )
  const root = walk.root(stack)
  return (await walk.visit(root)) ? readOutputs(effort, root) : undefined
}

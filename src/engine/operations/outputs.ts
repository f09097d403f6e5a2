import type { StackDefinition } from '../../hot/core/definition.ts'
import { sizeOf } from '../../hot/value/size.ts'
import type { Term } from '../../hot/value/value.ts'
import type { OperationContext } from '../context/operation-context.ts'
import type { Outputs } from '../format/documents.ts'
import { AttributeResolver } from '../graph/attribute-resolver.ts'
import type { StackNode } from '../graph/graph.ts'
import { rebuildGraph } from '../graph/rebuild-graph.ts'
import { checkOutputsSize } from '../limits/size-limit.ts'
import { isTransient, toFailure } from '../model/failure.ts'

export async function readOutputs(context: OperationContext, root: StackNode): Promise<Outputs> {
  const { cancellation } = context
  const reader = new AttributeResolver(context, 'fresh')
  const errors = new Map<string, string>()
  const entries = [...root.stack.outputs].map(async ([name, expression]): Promise<[string, Term][]> => {
    try {
      return [
        [
          name,
          await context.activity.retry(`outputs.${name}`, cancellation.draining, () =>
            reader.evaluate(expression, root),
          ),
        ],
      ]
    } catch (error) {
      cancellation.draining.throwIfAborted()
      if (isTransient(error)) throw error
      errors.set(name, toFailure(error).message)
      return []
    }
  })
  const values = new Map((await Promise.all(entries)).flat())
  context.sizeLimit.check()
  checkOutputsSize(sizeOf(values), context.limits)
  return { values, errors }
}

/** The outputs of a stack as it stands, after an operation that changed its objects without converging. */
export async function rereadOutputs(context: OperationContext, stack: StackDefinition): Promise<Outputs | undefined> {
  const { root, complete } = await rebuildGraph(context, stack, context.cancellation.draining)
  return complete ? readOutputs(context, root) : undefined
}

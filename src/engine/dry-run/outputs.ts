import { TemplateError } from '../../hot/core/template-error.ts'
import { mapLeaves, reveal, type Term, type TermDict, UNKNOWN } from '../../hot/value/value.ts'
import type { JobContext } from '../context/job-context.ts'
import { AttributeResolver } from '../graph/attribute-resolver.ts'
import type { StackNode } from '../graph/graph.ts'
import { Failure } from '../model/failure.ts'

/** The outputs that the planned operation would end with, as far as they are known. One that is in error is absent. */
export async function plannedOutputs(context: JobContext, root: StackNode): Promise<TermDict> {
  const { record, secrets } = context.state
  const resolver = new AttributeResolver(context, 'fresh')
  // The operator gives a new stack another id than this dry run did, unless it is a renamed one.
  const withoutNewId = (leaf: Term): Term => {
    const value = reveal(leaf)
    return record.serial === 0 &&
      record.stackName === undefined &&
      typeof value === 'string' &&
      value.includes(record.stackId)
      ? UNKNOWN
      : leaf
  }
  const outputs = new Map<string, Term>()
  for (const [name, expression] of root.stack.outputs) {
    try {
      outputs.set(name, mapLeaves(await resolver.evaluate(expression, root), withoutNewId))
    } catch (error) {
      if (error instanceof Failure) outputs.set(name, UNKNOWN)
      else if (!(error instanceof TemplateError)) throw error
    }
  }
  return secrets.markOutputs(outputs)
}

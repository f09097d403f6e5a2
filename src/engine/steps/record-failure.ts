import type { OperationContext } from '../context/operation-context.ts'
import type { FailureLocation } from '../model/failure-report.ts'
import { Failure, Forbidden } from '../model/failure.ts'
import { ancestors, type ResourceNode } from '../graph/graph.ts'
import { newInstanceFor } from '../graph/evaluate-resource.ts'

export function failureLocationOf<C>({ path, definition }: ResourceNode<C>, error: unknown): FailureLocation {
  const property = error instanceof Failure ? error.details.property : undefined
  const place = property === undefined ? definition.place : definition.properties.locate([property])
  return { path, type: definition.declaredType, place }
}

/** Records a node's failure on it and on the stacks around it. `acting` says that a hook was working on its object. */
export function recordFailure<C>(
  effort: OperationContext<C>,
  node: ResourceNode<C>,
  error: unknown,
  { acting }: { acting: boolean },
): void {
  const { run } = effort
  const { state } = run
  const { path } = node
  const report = effort.fail(error, failureLocationOf(node, error))
  effort.windDown()
  if (!report) return
  if (error instanceof Forbidden) state.addEvent(path, 'UPDATE_FAILED', report.message, true)
  else {
    const blamed =
      state.at(path).at(-1) ?? newInstanceFor(run, node, { properties: new Map(), metadata: null, pins: new Map() })
    if (acting || (!blamed.intended && !blamed.ready)) blamed.broken = true
    state.promote(blamed)
    run.transition(blamed, blamed.ready ? 'UPDATE' : 'CREATE', 'FAILED', report.message)
  }
  for (const { instance: outer } of ancestors(node)) {
    if (!outer || outer.status === 'FAILED') continue
    const reason = `${path}: ${report.message}`
    state.touch(Object.assign(outer, { action: outer.ready ? 'UPDATE' : 'CREATE', status: 'FAILED', reason }))
  }
}

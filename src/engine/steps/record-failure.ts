import { setResourceStatus } from '../context/activity.ts'
import type { OperationContext } from '../context/operation-context.ts'
import { newInstanceFor } from '../graph/evaluate-resource.ts'
import { ancestors, type ResourceNode } from '../graph/graph.ts'
import { isReady } from '../machine/instance-phase.ts'
import type { Instance, ResourceAction } from '../machine/instance.ts'
import type { FailureLocation } from '../model/failure-report.ts'
import { Failure, Forbidden } from '../model/failure.ts'

export function failureLocationOf({ path, definition }: ResourceNode, error: unknown): FailureLocation {
  const property = error instanceof Failure ? error.details.property : undefined
  const place = property === undefined ? definition.place : definition.properties.locate([property])
  return { path, type: definition.declaredType, place }
}

/** Records a node's failure on it and on the stacks around it. `acting` says that its object was being changed. */
export function recordFailure(
  context: OperationContext,
  node: ResourceNode,
  error: unknown,
  { acting }: { acting: boolean },
): void {
  const { state } = context
  const { path } = node
  const report = context.failures.add(error, failureLocationOf(node, error))
  context.failures.windDown()
  if (!report) return
  if (error instanceof Forbidden)
    state.addEvent(path, 'UPDATE_FAILED', report.message, true, false, error.details.restricted)
  else {
    const instance =
      state.at(path).at(-1) ?? newInstanceFor(context, node, { properties: new Map(), metadata: null, pins: new Map() })
    if (acting || instance.phase === 'planned') instance.failed = true
    state.promote(instance)
    setResourceStatus(context, instance, isReady(instance) ? 'UPDATE' : 'CREATE', 'FAILED', report.message)
  }
  for (const { instance: outer } of ancestors(node)) {
    if (!outer || outer.status === 'FAILED') continue
    const reason = `${path}: ${report.message}`
    state.touch(Object.assign(outer, { action: isReady(outer) ? 'UPDATE' : 'CREATE', status: 'FAILED', reason }))
    state.addEvent(outer, `${outer.action}_FAILED`, reason, false)
  }
}

/** Records the failure of a step that was working on this instance's object. */
export function failInstance(
  context: OperationContext,
  instance: Instance,
  error: unknown,
  action: ResourceAction = instance.action,
): void {
  const report = context.failures.add(error, { path: instance.path, type: instance.declaredType })
  if (report && !(error instanceof Forbidden)) setResourceStatus(context, instance, action, 'FAILED', report.message)
}

import type { StackInput } from '../../hot/core/definition.ts'
import type { StackContext } from '../context/stack-context.ts'
import { forward } from '../machine/next-operation.ts'
import type { DesiredState } from '../model/desired-state.ts'
import { type Compiled, Revisions } from '../stack/revisions.ts'
import type { OperationSpec } from '../stack/transitions.ts'

/** The part of a desired state that decides what a create or an update does. */
export type DesiredInput<C> = Pick<DesiredState<C>, 'cloud' | 'policy' | 'adoptData'> & { readonly input: StackInput }

/** Validates the input as the operator does, and gives the operation that it would start for it. Throws TemplateError. */
export function operationFor<C>(
  context: StackContext,
  given: DesiredInput<C>,
  hasCloud: boolean,
): { readonly spec: OperationSpec; readonly compiled: Compiled } {
  const desired = { ...given, generation: 0, notReady: undefined, requests: new Map(), deleting: false }
  const revisions = new Revisions(context)
  revisions.take(desired)
  const { current } = revisions
  context.state.secrets.noticeDesire(desired, current)
  const fault = revisions.fault(hasCloud)
  if (fault !== undefined || !current) throw fault
  return { spec: forward(context, desired, current).opening, compiled: revisions.compile(current.revision) }
}

import type { StackInput } from '../../hot/core/definition.ts'
import { isKnown } from '../../hot/value/value.ts'
import type { StackContext } from '../context/stack-context.ts'
import { toInput } from '../machine/next-operation.ts'
import type { InputSpec } from '../machine/operation.ts'
import type { DesiredState } from '../model/desired-state.ts'
import { unusedAdoptData } from '../stack/facts.ts'
import { Revisions } from '../stack/revisions.ts'
import type { Validated } from '../validate/validate.ts'

/** The part of a desired state that decides what a create or an update does. */
export type DesiredInput<C> = Pick<DesiredState<C>, 'cloud' | 'policy' | 'adoptData'> & { readonly input: StackInput }

/** Validates the input as the operator does, and gives the operation that it would start for it. Throws TemplateError. */
export function operationFor<C>(
  context: StackContext,
  given: DesiredInput<C>,
  hasCloud: boolean,
): { readonly spec: InputSpec; readonly compile: () => Validated; readonly isNewInput: boolean } {
  const desired = { ...given, generation: 0, notReady: undefined, requests: new Map(), deleting: false }
  const revisions = new Revisions(context)
  // A value that is not known yet cannot be stored, so a new random text stands for it in the revision's name.
  const parameters = [...given.input.parameters].map(
    ([name, term]) => [name, isKnown(term) ? term : context.random.uuid()] as const,
  )
  revisions.take({ ...desired, input: { ...given.input, parameters: new Map(parameters) } })
  const current = (revisions.current &&= { ...revisions.current, source: given.input })
  context.state.secrets.noticeDesire(desired, current)
  const error = revisions.errorOfInput(hasCloud)
  if (error !== undefined || !current) throw error
  const { state } = context
  const { spec } = toInput(state.record, desired, current, { unusedAdoptData: () => unusedAdoptData(state, desired) })
  return {
    spec,
    compile: () => revisions.compile(current.revision, hasCloud && !state.record.cloud),
    isNewInput: current.key !== state.record.attempted,
  }
}

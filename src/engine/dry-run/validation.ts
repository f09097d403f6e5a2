import type { Validated } from '../validate/validate.ts'
import { type DesiredInput, operationFor } from './desired-input.ts'
import { scratchContext, type ScratchOptions } from './scratch-context.ts'

export interface ValidationOptions<C> extends Omit<ScratchOptions<C>, 'documents'> {
  readonly desired: Omit<DesiredInput<C>, 'cloud'>
  /** The spec names credentials. */
  readonly hasCloud: boolean
}

/** The checks that the operator makes of a new HeatStack before it logs in. Throws TemplateError, with secrets masked. */
export function dryRunValidation<C>(options: ValidationOptions<C>): Validated {
  const context = scratchContext({ ...options, documents: new Map() })
  try {
    const compiled = operationFor(context, { ...options.desired, cloud: undefined }, options.hasCloud).compile()
    return { ...compiled, warnings: context.state.secrets.mask(compiled.warnings) }
  } catch (error) {
    throw context.state.secrets.maskError(error)
  }
}

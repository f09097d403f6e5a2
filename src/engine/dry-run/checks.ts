import { login } from '../context/connect.ts'
import { createJobContext } from '../context/job-context.ts'
import { checkLookups } from '../stack/preflight.ts'
import type { Validated } from '../validate/validate.ts'
import { type DesiredInput, operationFor } from './desired-input.ts'
import { scratchContext, type ScratchOptions } from './scratch-context.ts'

export interface ChecksOptions<C> extends ScratchOptions<C> {
  readonly desired: DesiredInput<C>
  readonly signal: AbortSignal
}

/** The operator's checks of an input, also those against the cloud, without a plan. Throws what would stop it, masked. */
export async function dryRunChecks<C>(options: ChecksOptions<C>): Promise<Validated> {
  const { desired, signal } = options
  const stack = scratchContext(options)
  try {
    const connection = await login(stack, desired.cloud, signal)
    const validated = operationFor(stack, desired, connection !== undefined).compile()
    await checkLookups(createJobContext(stack, connection, { signal, forceSignal: signal }), validated)
    return validated
  } catch (error) {
    throw stack.state.secrets.maskError(error)
  }
}

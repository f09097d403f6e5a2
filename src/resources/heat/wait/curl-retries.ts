import type { ResourceData } from '../../../engine/resource/context.ts'
import type { Term } from '../../../hot/value/value.ts'
import { keepAddress } from './handle-signals.ts'

/**
 * The shell draws a key for each run, and curl repeats it with each retry, so the signal counts once. The text has no
 * quotes, and no space in the substitution, because templates paste the command anywhere. Old guests' curl would refuse
 * `--retry-connrefused`.
 */
const OPTIONS = '--retry 8 -H Idempotency-Key:$(cat</proc/sys/kernel/random/uuid) '

/** Only a new handle gets retries: `curl_cli` goes into user data, and a change there would replace the server. */
export function keepCommand(handle: Pick<ResourceData, 'address' | 'data'>): Record<string, Term> {
  return { ...(!handle.data.has('url') && { retries: true }), ...keepAddress(handle) }
}

/** Empty, or options with a space after them. */
export function retryOptions({ data }: Pick<ResourceData, 'data'>): string {
  return data.has('retries') ? OPTIONS : ''
}

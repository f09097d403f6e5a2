import { Failure } from '../../engine/model/failure.ts'
import { hasStatus } from '../cloud/cloud-failure.ts'
import type { HookContext } from './hook-context.ts'

/** The signal URL of this stack or another ends in a namespace, a stack's name and a token. */
const TRUSTED_SIGNAL_URL = /^trust\+(?=https?:\/\/[^?#]+\/[\da-z-]+\/[\da-z.-]+\/[\da-f]{64}\/?$)/

/**
 * For a URL that begins with `trust+`, Aodh and Zaqar make a Keystone trust, which an application credential may not do.
 * Templates add it because Heat's `signal_url` needs a token. The operator's needs none.
 */
export function withoutNeedlessTrust(url: string): string {
  return url.replace(TRUSTED_SIGNAL_URL, '')
}

/**
 * Sends a request for which the service makes a trust in Keystone. The service reports Keystone's refusal as a fault of
 * its own, which would be tried again until the time-out. `isMade` asks whether the request took effect after all.
 */
export async function withTrust<T>(
  { cloud }: HookContext,
  request: () => Promise<T>,
  isMade: () => Promise<boolean>,
): Promise<T> {
  try {
    return await request()
  } catch (error) {
    if (!cloud.delegated || !hasStatus(error, 403, 500, 503) || (await isMade().catch(() => true))) throw error
    throw new Failure('Credentials', `${error.message}. It needs a trust, which these credentials may not make.`, {
      requestId: error.details.requestId,
      hint: 'Keystone refuses trusts to application credentials and to other trusts. Give the stack a user and a password.',
    })
  }
}

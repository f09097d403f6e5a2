import { Failure } from '../../engine/model/failure.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { CloudFailure } from '../cloud/cloud-failure.ts'
import { textsOf } from '../common/response.ts'
import { STATES } from './alarm-properties.ts'

/** The signal URL of this stack or another ends in a namespace, a stack's name and a token. */
const TRUSTED_SIGNAL_URL = /^trust\+(?=https?:\/\/[^?#]+\/[\da-z-]+\/[\da-z.-]+\/[\da-f]{64}\/?$)/
/** Keystone says "not allowed for managing trusts" or "cannot manage trusts", depending on its release. */
const TRUST_REFUSED = /manag(e|ing) trusts/i

/**
 * For an action that begins with `trust+`, Aodh makes a Keystone trust, which an application credential may not do.
 * Templates add it because Heat's `signal_url` needs a token. The operator's needs none.
 */
export function withoutNeedlessTrust(action: string): string {
  return action.replace(TRUSTED_SIGNAL_URL, '')
}

/** Aodh passes Keystone's refusal of a trust on as a fault of its own. */
export function explainRefusedTrust(alarm: JsonObject, error: unknown): never {
  const state = STATES.find((each) => textsOf(alarm[`${each}_actions`]).some((action) => action.startsWith('trust+')))
  if (!state || !(error instanceof CloudFailure) || !TRUST_REFUSED.test(error.message)) throw error
  throw new Failure('Rejected', error.message, {
    requestId: error.details.requestId,
    hint: 'An action that begins with trust+, or posts to a queue, needs a Keystone trust, which an application credential cannot make. Remove that action, or log in with a password.',
  })
}

import { Failure } from '../../engine/model/failure.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { CloudFailure } from '../cloud/cloud-failure.ts'
import { textsOf } from '../common/response.ts'
import { STATES } from './alarm-properties.ts'

/** Keystone says "not allowed for managing trusts" or "cannot manage trusts", depending on its release. */
const TRUST_REFUSED = /manag(e|ing) trusts/i

/** Aodh passes Keystone's refusal of a trust on as a fault of its own. */
export function explainRefusedTrust(alarm: JsonObject, error: unknown): never {
  const state = STATES.find((each) => textsOf(alarm[`${each}_actions`]).some((action) => action.startsWith('trust+')))
  if (!state || !(error instanceof CloudFailure) || !TRUST_REFUSED.test(error.message)) throw error
  throw new Failure('Rejected', error.message, {
    requestId: error.details.requestId,
    hint: 'An action that begins with trust+, or posts to a queue, needs a Keystone trust, which an application credential cannot make. Remove that action, or log in with a password.',
  })
}

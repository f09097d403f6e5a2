import { isTransient } from '../../engine/model/failure.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { CloudFailure } from '../cloud/cloud-failure.ts'
import type { HookContext } from '../common/hook-context.ts'
import { idOf } from '../common/response.ts'
import { blockedBy, type DeleteBlocker } from './delete.ts'

/** A blocker for each item. A list that the cloud lacks or forbids gives none, so that it does not hide the refusal. */
export async function listedBlockers(
  context: HookContext,
  type: string,
  listing: Promise<readonly JsonObject[]>,
): Promise<DeleteBlocker[]> {
  try {
    return (await listing).map((item) => blockedBy(context, { type, id: idOf(item) }))
  } catch (error) {
    if (error instanceof CloudFailure && !isTransient(error)) return []
    throw error
  }
}

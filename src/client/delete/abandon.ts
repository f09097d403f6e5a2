import type { Cluster, LiveStack } from '../cluster/cluster.ts'
import { UserError } from '../user-error.ts'
import { type AdoptData, adoptDataInStatus, adoptDataOf } from './adopt-data.ts'
import { claimAbandoned, type CloudOverride, deleteHeatStack, type DeletionCandidate } from './candidate.ts'

export interface AbandonOptions extends CloudOverride {
  /** Also remove the markers from the resources, and destroy the state. */
  readonly forget?: boolean
}

/** What a user must keep before a stack is abandoned or forgotten. Throws UserError if it would be incomplete. */
export function readAdoptData(candidate: DeletionCandidate, { forget }: AbandonOptions): AdoptData {
  if (candidate.kind === 'abandoned') return adoptDataOf(candidate.state)
  const { name, details, state } = candidate
  if (forget && (state?.operation ?? 'delete') !== 'delete') {
    throw new UserError(`${name} is in the middle of an operation, so its ids may change; wait, or cancel it`)
  }
  if (forget && details.whyNoState) {
    throw new UserError(`nothing was forgotten, because the state cannot be read. ${details.whyNoState}`)
  }
  return state ? adoptDataOf(state) : adoptDataInStatus(details)
}

/** Deletes the HeatStack and keeps its resources. Returns the HeatStack to wait for. */
export async function abandonStack(
  cluster: Cluster,
  candidate: DeletionCandidate,
  options: AbandonOptions,
): Promise<LiveStack> {
  const { forget = false } = options
  const abandoned = candidate.kind === 'abandoned'
  const stack = abandoned ? await claimAbandoned(cluster, candidate, options) : candidate.details
  await deleteHeatStack(cluster, stack, { deletionPolicy: 'Abandon', forget, unpause: forget || abandoned })
  return stack
}

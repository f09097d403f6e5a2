import { trackedBy } from '../../api/tracking.ts'
import { decideDeletion, type StoredStack } from '../../engine/index.ts'
import type { ResourceRow } from '../../engine/model/stack-status.ts'
import { catalogue } from '../../resources/catalogue.ts'
import { listAbandoned } from '../cluster/abandoned.ts'
import type { Cluster, LiveStack } from '../cluster/cluster.ts'
import { managingTool } from '../cluster/managing-tool.ts'
import { condition } from '../cluster/phase.ts'
import { postRequest, sendRequest } from '../cluster/requests.ts'
import { byPath } from '../paths.ts'
import { claimAbandoned, type CloudOverride, deleteHeatStack, type DeletionCandidate } from './candidate.ts'

export interface DeleteOptions extends CloudOverride {
  /** Delete what can be deleted, and leave the rest in the cloud. */
  readonly force?: boolean
}

/** What deleting a stack would do to its resources. */
export type DeletionEffect =
  | { readonly kind: 'keep'; readonly because: string }
  | {
      readonly kind: 'destroy'
      /** The objects that hold data, masked. */
      readonly dataLoss: readonly Pick<ResourceRow, 'path' | 'type' | 'physicalId'>[]
      readonly snapshots: readonly string[]
      /** The state cannot be read, so more data may be lost. */
      readonly incomplete: boolean
      /** The GitOps tool that may create the stack again. */
      readonly trackedBy: string | undefined
    }

/** Why deleting the HeatStack leaves its resources in the cloud, if it does. */
function whyKept(candidate: DeletionCandidate): string | undefined {
  if (candidate.kind === 'abandoned') return undefined
  const { spec, status } = candidate.details
  const { reason } = condition(status, 'Ready') ?? {}
  if (reason === 'StateRestored') return 'its state is a restored copy that nobody has claimed'
  if (reason === 'StateLost') return 'it has lost its state'
  const { dryRun, deletionPolicy, requireApproval } = spec
  const decision = decideDeletion({ dryRun, deletionPolicy, requireApproval, holdsData: false })
  return decision.kind === 'abandon' ? decision.because : undefined
}

/** A server's own disks count here, although deleting them needs no approval. */
function hasData(name: string): boolean {
  const type = catalogue.types.get(name)
  return type?.kind === 'object' && (type.holdsData === true || type.hasDisks === true)
}

/** The objects with data that would go with the stack. Without its state, `rows` are all that is known. */
export function objectsWithData(
  state: StoredStack | undefined,
  rows: readonly ResourceRow[] = [],
): Pick<ResourceRow, 'path' | 'type' | 'physicalId'>[] {
  return (state?.objectsToDelete(hasData) ?? rows.filter(({ type }) => hasData(type))).toSorted(byPath)
}

export function deletionEffect(candidate: DeletionCandidate): DeletionEffect {
  const because = whyKept(candidate)
  if (because !== undefined) return { kind: 'keep', because }
  const { state } = candidate
  const details = candidate.kind === 'live' ? candidate.details : undefined
  const tool = details && managingTool(details)
  return {
    kind: 'destroy',
    dataLoss: objectsWithData(state, details?.resources),
    snapshots: (state?.snapshots() ?? []).filter(({ paths }) => paths.length > 0).map(({ name }) => name),
    incomplete: details?.whyNoState !== undefined,
    trackedBy: tool?.tracks ? tool.name : undefined,
  }
}

/** Without `deletionPolicy: Delete`, the operator would take the delete for a GitOps prune, or ask for approval. */
function needsPolicy({ metadata, spec }: LiveStack): boolean {
  const { dryRun, deletionPolicy, requireApproval } = spec
  const tool = trackedBy(metadata)
  return decideDeletion({ dryRun, deletionPolicy, requireApproval, trackedBy: tool, holdsData: true }).kind !== 'delete'
}

/** Deletes a stack, live or abandoned, with the effect that `deletionEffect` gives. Returns the HeatStack to wait for. */
export async function deleteStack(
  cluster: Cluster,
  candidate: DeletionCandidate,
  options: DeleteOptions,
): Promise<LiveStack> {
  const abandoned = candidate.kind === 'abandoned'
  const stack = abandoned ? await claimAbandoned(cluster, candidate, options) : candidate.details
  const deletionPolicy = whyKept(candidate) === undefined && needsPolicy(stack) ? 'Delete' : undefined
  await deleteHeatStack(cluster, stack, { deletionPolicy, unpause: abandoned })
  if (options.force || stack.status.stackStatus === 'DELETE_FAILED') await forceOrRetry(cluster, stack, options)
  return stack
}

/** It is no error if the stack goes before the request is answered. */
async function forceOrRetry(cluster: Cluster, stack: LiveStack, { force }: DeleteOptions): Promise<void> {
  try {
    if (force) await postRequest(cluster, stack, { name: 'force-delete' })
    else await sendRequest(cluster, stack, { name: 'retry' })
  } catch (error) {
    if (await cluster.find(stack.metadata.name)) throw error
  }
}

/**
 * Once the HeatStacks are gone: the names of those that were abandoned although they were to be destroyed. A GitOps tool
 * can remove the deletion policy again before the operator has seen it.
 */
export async function abandonedInstead(cluster: Cluster, candidates: readonly DeletionCandidate[]): Promise<string[]> {
  const abandoned = new Set((await listAbandoned(cluster.client, cluster.namespace))?.map(({ name }) => name))
  return candidates.filter((each) => abandoned.has(each.name) && whyKept(each) === undefined).map(({ name }) => name)
}

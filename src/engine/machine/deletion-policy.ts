import type { DeletionContext, Policy } from '../model/desired-state.ts'

export interface DeletionFacts extends DeletionContext, Pick<Policy, 'dryRun' | 'deletionPolicy' | 'requireApproval'> {
  readonly holdsData: boolean
}

export type DeletionDecision =
  | { readonly kind: 'delete' | 'await-approval' }
  | { readonly kind: 'abandon'; readonly because: string }

/** What deleting a HeatStack does to its resources. The first rule that fits decides. */
export function decideDeletion(facts: DeletionFacts): DeletionDecision {
  const { deletionPolicy, requireApproval = 'Never', trackedBy } = facts
  const abandon = (because: string): DeletionDecision => ({ kind: 'abandon', because })
  if (facts.dryRun) return abandon('spec.dryRun is set')
  if (deletionPolicy === 'Abandon') return abandon('spec.deletionPolicy is Abandon')
  if (facts.orphan) return abandon('it was deleted with --cascade=orphan')
  if (deletionPolicy === 'Delete' || !facts.holdsData) return { kind: 'delete' }
  if (trackedBy !== undefined)
    return abandon(`it holds data and ${trackedBy} tracks it, so this may be a prune or a rename`)
  if (requireApproval === 'Never') return { kind: 'delete' }
  if (facts.namespaceTerminating)
    return abandon('it holds data, and its namespace is being deleted without an approval')
  return { kind: 'await-approval' }
}

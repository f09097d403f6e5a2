import type { Condition, Status } from '../../api/status.ts'
import type { LiveStack } from './cluster.ts'

export function condition({ conditions }: Status, type: string): Condition | undefined {
  return conditions?.find((each) => each.type === type)
}

/** `unseen`: status describes an earlier spec, or none. */
export function phaseOf({ metadata, status }: LiveStack): 'unseen' | 'done' | 'working' | 'holding' | 'needs-person' {
  const holds = (type: string): boolean => condition(status, type)?.status === 'True'
  if (status.observedGeneration < (metadata.generation ?? 0)) return 'unseen'
  if (holds('Ready')) return 'done'
  if (holds('Reconciling')) return 'working'
  return holds('Stalled') ? 'holding' : 'needs-person'
}

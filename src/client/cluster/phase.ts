import type { Condition, Status } from '../../api/status.ts'
import type { LiveStack } from './cluster.ts'

export function condition({ conditions }: Status, type: string): Condition | undefined {
  return conditions?.find((each) => each.type === type)
}

/** Stands in for a Ready condition that no operator has written. */
export const UNSEEN = { reason: 'Unseen', message: 'No operator has taken up this version of the HeatStack.' } as const

/** `unobserved`: status describes an earlier spec, or none. The others follow the conditions. */
export type Phase = 'unobserved' | 'ready' | 'reconciling' | 'stalled' | 'needs-person'

export function phaseOf({ metadata, status }: LiveStack): Phase {
  const isTrue = (type: string): boolean => condition(status, type)?.status === 'True'
  if (status.observedGeneration < (metadata.generation ?? 0)) return 'unobserved'
  if (isTrue('Ready')) return 'ready'
  if (isTrue('Reconciling')) return 'reconciling'
  return isTrue('Stalled') ? 'stalled' : 'needs-person'
}

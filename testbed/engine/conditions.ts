import type { Status } from '../../src/api/status.ts'

const REASONS = {
  Ready: ['Succeeded'],
  Reconciling: ['Progressing', 'ProgressingWithRetry', 'DependencyNotReady', 'SourceNotReady', 'WaitingForSync'],
  person: ['AwaitingApproval', 'AwaitingHook', 'DryRun', 'Paused'],
  Stalled: [
    'Invalid',
    'Failed',
    'Cancelled',
    'RolledBack',
    'CloudChanged',
    'StateRestored',
    'StateLost',
    'OutputConflict',
    'DependencyCycle',
    'DependencyNotReady',
    'SourceNotReady',
    'WaitingForSync',
  ],
}

export interface Judged {
  readonly metadata: { readonly generation?: number }
  readonly status?: Partial<Status>
}

/** The rules of kstatus and of docs/heatstack.md that a HeatStack breaks; empty when it keeps them all. */
export function brokenConditionRules({ metadata, status = {} }: Judged): string[] {
  const { observedGeneration = -1, conditions = [], revision, stackStatus = '', drift = [] } = status
  if (observedGeneration === -1) return conditions.length > 0 ? ['conditions need an observedGeneration'] : []
  const [ready, reconciling, stalled, drifted] = ['Ready', 'Reconciling', 'Stalled', 'Drifted'].map((wanted) =>
    conditions.find(({ type }) => type === wanted),
  )
  if (!ready) return ['there must be a Ready condition']
  const isReady = ready.status === 'True'
  const abnormal = [reconciling, stalled].filter((condition) => condition !== undefined)
  const rules: Record<string, boolean> = {
    'observedGeneration cannot be ahead of the object': observedGeneration <= (metadata.generation ?? 0),
    'each type appears once': new Set(conditions.map(({ type }) => type)).size === conditions.length,
    'conditions describe the observed generation': conditions.every(
      (condition) => condition.observedGeneration === observedGeneration,
    ),
    'Reconciling and Stalled are present only while true': abnormal.every((condition) => condition.status === 'True'),
    'Ready, Reconciling and Stalled exclude each other': abnormal.length + Number(isReady) <= 1,
    "Reconciling and Stalled share Ready's reason": abnormal.every(({ reason }) => reason === ready.reason),
    'the reason belongs to the situation': REASONS[
      isReady ? 'Ready' : reconciling ? 'Reconciling' : stalled ? 'Stalled' : 'person'
    ].includes(ready.reason),
    'a stack that is not Ready says why': isReady || ready.message !== '',
    'Ready needs the desired revision applied': !isReady || revision?.desired === revision?.applied,
    'Ready needs a finished operation': !isReady || stackStatus.endsWith('_COMPLETE'),
    'Drifted is true exactly when drift is listed': (drifted?.status === 'True') === drift.length > 0,
  }
  return Object.keys(rules).filter((rule) => !rules[rule])
}

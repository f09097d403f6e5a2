import type { StackContext } from '../context/stack-context.ts'
import { appliesInput, type OperationSpec, revisionOf, unhealthyIn } from '../machine/operation.ts'
import { isClaiming, type StackRecord } from '../machine/stack-record.ts'
import type { Mode } from './decide.ts'
import type { WalkOptions } from './evaluate-resource.ts'
import { FoundObjects } from './found-objects.ts'

function modeOf(spec: OperationSpec, { applied }: StackRecord): Mode {
  switch (spec.kind) {
    case 'replace-unhealthy':
    case 'suspend':
    case 'resume':
    case 'snapshot':
    case 'delete-snapshot':
      return 'reapply'
    case 'scale':
    case 'correct-drift':
      return 'repair'
    case 'rollback':
      return revisionOf(spec) === applied ? 'rollback' : 'revert'
    case 'restore':
      return 'revert'
    case 'create':
    case 'update':
    case 'delete':
      return 'forward'
  }
}

export function walkOptionsOf(
  { state: { record }, digest }: StackContext,
  spec: OperationSpec,
): Omit<WalkOptions, 'planning'> {
  const input = appliesInput(spec) ? spec : undefined
  return {
    mode: modeOf(spec, record),
    adopt: new Map(input?.adopt),
    adoptData: new Map(input?.adoptData),
    unhealthy: unhealthyIn(spec),
    drift: 'drift' in spec && spec.drift ? new Map(spec.drift) : undefined,
    recovery: isClaiming(record, spec) ? new FoundObjects(digest, record.found?.objects ?? []) : undefined,
  }
}

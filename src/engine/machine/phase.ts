import type { Progress } from './instance.ts'
import { type Operation, OPERATION_WORDS, type OperationKind, type RunState } from './operation.ts'
import type { Phase, StackRecord, Stall } from './stack-record.ts'

/** The phase when no operation is running. */
export function atRest(stall: Stall | undefined): Phase {
  return stall ? { kind: 'stalled', stall } : { kind: 'idle' }
}

export function withStall(record: StackRecord, stall: Stall): StackRecord {
  const { phase } = record
  switch (phase.kind) {
    case 'idle':
    case 'stalled':
      return { ...record, phase: atRest(stall) }
    case 'running':
    case 'abandoned':
      return { ...record, phase: { ...phase, stall } }
    case 'deleted':
      return record
  }
}

/** Changes the running operation, if there is one. */
export function withRunState(record: StackRecord, change: (operation: Operation) => Partial<RunState>): StackRecord {
  const { phase } = record
  if (phase.kind !== 'running') return record
  return { ...record, phase: { ...phase, operation: { ...phase.operation, ...change(phase.operation) } } }
}

export function statusOf(kind: OperationKind, progress: Progress): string {
  return `${OPERATION_WORDS[kind].action}_${progress}`
}

export const CANCELLED = 'Cancelled on request'
export const DELETING = 'Deleting all resources'

// Turns the documents of state format 1 into those of format 2 as they are read. Each is stored in format 2 when it
// next changes, so a stack's state may have both. Only the fields that change are checked here.
import { z } from 'zod'
import type { InstancePhase } from '../machine/instance-phase.ts'
import { rollbackTarget, type Target } from '../machine/operation.ts'
import { checked } from './parse.ts'

const flag = z.boolean().optional()
const text = z.string().optional()
const anything = z.unknown().optional()

const instanceSchema = z.looseObject({
  kind: z.string(),
  id: z.string(),
  born: z.number(),
  ready: z.boolean(),
  intended: flag,
  unanswered: flag,
  broken: anything,
  doubt: anything,
  left: anything,
  owedHook: anything,
  heard: anything,
  timing: z.looseObject({ serial: z.number(), startedAt: z.number() }).optional(),
})

export function migrateInstance(data: unknown): unknown {
  const { born, ready, intended, unanswered, broken, doubt, left, owedHook, heard, ...same } = checked(
    instanceSchema,
    data,
  )
  const unfinished = unanswered ? 'requested' : intended ? 'intended' : 'planned'
  const phase: InstancePhase = ready ? 'ready' : same.kind === 'object' && same.id !== '' ? 'building' : unfinished
  return {
    ...same,
    phase,
    createdIn: born,
    createdAt: same.timing?.serial === born ? same.timing.startedAt : undefined,
    failed: broken,
    lateCreate: doubt,
    unreverted: left,
    pendingHook: owedHook,
    signalIds: heard,
  }
}

const rollbackSchema = z.object({ revision: text, automatic: flag })

const operationSchema = z.looseObject({
  ...rollbackSchema.shape,
  kind: z.string(),
  permit: anything,
  adopt: anything,
  heritage: anything,
  marks: anything,
})

const recordSchema = z.looseObject({
  applied: text,
  clean: z.boolean(),
  unscaled: flag,
  released: flag,
  operation: operationSchema.optional(),
  hold: anything,
  setback: anything,
  marks: anything,
  rollbackTo: rollbackSchema.optional(),
  pending: z.looseObject({ mend: flag, rollback: rollbackSchema.optional() }),
  plan: z.looseObject({ subject: z.string() }).optional(),
})

type OldRollback = z.output<typeof rollbackSchema>

/** No revision meant "delete all". That was right only while the stack had no good one, and is damage otherwise. */
function targetFor({ revision }: OldRollback, applied: string | undefined): Target | undefined {
  return revision === undefined && applied !== undefined ? undefined : rollbackTarget(revision)
}

function migrateOperation(old: z.output<typeof operationSchema>, applied: string | undefined): unknown {
  const { kind, revision, automatic = false, permit, adopt = [], heritage = [], marks = [], ...same } = old
  const common = { ...same, approvedPlan: permit }
  switch (kind) {
    case 'create':
    case 'update':
      return { ...common, kind, revision, adopt, adoptData: heritage, unhealthy: marks }
    case 'mend':
      return { ...common, kind: 'replace-unhealthy', revision, unhealthy: marks }
    case 'repair':
      return { ...common, kind: 'correct-drift', revision }
    case 'rollback':
      return { ...common, kind, target: targetFor(old, applied), automatic }
    default:
      return { ...common, kind, revision }
  }
}

export function migrateRecord(data: unknown): unknown {
  const { clean, unscaled, released, operation, hold, setback, marks, rollbackTo, pending, plan, ...same } = checked(
    recordSchema,
    data,
  )
  const { mend, rollback, ...requests } = pending
  const { applied } = same
  const atRest = hold ? { kind: 'stalled', stall: hold } : { kind: 'idle' }
  const live = operation ? { kind: 'running', operation: migrateOperation(operation, applied), stall: hold } : atRest
  return {
    ...same,
    phase: released ? { kind: 'deleted' } : live,
    convergence: clean ? 'converged' : unscaled ? 'scale-failed' : 'partial',
    latest: operation?.revision ?? applied,
    maintenanceStall: setback,
    unhealthy: marks,
    rollbackTo: rollbackTo && targetFor(rollbackTo, applied),
    pending: {
      ...requests,
      replaceUnhealthy: mend,
      rollback: rollback && { target: targetFor(rollback, applied), automatic: rollback.automatic === true },
    },
    plan: plan && {
      ...plan,
      subject: plan.subject.replace(/^\["mend"/, '["replace-unhealthy"'),
      ...(/^\["(?:create|update)"/.test(plan.subject) && { ofInput: true }),
    },
  }
}

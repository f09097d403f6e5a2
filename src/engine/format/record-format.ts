import { z } from 'zod'
import type { StackRecord } from '../machine/stack-record.ts'
import { REQUESTS } from '../model/desired-state.ts'
import { CATEGORIES } from '../model/failure.ts'
import { instanceSchema } from './instance-format.ts'
import { hook, pairs, texts } from './parse.ts'

const action = z.enum(['Create', 'Update', 'Rebuild', 'Replace', 'Delete', 'Adopt', 'Move'])
const power = z.enum(['Running', 'Suspended'])
const flag = z.boolean().optional()
const text = z.string().optional()
const number = z.number().optional()
const revision = z.string()
const snapshot = z.string()

const target = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('revision'), revision }),
  z.object({ kind: z.literal('empty') }),
])

const rollback = z.object({ target, automatic: z.boolean() })

const adoptEntry = z.object({
  name: text,
  id: text,
  secrets: z.record(z.string(), z.string()).optional(),
  reported: z.record(z.string(), z.string()).optional(),
  members: texts.optional(),
  removed: texts.optional(),
})

const health = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('ok'), stopped: text }),
  z.object({ kind: z.literal('missing') }),
  z.object({ kind: z.literal('unhealthy'), reason: z.string() }),
  z.object({ kind: z.literal('changed'), properties: texts, stopped: text }),
])

const findings = z.array(z.tuple([z.string(), health]))

const base = z.object({
  approvedPlan: z
    .object({ strict: z.boolean(), changes: z.array(z.tuple([z.string(), action])), open: texts })
    .optional(),
  allowedLosses: texts.optional(),
  takeovers: z.array(z.object({ path: z.string(), type: z.string(), id: z.string(), marker: text })).optional(),
  spentMillis: number,
  tookBack: flag,
  cancelled: flag,
  waiting: z.array(z.object({ path: z.string(), hook })),
  cleared: texts,
  notes: texts,
})

const operation = z.discriminatedUnion('kind', [
  base.extend({
    kind: z.enum(['create', 'update']),
    revision,
    adopt: pairs,
    adoptData: z.array(z.tuple([z.string(), adoptEntry])),
    unhealthy: texts,
    requested: flag,
    drift: findings.optional(),
  }),
  base.extend({ kind: z.literal('replace-unhealthy'), revision, unhealthy: texts }),
  base.extend({ kind: z.literal('correct-drift'), revision, drift: findings }),
  base.extend({ kind: z.literal('scale'), revision }),
  base.extend({ kind: z.literal('rollback'), ...rollback.shape }),
  base.extend({ kind: z.literal('restore'), revision, snapshot }),
  base.extend({ kind: z.literal('delete') }),
  base.extend({ kind: z.enum(['suspend', 'resume']) }),
  base.extend({ kind: z.enum(['snapshot', 'delete-snapshot']), snapshot }),
])

const stall = z.object({
  reason: z.enum(['Failed', 'Cancelled', 'RolledBack']),
  message: z.string(),
  since: z.number(),
  retryable: z.boolean(),
})

const phase = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('idle') }),
  z.object({ kind: z.literal('running'), operation, stall: stall.optional() }),
  z.object({ kind: z.literal('stalled'), stall }),
  z.object({ kind: z.literal('abandoned'), stall: stall.optional(), status: text, reason: text }),
  z.object({ kind: z.literal('deleted') }),
])

const failure = z.object({
  path: text,
  type: text,
  category: z.enum(CATEGORIES),
  message: z.string(),
  hint: text,
  requestId: text,
  source: z.object({ file: z.string(), line: z.number(), column: z.number() }).optional(),
  blockedBy: z.array(z.object({ type: z.string(), id: z.string() })).optional(),
})

const plannedChange = z.object({
  path: z.string(),
  type: z.string(),
  action,
  from: text,
  fromStack: text,
  toStack: text,
  moved: z.object({ from: z.string(), to: z.string() }).optional(),
  properties: texts.optional(),
  conditional: flag,
  irreversible: flag,
  early: flag,
  physicalId: text,
  losesData: flag,
  reason: text,
})

const driftRow = z.object({
  path: z.string(),
  kind: z.enum(['Missing', 'Changed', 'Unhealthy', 'Taken', 'Unreadable']),
  properties: texts.optional(),
  values: z.array(z.object({ property: z.string(), wanted: z.string(), actual: z.string() })).optional(),
  reason: text,
})

const storedSnapshot = z.object({
  name: z.string(),
  time: z.number(),
  revision,
  parts: z.array(z.object({ path: z.string(), key: text, type: z.string(), token: z.string(), region: text })),
  status: z.enum(['IN_PROGRESS', 'COMPLETE', 'FAILED', 'DELETE_IN_PROGRESS', 'DELETE_FAILED']),
  reason: text,
})

const otherEnd = z.object({ name: z.string(), stateId: z.string() })
const move = z.object({
  entry: z.object({ stack: text, from: text, to: text }).optional(),
  pairs,
  other: otherEnd.optional(),
  isRename: flag,
  serial: z.number(),
  undoneFor: texts,
})
const transfer = z.object({ id: z.string(), other: otherEnd, items: pairs, withSnapshots: flag })
const moves = z.object({
  applied: z.array(move.extend({ reverts: move.optional() })),
  placing: z.array(
    z.object({
      key: z.string(),
      path: z.string(),
      parent: z.string(),
      placement: z.enum(['moved', 'displaced']).optional(),
    }),
  ),
  incoming: z.array(transfer.extend({ since: z.number(), received: flag })),
  outgoing: z.array(transfer.extend({ snapshots: z.array(storedSnapshot).optional() })),
})

const request = z.enum(REQUESTS)
const answer = z.object({ value: z.string(), result: z.enum(['Accepted', 'Refused', 'Ignored']), message: z.string() })
const foundObject = z.object({ type: z.string(), id: z.string(), marker: z.string(), region: text })

export const recordSchema: z.ZodType<StackRecord> = z.object({
  stackId: z.string(),
  stackName: text,
  salt: z.string(),
  owner: text,
  holder: text,
  cloud: z
    .object({
      authURL: z.string(),
      projectId: z.string(),
      region: z.string(),
      serviceChoices: z.record(z.string(), z.string()).optional(),
    })
    .optional(),
  credentials: text,
  tags: texts.optional(),
  description: text,
  createdAt: number,
  updatedAt: number,
  deletedAt: number,

  phase,
  convergence: z.enum(['converged', 'partial', 'scale-failed']),
  serial: z.number(),
  completedSerial: z.number(),
  applied: text,
  previous: text,
  latest: text,
  attempted: text,
  rollbackTo: target.optional(),
  pointOfNoReturn: text,
  status: text,
  reason: text,
  progress: z.object({ done: z.number(), total: z.number() }),
  failure: failure.optional(),
  maintenanceStall: stall.optional(),
  power: power.or(z.literal('Mixed')),
  powerAttempted: power.optional(),

  immutable: pairs,
  verified: texts,
  adopted: texts,
  moves: moves.optional(),
  unhealthy: texts,
  plan: z
    .object({ id: z.string(), subject: z.string(), ofInput: flag, approved: flag, changes: z.array(plannedChange) })
    .optional(),
  drift: z.array(driftRow).optional(),
  snapshots: z.array(storedSnapshot),
  fetched: z.object({ id: z.string(), revision: text }).optional(),
  lostRequests: z.array(instanceSchema).optional(),
  eventSinks: z
    .array(z.object({ type: z.string(), properties: z.string(), ownTargets: pairs, sent: z.number() }))
    .optional(),

  pending: z.object({
    retry: flag,
    update: z.enum(['plain', 'compare']).optional(),
    replaceUnhealthy: flag,
    rollback: rollback.optional(),
    cancelAt: number,
    force: flag,
    abandon: flag,
    queue: z.array(z.object({ kind: z.enum(['snapshot', 'restore', 'delete-snapshot']), snapshot })),
  }),
  handled: z.partialRecord(request, texts),
  answers: z.partialRecord(request, answer),
  withdrawn: z.array(request).optional(),

  found: z.object({ objects: z.array(foundObject), lostValues: texts }).optional(),
  recovery: z.enum(['claim', 'start-over']).optional(),
  takenBack: flag,
  reread: flag,
  ownersUnchecked: flag,
  claimedElsewhereAt: number,
})

import { z } from 'zod'
import { GROUP, KIND } from '../../api/names.ts'
import type { DataKind } from '../../kube/objects.ts'

const referenceSchema = z.object({
  group: z.string().default(''),
  kind: z.string().default(''),
  namespace: z.string().default(''),
  name: z.string().default(''),
})
const revisionsSchema = z.object({ revision: z.string().default(''), revisions: z.array(z.string()).default([]) })
const operationSchema = z.object({
  sync: z.object({ dryRun: z.boolean().default(false), resources: z.array(referenceSchema).default([]) }).prefault({}),
})
const resourceSchema = referenceSchema.extend({
  status: z.string().optional(),
  hook: z.boolean().default(false),
  requiresPruning: z.boolean().default(false),
  syncWave: z.coerce.number().default(0),
})
const resultSchema = referenceSchema.extend({ status: z.string().optional(), hookPhase: z.string().optional() })
const operationStateSchema = z.object({
  operation: operationSchema.prefault({}),
  phase: z.string().optional(),
  message: z.string().default(''),
  finishedAt: z.string().nullish(),
  syncResult: revisionsSchema.extend({ resources: z.array(resultSchema).default([]) }).prefault({}),
})
const applicationSchema = z.object({
  // Present from the request for a sync until its last retry has ended.
  operation: operationSchema.optional(),
  status: z.object({
    sync: revisionsSchema.prefault({}),
    resources: z.array(resourceSchema),
    operationState: operationStateSchema.prefault({}),
  }),
})

type Reference = z.infer<typeof referenceSchema>

/** An object that a stack reads, in the stack's namespace. */
export interface Source {
  readonly kind: DataKind | typeof KIND
  readonly name: string
}

/** One object of an Application. */
export interface Member {
  readonly wave: number
  /** It differs from the newest commit, which need not be the one that is being synced. */
  readonly isOutOfSync: boolean
  /** Argo CD cannot compare it, as when the newest commit does not render. */
  readonly isUnknown: boolean
  /** The newest commit does not have it. */
  readonly requiresPruning: boolean
  /** False if the last sync is of some other objects only. */
  readonly isInScope: boolean
  /** What the last try of the last sync has done with it. Argo CD writes this after each wave. */
  readonly result: Pick<z.infer<typeof resultSchema>, 'status' | 'hookPhase'> | undefined
}

/** What an Argo CD Application says of its last sync. */
export interface Application {
  readonly sync: 'running' | 'failed' | 'none'
  /** A try of the running sync has failed, and the next has not begun. */
  readonly isBetweenTries: boolean
  readonly message: string
  /** The members were compared with another commit than that of the sync. */
  readonly isOtherCommit: boolean
  /** The highest wave in which that try has applied something other than a hook. */
  readonly lastWave: number
  readonly members: ReadonlyMap<string, Member>
}

function idOf({ group, kind, namespace, name }: Reference): string {
  return `${group}/${kind}/${namespace}/${name}`
}

export function memberOf({ members }: Application, namespace: string, { kind, name }: Source): Member | undefined {
  return members.get(idOf({ group: kind === KIND ? GROUP : '', kind, namespace, name }))
}

/** Undefined for one that Argo CD has not compared with the cluster yet. */
export function parseApplication(object: unknown): Application | undefined {
  const parsed = applicationSchema.safeParse(object).data
  if (!parsed) return undefined
  const { sync: compared, resources, operationState } = parsed.status
  const { phase, message, finishedAt, syncResult } = operationState
  const { dryRun, resources: selected } = (parsed.operation ?? operationState.operation).sync
  const scope = new Set(selected.map(idOf))
  const results = new Map((dryRun ? [] : syncResult.resources).map((result) => [idOf(result), result]))
  const toMember = (resource: z.infer<typeof resourceSchema>): Member => ({
    wave: resource.syncWave,
    isOutOfSync: resource.status === 'OutOfSync',
    isUnknown: resource.status === 'Unknown',
    requiresPruning: resource.requiresPruning,
    // Self-heal names objects without their namespace.
    isInScope: scope.size === 0 || scope.has(idOf(resource)) || scope.has(idOf({ ...resource, namespace: '' })),
    result: results.get(idOf(resource)),
  })
  const applied = resources.filter((each) => !each.hook && results.get(idOf(each))?.status === 'Synced')
  const hasFailed = phase === 'Failed' || phase === 'Error'
  return {
    sync: dryRun ? 'none' : parsed.operation ? 'running' : hasFailed ? 'failed' : 'none',
    isBetweenTries: parsed.operation !== undefined && Boolean(finishedAt),
    message,
    isOtherCommit:
      compared.revision !== syncResult.revision || compared.revisions.join() !== syncResult.revisions.join(),
    lastWave: applied.reduce((last, { syncWave }) => Math.max(last, syncWave), -Infinity),
    members: new Map(resources.map((resource) => [idOf(resource), toMember(resource)])),
  }
}

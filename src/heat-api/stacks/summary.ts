import { durationMillis } from '../../api/duration.ts'
import { type HeatStack, statusOf } from '../../api/heat-stack.ts'
import { type Spec, specSchema } from '../../api/spec.ts'
import type { Status } from '../../api/status.ts'
import { trackedBy } from '../../api/tracking.ts'
import { isBroken } from '../../engine/model/stack-status.ts'
import type { KubeObject } from '../../kube/objects.ts'
import { PROJECT_LABEL } from './names.ts'
import { type Command, notesOf } from './notes.ts'
import { commandStatus, plainStatus, type ShownStatus } from './status.ts'

/** What a list shows of a stack, root or nested, live or deleted. Times are in milliseconds since the epoch. */
export interface StackFacts extends ShownStatus {
  readonly projectId: string
  readonly id: string
  readonly name: string
  readonly parent?: string
  readonly description: string
  readonly owner?: string
  readonly tags: readonly string[]
  readonly timeoutMinutes?: number
  readonly disableRollback: boolean
  readonly createdAt?: number
  readonly updatedAt?: number
  readonly deletedAt?: number
}

/** One HeatStack, as far as it tells without its state. */
export interface StackSummary extends Omit<StackFacts, 'projectId'>, KubeObject {
  /** Undefined for a HeatStack that uses no cloud, and empty for one that has not logged in yet. */
  readonly projectId: string | undefined
  /** Set if the API made it. The others are read-only, and masked. */
  readonly command?: Command
  readonly adopted?: boolean
  /** It runs an earlier input than its spec's, after a rollback or a restore. */
  readonly wentBack: boolean
  /** The Secrets that its spec names. */
  readonly secrets: readonly string[]
  /** The physical ids of its resources, as far as the status has them. */
  readonly ids: ReadonlySet<string>
  /** It may have resources that `ids` lacks. */
  readonly hasMore: boolean
  /** Why each resource failed the last check, by path. */
  readonly broken: ReadonlyMap<string, string>
}

function secretsOf({ cloud, template, environments = [], files = {}, adopt }: Spec): string[] {
  const sources = [template, ...environments, ...Object.values(files), adopt?.valuesFrom]
  return [...new Set([cloud?.secretRef.name, ...sources.map((source) => source?.secretKeyRef?.name)])].filter(
    (name) => name !== undefined,
  )
}

/** For a stack that the API did not make, and so has no note of. */
function lastUpdateOf({ events = [] }: Status): number | undefined {
  const last = events.findLast(({ path, status }) => path === undefined && /^(UPDATE|ROLLBACK|RESTORE)_/.test(status))
  return last && Date.parse(last.time)
}

export function summarise(object: HeatStack): StackSummary {
  const {
    name,
    namespace,
    uid,
    resourceVersion,
    generation,
    creationTimestamp = '',
    deletionTimestamp,
    labels,
  } = object.metadata
  const spec = specSchema.safeParse(object.spec).data
  const status = statusOf(object)
  const notes =
    trackedBy(object.metadata) === undefined && labels?.[PROJECT_LABEL] ? notesOf(object.metadata) : undefined
  const shown = notes ? commandStatus(object, status, notes.command) : plainStatus(object, status)
  const isCurrent = status.observedGeneration === generation
  const rolledBack = status.conditions?.some(({ reason }) => reason === 'RolledBack') === true
  return {
    ...shown,
    metadata: { name, namespace, uid, resourceVersion, generation, deletionTimestamp },
    projectId: notes ? labels?.[PROJECT_LABEL] : (status.cloud?.projectId ?? (spec?.cloud && '')),
    id: (notes ? spec?.stackId : undefined) ?? status.stackId ?? uid,
    name: spec?.stackName ?? name,
    description: notes?.description ?? '',
    owner: notes?.owner,
    tags: spec?.tags ?? [],
    timeoutMinutes: notes ? notes.timeoutMinutes : spec && Math.ceil(durationMillis(spec.timeout) / 60_000),
    disableRollback: spec?.rollbackOnFailure !== true,
    createdAt: Date.parse(creationTimestamp),
    updatedAt: notes ? notes.updatedAt : lastUpdateOf(status),
    command: notes?.command,
    adopted: notes?.adopted,
    wentBack:
      (isCurrent || notes?.command.action !== 'UPDATE') &&
      (rolledBack || status.stackStatus?.startsWith('ROLLBACK') === true),
    secrets: spec ? secretsOf(spec) : [],
    ids: new Set(status.resources?.flatMap(({ physicalId }) => physicalId ?? [])),
    hasMore: Boolean(status.omitted?.resources) || shown.status.endsWith('_IN_PROGRESS'),
    broken: new Map(
      status.drift?.filter(isBroken).map(({ path, kind, reason }) => [path, reason ?? kind.toLowerCase()]),
    ),
  }
}

/** A HeatStack that belongs to the project of its namespace. */
export interface ProjectStack extends StackSummary {
  readonly projectId: string
}

/** A stack as its HeatStack is right now. */
export interface LiveStack extends ProjectStack {
  readonly object: HeatStack
}

import { isPlaceholder } from '../../../client/cluster/placeholder.ts'
import { condition, phaseOf } from '../../../client/cluster/phase.ts'
import { findCandidate } from '../../../client/delete/candidate.ts'
import { diagnose } from '../../../client/diagnosis/diagnose.ts'
import { type Diagnosis, type DiagnosisSources, ORIGIN_TEXTS } from '../../../client/diagnosis/diagnosis.ts'
import { whyNoOperator } from '../../../client/diagnosis/operator-absence.ts'
import { dependencyGraph } from '../../../client/inspect/dependency-graph.ts'
import { type Drift, driftOf } from '../../../client/inspect/drift.ts'
import { outputsOf } from '../../../client/inspect/outputs.ts'
import { parametersOf } from '../../../client/inspect/parameters.ts'
import { resourceTree, type TreeRow } from '../../../client/inspect/resource-tree.ts'
import type { StackDetails } from '../../../client/inspect/stack-details.ts'
import { timelineOf } from '../../../client/inspect/timeline.ts'
import { byPath } from '../../../client/paths.ts'
import { UserError } from '../../../client/user-error.ts'
import type { StaticGraph } from '../../../engine/index.ts'
import type { ObjectName } from '../../../kube/objects.ts'
import { type PlanView, planView } from '../session/plan-view.ts'
import { NotFound, type Session } from '../session/session.ts'
import { abandonedSummary, type StackSummary, summaryOf } from '../session/summary.ts'
import { stackName, task } from '../session/task.ts'
import { type NamedText, namedTexts, textOf } from '../session/values.ts'

export interface ResourceNode extends TreeRow {
  readonly requires?: readonly string[]
}

export interface AbandonedView {
  readonly kind: 'abandoned'
  readonly summary: StackSummary
  readonly resources: readonly ResourceNode[]
}

export interface LiveView {
  readonly kind: 'live'
  readonly summary: StackSummary
  readonly uid: string
  readonly description?: string
  readonly facts: readonly NamedText[]
  readonly deleting: boolean
  readonly suspended: boolean
  readonly resources: readonly ResourceNode[]
  readonly diagnosis: Diagnosis
  /** The diagnosis's fault, in words. */
  readonly fault?: string
  readonly plan?: PlanView & { readonly id: string; readonly omitted: number }
  readonly hooks: NonNullable<StackDetails['status']['hooks']>
  readonly outputs: readonly { readonly key: string; readonly text: string; readonly error?: string }[]
  readonly drift: readonly Drift[]
  /** Absent until the first comparison with the cloud. */
  readonly driftMessage?: string
  readonly snapshots: readonly {
    readonly name: string
    readonly time: string
    readonly status: string
    readonly reason?: string
    readonly paths?: readonly string[]
  }[]
}

function nodesOf(details: StackDetails, staticGraph: StaticGraph | undefined): ResourceNode[] {
  const requirements = new Map(dependencyGraph(details, staticGraph).map(({ path, requires }) => [path, requires]))
  return resourceTree(details, staticGraph).map((row) => {
    const requires = requirements.get(row.path)
    return requires?.length ? { ...row, requires } : row
  })
}

function factsOf({ spec, status }: StackDetails): NamedText[] {
  const facts = {
    'Stack id': status.stackId,
    Credentials: spec.cloud && [`Secret ${spec.cloud.secretRef.name}`, spec.cloud.name ?? []].flat().join(', cloud '),
    Project: status.cloud?.projectId,
    Region: status.cloud?.region,
    'Applied revision': status.revision?.applied,
    'Time-out': spec.timeout,
    'On failure': spec.rollbackOnFailure ? 'Roll back' : 'Leave as it is',
    'Drift mode': spec.drift.mode,
    Tags: spec.tags?.join(', '),
  }
  return Object.entries(facts).flatMap(([name, text]) => (text ? [[name, text] as const] : []))
}

async function liveView(session: Session, details: StackDetails): Promise<LiveView> {
  const { metadata, spec, status, state } = details
  const sources: Partial<DiagnosisSources> = state && phaseOf(details) === 'ready' ? {} : await session.sources(details)
  const diagnosis = diagnose({ ...sources, details, kubectlFlags: session.in(metadata).kubectlFlags })
  const stored = new Map(state?.snapshots().map(({ name, reason, paths }) => [name, { reason, paths }]))
  return {
    kind: 'live',
    summary: summaryOf(details),
    uid: metadata.uid,
    description: state?.summary().description,
    facts: factsOf(details),
    deleting: metadata.deletionTimestamp !== undefined,
    suspended: spec.powerState === 'Suspended',
    resources: nodesOf(details, sources.staticGraph),
    diagnosis,
    fault: diagnosis.cause && ORIGIN_TEXTS[diagnosis.cause.fault],
    plan: status.plan && { ...planView(status.plan.changes), id: status.plan.id, omitted: status.omitted?.plan ?? 0 },
    hooks: status.hooks ?? [],
    outputs: outputsOf(details).map(({ key, value, error }) => ({ key, text: textOf(value), error })),
    drift: driftOf(details),
    driftMessage: condition(status, 'Drifted')?.message,
    snapshots: (status.snapshots ?? []).map((snapshot) => ({ ...snapshot, ...stored.get(snapshot.name) })),
  }
}

async function abandonedView(session: Session, name: ObjectName): Promise<AbandonedView | undefined> {
  const candidate = await findCandidate(session.in(name), name.name, {}).catch((error: unknown) => {
    throw error instanceof UserError ? new NotFound(error.message) : error
  })
  if (candidate.kind === 'live') return undefined
  const summary = abandonedSummary({ ...name, created: undefined })
  return { kind: 'abandoned', summary, resources: candidate.state.resources().toSorted(byPath) }
}

export const stack = task(stackName, async (session, name): Promise<LiveView | AbandonedView> => {
  const details = await session.details(name).catch((error: unknown) => {
    if (!(error instanceof NotFound)) throw error
  })
  const abandoned = !details || isPlaceholder(details) ? await abandonedView(session, name) : undefined
  return abandoned ?? liveView(session, details ?? (await session.details(name)))
})

export const events = task(stackName, async (session, name) => (await session.details(name)).events)

export const timeline = task(stackName, async (session, name) => timelineOf(await session.details(name), Date.now()))

/** Null if the user may not read what tells which of them are hidden. */
export const parameters = task(stackName, async (session, name) => {
  const values = await parametersOf(session.in(name), await session.details(name))
  return values ? namedTexts(values) : null
})

/** It is a task of its own because it may wait some seconds for a sign of life. */
export const operatorAbsence = task(stackName, async (session, name) => ({
  sign: await whyNoOperator(session.in(name), await session.live(name), Date.now()),
}))

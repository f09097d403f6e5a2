import type { Status } from '../../api/status.ts'
import { isWithin } from '../../engine/model/path.ts'
import type { StackInput } from '../../hot/core/definition.ts'
import { failedLeaves, ancestorsAndSelf, parentOf } from '../paths.ts'
import type { StackDetails } from '../inspect/stack-details.ts'
import { condition, phaseOf } from '../cluster/phase.ts'
import { dependencyGraph } from '../inspect/dependency-graph.ts'
import type { StaticGraph } from '../inspect/static-graph.ts'
import type { ClusterOptions } from '../../cli/options/options.ts'
import type { Change } from '../../cli/terminal/plan.ts'
import { type Excerpt, excerptOf } from './excerpt.ts'
import { type Remedy, remedies } from './remedies.ts'

export interface DiagnosisSources {
  readonly details: StackDetails
  readonly kubectlFlags: ClusterOptions
  /** What the spec asks for, as far as the user may read it. */
  readonly input?: StackInput
  readonly staticGraph?: StaticGraph
}

type Failure = NonNullable<Status['failure']>
export type FailureOrigin =
  | 'template'
  | 'credentials'
  | 'backend'
  | 'transport'
  | 'guest'
  | 'timeout'
  | 'person'
  | 'operator'

export interface ChainEntry {
  readonly path: string
  readonly type?: string
  /** Where it is declared. */
  readonly at?: string
}

export interface WaitingResource {
  readonly path: string
  readonly for: string
  readonly since?: string
}

export interface Diagnosis {
  readonly stack: string
  readonly status?: string
  readonly state: string
  readonly summary: string
  readonly cause?: Failure & {
    readonly fault: FailureOrigin
    readonly chain: readonly ChainEntry[]
    readonly excerpt?: Excerpt
  }
  readonly alsoFailed: readonly { readonly path: string; readonly reason?: string }[]
  readonly neverStarted: readonly string[]
  readonly waits: readonly WaitingResource[]
  readonly drifted: readonly string[]
  /** The changes of a waiting plan that lose data. */
  readonly dataLoss: readonly Change[]
  readonly waysOut: readonly Remedy[]
  readonly leftOut: readonly string[]
}

const ORIGINS = new Map<string, FailureOrigin>([
  ['Template', 'template'],
  ['Credentials', 'credentials'],
  ['Transport', 'transport'],
  ['Timeout', 'timeout'],
  ['Cancelled', 'person'],
  ['Internal', 'operator'],
])

export function diagnose(sources: DiagnosisSources): Diagnosis {
  const { details, staticGraph } = sources
  const { metadata, status, whyNoState } = details
  const unseen = phaseOf(details) === 'unseen'
  const ready = unseen ? undefined : condition(status, 'Ready')
  const failure = unseen ? undefined : (status.failure ?? retriedFailure(details))
  const findings = {
    stack: `${metadata.namespace}/${metadata.name}`,
    status: status.stackStatus,
    state: ready?.reason ?? 'Unseen',
    summary: ready?.message ?? 'No operator has taken up this version of the HeatStack.',
    cause: failure && causeOf(failure, sources),
    alsoFailed: failedLeaves(details.resources)
      .filter(({ path, reason }) => path !== failure?.path && !reason?.startsWith('stopped, because'))
      .map(({ path, reason }) => ({ path, reason })),
    neverStarted:
      failure && !metadata.deletionTimestamp && ready?.reason !== 'Invalid' ? neverStarted(failure, sources) : [],
    waits: waitsOf(details),
    dataLoss: unseen ? [] : (status.plan?.changes.filter(({ losesData }) => losesData) ?? []),
    drifted: (status.drift ?? []).map(({ path, kind }) => `${path} (${kind})`),
  }
  const unread =
    failure?.path !== undefined && !staticGraph
      ? ["The spec's sources cannot be read, so what follows from the template is left out."]
      : []
  return {
    ...findings,
    waysOut: remedies(findings, sources),
    leftOut: [...(whyNoState ? [whyNoState] : []), ...unread],
  }
}

/** The engine reports no failure while it still tries a request again. */
function retriedFailure({ status, resources }: StackDetails): Failure | undefined {
  const working = condition(status, 'Reconciling')
  if (working?.reason !== 'ProgressingWithRetry') return undefined
  const row = resources.find(({ path }) => working.message.startsWith(`${path}: `))
  const message = working.message.slice(row ? row.path.length + 2 : 0)
  return { category: 'Transport', path: row?.path, type: row?.type, message }
}

function causeOf(failure: Failure, sources: DiagnosisSources): Diagnosis['cause'] {
  const { details, staticGraph } = sources
  const { path, category } = failure
  const declared = new Map(staticGraph?.resources.map((each) => [each.path, each]))
  const chain = (path === undefined ? [] : ancestorsAndSelf(path)).map((step): ChainEntry => {
    const { place, type } = declared.get(step) ?? {}
    const known = step === path ? failure.type : details.resources.find((row) => row.path === step)?.type
    return { path: step, type: known ?? type, at: place && `${place.file}:${place.line}` }
  })
  const type = details.state?.at(path ?? '').at(-1)?.type ?? failure.type ?? ''
  const isFromGuest = /(WaitCondition|Deployment|SwiftSignal)$/.test(type) && ['Timeout', 'Rejected'].includes(category)
  const fault = isFromGuest ? 'guest' : (ORIGINS.get(category) ?? 'backend')
  const source = failure.source ?? declared.get(path ?? '')?.place
  return { ...failure, fault, chain, excerpt: source && excerptOf(source, sources) }
}

/** What waits for the failed resource, and what the operation never got to. A nested stack stands for its members. */
function neverStarted(failure: Failure, { details, staticGraph }: DiagnosisSources): string[] {
  const graph = dependencyGraph(details, staticGraph)
  const ancestors = new Set(failure.path === undefined ? [] : ancestorsAndSelf(failure.path))
  const dependents = Map.groupBy(
    graph.flatMap(({ path, requires }) => requires.map((dependency) => ({ path, dependency }))),
    ({ dependency }) => dependency,
  )
  const blocked = new Set(ancestors)
  for (const dependency of blocked) for (const { path } of dependents.get(dependency) ?? []) blocked.add(path)
  // What a rollback has deleted cannot be told from what was never made, and neither can what status leaves out.
  const isComplete =
    !details.status.stackStatus?.startsWith('ROLLBACK') && (details.state ?? !details.status.omitted?.resources)
  if (isComplete && phaseOf(details) !== 'working') for (const { path, status } of graph) if (!status) blocked.add(path)
  const unstarted = graph.map(({ path }) => path).filter((path) => blocked.has(path) && !ancestors.has(path))
  return unstarted.filter((path) => !ancestorsAndSelf(parentOf(path)).some((p) => blocked.has(p) && !ancestors.has(p)))
}

function waitsOf({ resources, events, state, status }: StackDetails): WaitingResource[] {
  const hooks = (status.hooks ?? []).map(({ path, hook }) => ({ path, for: `a person to clear its ${hook} hook` }))
  const inProgress = resources.filter((row) => row.status.endsWith('_IN_PROGRESS'))
  const parents = new Set(inProgress.map(({ path }) => parentOf(path)))
  const waits = inProgress
    .filter(({ path }) => !parents.has(path) && !hooks.some((hook) => isWithin(hook.path, path)))
    .map(({ path, status: resourceStatus, reason = '' }): WaitingResource => {
      const [, what, since] = /^waiting for (.*) since (\S+)$/s.exec(reason) ?? []
      const startedAt = state?.at(path).at(-1)?.timing?.startedAt
      const began = startedAt
        ? new Date(startedAt).toISOString()
        : events.findLast((event) => event.path === path)?.time
      return {
        path,
        for: what ?? `its ${resourceStatus.replace('_IN_PROGRESS', '').toLowerCase()} to finish`,
        since: since ?? began,
      }
    })
  return [...hooks, ...waits.toSorted((a, b) => Date.parse(a.since ?? '') - Date.parse(b.since ?? '') || 0)]
}

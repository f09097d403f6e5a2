import { isWithin } from '../../engine/model/path.ts'
import type { Cluster, LiveStack } from '../cluster/cluster.ts'
import { managingTool } from '../cluster/managing-tool.ts'
import { condition, phaseOf, UNSEEN } from '../cluster/phase.ts'
import { dependencyGraph } from '../inspect/dependency-graph.ts'
import { driftOf, summariseDrift } from '../inspect/drift.ts'
import { readStackDetails, type StackDetails } from '../inspect/stack-details.ts'
import { ancestorsAndSelf, failedLeaves, parentOf } from '../paths.ts'
import type {
  ChainEntry,
  Diagnosis,
  DiagnosisSources,
  FailureOrigin,
  StatusFailure,
  WaitingResource,
} from './diagnosis.ts'
import { excerptOf } from './excerpt.ts'
import { whyNoOperator } from './operator-absence.ts'
import { remedies } from './remedies.ts'

const ORIGINS = new Map<string, FailureOrigin>([
  ['Template', 'template'],
  ['Credentials', 'credentials'],
  ['Transport', 'transport'],
  ['Timeout', 'timeout'],
  ['Cancelled', 'person'],
  ['Internal', 'operator'],
])

/** Says why a stack has failed or what it waits for. The spec's templates are read only if something may be wrong. */
export async function diagnoseStack(cluster: Cluster, stack: LiveStack): Promise<Diagnosis> {
  const [details, noOperator] = await Promise.all([
    readStackDetails(cluster, stack),
    whyNoOperator(cluster, stack, Date.now()),
  ])
  const sources = { details, noOperator, kubectlFlags: cluster.kubectlFlags }
  if (details.state && details.status.conditions?.some(({ reason }) => reason === 'Succeeded')) return diagnose(sources)
  const { readStaticGraph } = await import('../inspect/static-graph.ts')
  return diagnose({ ...sources, ...(await readStaticGraph(cluster, details)) })
}

export function diagnose(sources: DiagnosisSources): Diagnosis {
  const { details, staticGraph } = sources
  const { metadata, status, whyNoState } = details
  const unobserved = phaseOf(details) === 'unobserved'
  const ready = unobserved ? undefined : condition(status, 'Ready')
  const failure = unobserved ? undefined : (status.failure ?? retriedFailure(details))
  const findings = {
    stack: `${metadata.namespace}/${metadata.name}`,
    status: status.stackStatus,
    state: ready?.reason ?? UNSEEN.reason,
    summary: ready?.message ?? UNSEEN.message,
    noOperator: sources.noOperator,
    managedBy: managingTool(details)?.name,
    cause: failure && causeOf(failure, sources),
    alsoFailed: failedLeaves(details.resources)
      .filter(({ path, reason }) => path !== failure?.path && !reason?.startsWith('stopped, because'))
      .map(({ path, reason }) => ({ path, reason })),
    neverStarted:
      failure && !metadata.deletionTimestamp && ready?.reason !== 'Invalid' ? neverStarted(failure, sources) : [],
    waits: waitsOf(details),
    dataLoss: unobserved ? [] : (status.plan?.changes.filter(({ losesData }) => losesData) ?? []),
    drifted: driftOf(details).map(summariseDrift),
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

/** While the engine retries a request, status has no failure, so it is taken from the Ready condition. */
function retriedFailure({ status, resources }: StackDetails): StatusFailure | undefined {
  const working = condition(status, 'Ready')
  if (working?.reason !== 'ProgressingWithRetry') return undefined
  const row = resources.find(({ path }) => working.message.startsWith(`${path}: `))
  const message = working.message.slice(row ? row.path.length + 2 : 0)
  return { category: 'Transport', path: row?.path, type: row?.type, message }
}

function causeOf(failure: StatusFailure, sources: DiagnosisSources): Diagnosis['cause'] {
  const { details, staticGraph } = sources
  const { path, category } = failure
  const declared = new Map(staticGraph?.resources.map((each) => [each.path, each]))
  const chain = (path === undefined ? [] : ancestorsAndSelf(path)).map((step): ChainEntry => {
    const { place, type } = declared.get(step) ?? {}
    const known = step === path ? failure.type : details.resources.find((row) => row.path === step)?.type
    return { path: step, type: known ?? type, at: place && `${place.file}:${place.line}` }
  })
  const type = details.state?.resource(path ?? '')?.builtinType ?? failure.type ?? ''
  const isFromGuest = /(WaitCondition|Deployment|SwiftSignal)$/.test(type) && ['Timeout', 'Rejected'].includes(category)
  const fault = isFromGuest ? 'guest' : (ORIGINS.get(category) ?? 'backend')
  const source = failure.source ?? declared.get(path ?? '')?.place
  return { ...failure, fault, chain, excerpt: source && excerptOf(source, sources) }
}

/** The resources that depend on the failed one, or that the operation never reached. Members of those are not listed. */
function neverStarted(failure: StatusFailure, { details, staticGraph }: DiagnosisSources): string[] {
  const graph = dependencyGraph(details, staticGraph)
  const ancestors = new Set(failure.path === undefined ? [] : ancestorsAndSelf(failure.path))
  const dependents = Map.groupBy(
    graph.flatMap(({ path, requires }) => requires.map((dependency) => ({ path, dependency }))),
    ({ dependency }) => dependency,
  )
  const blocked = new Set(ancestors)
  for (const dependency of blocked) for (const { path } of dependents.get(dependency) ?? []) blocked.add(path)
  // After a rollback, or if status omits resources, a missing resource may well have been started.
  const isComplete =
    !details.status.stackStatus?.startsWith('ROLLBACK') && (details.state ?? !details.status.omitted?.resources)
  if (isComplete && phaseOf(details) !== 'reconciling')
    for (const { path, status } of graph) if (!status) blocked.add(path)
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
      const startedAt = state?.resource(path)?.startedAt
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

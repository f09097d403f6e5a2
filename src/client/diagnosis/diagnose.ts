import type { Status } from '../../api/status.ts'
import { isWithin } from '../../engine/model/path.ts'
import type { StackInput } from '../../hot/core/definition.ts'
import { failedLeaves, lineage, parentOf } from '../paths.ts'
import type { StackDetails } from '../inspect/stack-details.ts'
import { condition, phaseOf } from '../cluster/phase.ts'
import { dependencyGraph } from '../inspect/dependency-graph.ts'
import type { StaticGraph } from '../inspect/static-graph.ts'
import type { ClusterOptions } from '../../cli/options/options.ts'
import type { Change } from '../../cli/terminal/plan.ts'
import { type Excerpt, excerptOf } from './excerpt.ts'
import { type Remedy, remedies } from './remedies.ts'

export interface Evidence {
  readonly picture: StackDetails
  readonly target: ClusterOptions
  /** What the spec asks for, as far as the user may read it. */
  readonly input?: StackInput
  readonly blueprint?: StaticGraph
}

type Failure = NonNullable<Status['failure']>
export type Fault = 'template' | 'credentials' | 'backend' | 'transport' | 'guest' | 'timeout' | 'person' | 'operator'

export interface Link {
  readonly path: string
  readonly type?: string
  /** Where it is declared. */
  readonly at?: string
}

export interface Wait {
  readonly path: string
  readonly for: string
  readonly since?: string
}

export interface Diagnosis {
  readonly stack: string
  readonly status?: string
  readonly state: string
  readonly summary: string
  readonly cause?: Failure & { readonly fault: Fault; readonly chain: readonly Link[]; readonly excerpt?: Excerpt }
  readonly alsoFailed: readonly { readonly path: string; readonly reason?: string }[]
  readonly neverStarted: readonly string[]
  readonly waits: readonly Wait[]
  readonly drifted: readonly string[]
  /** The changes of a waiting plan that lose data. */
  readonly dataLoss: readonly Change[]
  readonly waysOut: readonly Remedy[]
  readonly leftOut: readonly string[]
}

const FAULTS = new Map<string, Fault>([
  ['Template', 'template'],
  ['Credentials', 'credentials'],
  ['Transport', 'transport'],
  ['Timeout', 'timeout'],
  ['Cancelled', 'person'],
  ['Internal', 'operator'],
])

export function diagnose(evidence: Evidence): Diagnosis {
  const { picture, blueprint } = evidence
  const { metadata, status, gap } = picture
  const unseen = phaseOf(picture) === 'unseen'
  const ready = unseen ? undefined : condition(status, 'Ready')
  const failure = unseen ? undefined : (status.failure ?? passingTrouble(picture))
  const findings = {
    stack: `${metadata.namespace}/${metadata.name}`,
    status: status.stackStatus,
    state: ready?.reason ?? 'Unseen',
    summary: ready?.message ?? 'No operator has taken up this version of the HeatStack.',
    cause: failure && causeOf(failure, evidence),
    alsoFailed: failedLeaves(picture.resources)
      .filter(({ path, reason }) => path !== failure?.path && !reason?.startsWith('stopped, because'))
      .map(({ path, reason }) => ({ path, reason })),
    neverStarted:
      failure && !metadata.deletionTimestamp && ready?.reason !== 'Invalid' ? neverStarted(failure, evidence) : [],
    waits: waitsOf(picture),
    dataLoss: unseen ? [] : (status.plan?.changes.filter(({ losesData }) => losesData) ?? []),
    drifted: (status.drift ?? []).map(({ path, kind }) => `${path} (${kind})`),
  }
  const unread =
    failure?.path !== undefined && !blueprint
      ? ["The spec's sources cannot be read, so what follows from the template is left out."]
      : []
  return { ...findings, waysOut: remedies(findings, evidence), leftOut: [...(gap ? [gap] : []), ...unread] }
}

/** The engine reports no failure while it still tries a request again. */
function passingTrouble({ status, resources }: StackDetails): Failure | undefined {
  const working = condition(status, 'Reconciling')
  if (working?.reason !== 'ProgressingWithRetry') return undefined
  const row = resources.find(({ path }) => working.message.startsWith(`${path}: `))
  const message = working.message.slice(row ? row.path.length + 2 : 0)
  return { category: 'Transport', path: row?.path, type: row?.type, message }
}

function causeOf(failure: Failure, evidence: Evidence): Diagnosis['cause'] {
  const { picture, blueprint } = evidence
  const { path, category } = failure
  const drawn = new Map(blueprint?.resources.map((each) => [each.path, each]))
  const chain = (path === undefined ? [] : lineage(path)).map((step): Link => {
    const { place, type } = drawn.get(step) ?? {}
    const known = step === path ? failure.type : picture.resources.find((row) => row.path === step)?.type
    return { path: step, type: known ?? type, at: place && `${place.file}:${place.line}` }
  })
  const type = picture.state?.at(path ?? '').at(-1)?.type ?? failure.type ?? ''
  const isGuests = /(WaitCondition|Deployment|SwiftSignal)$/.test(type) && ['Timeout', 'Rejected'].includes(category)
  const fault = isGuests ? 'guest' : (FAULTS.get(category) ?? 'backend')
  const source = failure.source ?? drawn.get(path ?? '')?.place
  return { ...failure, fault, chain, excerpt: source && excerptOf(source, evidence) }
}

/** What waits for the failed resource, and what the operation never got to. A nested stack stands for its members. */
function neverStarted(failure: Failure, { picture, blueprint }: Evidence): string[] {
  const graph = dependencyGraph(picture, blueprint)
  const around = new Set(failure.path === undefined ? [] : lineage(failure.path))
  const users = Map.groupBy(
    graph.flatMap(({ path, requires }) => requires.map((first) => ({ path, first }))),
    ({ first }) => first,
  )
  const held = new Set(around)
  for (const first of held) for (const { path } of users.get(first) ?? []) held.add(path)
  // What a rollback has deleted cannot be told from what was never made, and neither can what status leaves out.
  const isComplete =
    !picture.status.stackStatus?.startsWith('ROLLBACK') && (picture.state ?? !picture.status.omitted?.resources)
  if (isComplete && phaseOf(picture) !== 'working') for (const { path, status } of graph) if (!status) held.add(path)
  const unstarted = graph.map(({ path }) => path).filter((path) => held.has(path) && !around.has(path))
  return unstarted.filter((path) => !lineage(parentOf(path)).some((p) => held.has(p) && !around.has(p)))
}

function waitsOf({ resources, events, state, status }: StackDetails): Wait[] {
  const hooks = (status.hooks ?? []).map(({ path, hook }) => ({ path, for: `a person to clear its ${hook} hook` }))
  const busy = resources.filter((row) => row.status.endsWith('_IN_PROGRESS'))
  const outer = new Set(busy.map(({ path }) => parentOf(path)))
  const waits = busy
    .filter(({ path }) => !outer.has(path) && !hooks.some((hook) => isWithin(hook.path, path)))
    .map(({ path, status: doing, reason = '' }): Wait => {
      const [, what, since] = /^waiting for (.*) since (\S+)$/s.exec(reason) ?? []
      const startedAt = state?.at(path).at(-1)?.timing?.startedAt
      const began = startedAt
        ? new Date(startedAt).toISOString()
        : events.findLast((event) => event.path === path)?.time
      return {
        path,
        for: what ?? `its ${doing.replace('_IN_PROGRESS', '').toLowerCase()} to finish`,
        since: since ?? began,
      }
    })
  return [...hooks, ...waits.toSorted((a, b) => Date.parse(a.since ?? '') - Date.parse(b.since ?? '') || 0)]
}

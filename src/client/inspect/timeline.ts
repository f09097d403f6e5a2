import { ancestorsAndSelf, parentOf } from '../paths.ts'
import type { StackDetails } from './stack-details.ts'
import { dependencyGraph } from './dependency-graph.ts'

/** One resource's part in an operation. Times are milliseconds since the epoch. */
export interface Span {
  readonly path: string
  readonly status: string
  readonly start: number
  readonly end: number
}

export interface Timeline {
  readonly spans: readonly Span[]
  /** The resources that each held up the next, first to last. */
  readonly critical: readonly string[]
}

export function timelineOf(details: StackDetails, now: number): Timeline {
  const spans = (details.state ? storedSpans(details, now) : eventSpans(details, now)).toSorted(
    (a, b) => a.start - b.start,
  )
  const edges = dependencyGraph(details).flatMap(({ path, requires }) =>
    requires.map((dependency) => [path, dependency] as const),
  )
  const deleting = spans.every(({ status }) => status.startsWith('DELETE') || status.startsWith('SUSPEND'))
  return { spans, critical: details.state ? criticalPath(spans, deleting ? edges.map(([a, b]) => [b, a]) : edges) : [] }
}

/** Of the last operation that worked on any resource. */
function storedSpans({ state }: StackDetails, now: number): Span[] {
  const timed =
    state?.current().flatMap(({ timing, ...instance }) => (timing ? [{ ...instance, ...timing }] : [])) ?? []
  const last = timed.reduce((most, { serial }) => Math.max(most, serial), 0)
  const stopped = state?.events.findLast(({ path, status }) => path === '' && status.endsWith('_FAILED'))?.time ?? now
  const spans = timed
    .filter(({ serial }) => serial === last)
    .map(({ path, action, status, startedAt: start, endedAt }) => {
      const end = endedAt ?? (status === 'IN_PROGRESS' ? now : stopped)
      return { path, status: `${action}_${status}`, start, end: Math.max(start, end) }
    })
  return state?.secrets.mask(spans) ?? []
}

function eventSpans({ events }: StackDetails, now: number): Span[] {
  const operationStart = events.findLastIndex(
    ({ path, status }) => path === undefined && status.endsWith('_IN_PROGRESS'),
  )
  const spans = new Map<string, Span>()
  for (const { path, status, time } of events.slice(operationStart + 1)) {
    if (path === undefined) continue
    const start = spans.get(path)?.start ?? Date.parse(time)
    spans.set(path, { path, status, start, end: status.endsWith('_IN_PROGRESS') ? now : Date.parse(time) })
  }
  return [...spans.values()]
}

/** From what ended last, back through whichever of its dependencies ended last. `edges` lead to what goes first. */
export function criticalPath(spans: readonly Span[], edges: readonly (readonly [string, string])[]): string[] {
  const parents = new Set(spans.map(({ path }) => parentOf(path)))
  const leaves = spans.filter(({ path }) => !parents.has(path)).toSorted((a, b) => b.end - a.end || b.start - a.start)
  const latestIn = new Map<string, Span>()
  for (const leaf of leaves.toReversed()) for (const path of ancestorsAndSelf(leaf.path)) latestIn.set(path, leaf)
  const requirements = Map.groupBy(edges, ([path]) => path)
  const before = (paths: readonly string[], seen: Set<string>): Span[] =>
    paths.flatMap((path) =>
      (requirements.get(path) ?? []).flatMap(([, dependency]) => {
        if (seen.has(dependency)) return []
        seen.add(dependency)
        // One that the operation left alone still passes its own dependencies on.
        return latestIn.get(dependency) ?? before([dependency], seen)
      }),
    )
  const chain = new Set<string>()
  for (let span = leaves[0]; span && !chain.has(span.path);) {
    chain.add(span.path)
    span = before(ancestorsAndSelf(span.path), new Set()).toSorted((a, b) => b.end - a.end)[0]
  }
  return [...chain].toReversed()
}

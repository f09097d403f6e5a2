import type { StoredStack } from '../../engine/index.ts'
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
  /** The critical path: each of these resources delayed the next. */
  readonly critical: readonly string[]
}

export function timelineOf(details: StackDetails, now: number): Timeline {
  const spans = (details.state ? storedSpans(details.state, now) : eventSpans(details, now)).toSorted(
    (a, b) => a.start - b.start,
  )
  const edges = dependencyGraph(details).flatMap(({ path, requires }) =>
    requires.map((dependency) => [path, dependency] as const),
  )
  const deleting = spans.every(({ status }) => status.startsWith('DELETE') || status.startsWith('SUSPEND'))
  if (!details.state) return { spans, critical: [] }
  const directed = deleting ? edges.map(([a, b]) => [b, a] as const) : edges
  return { spans, critical: criticalPath(spans, directed, details.status.failure?.path) }
}

/** A resource that a failed operation left unfinished ends when the operation did. */
function storedSpans(state: StoredStack, now: number): Span[] {
  const stopped = state.events().findLast(({ path, status }) => path === '' && status.endsWith('_FAILED'))?.time ?? now
  return state.timings().map(({ path, status, startedAt: start, endedAt }) => {
    const end = endedAt ?? (status.endsWith('_IN_PROGRESS') ? now : stopped)
    return { path, status, start, end: Math.max(start, end) }
  })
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

/**
 * Starts at the resource that failed, or else at the one that ended last, and goes back through whichever of its
 * dependencies ended last. Each edge leads from a resource to a dependency. Others get time to finish after a failure, so
 * the last to end may have had no part in it.
 */
export function criticalPath(
  spans: readonly Span[],
  edges: readonly (readonly [string, string])[],
  rootCause?: string,
): string[] {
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
        // A resource that the operation did not change has no span, so its own dependencies count instead.
        return latestIn.get(dependency) ?? before([dependency], seen)
      }),
    )
  const chain = new Set<string>()
  const failed = leaves.filter(({ status }) => status.endsWith('_FAILED'))
  const last = failed.find(({ path }) => path === rootCause) ?? failed.at(-1) ?? leaves[0]
  for (let span = last; span && !chain.has(span.path);) {
    chain.add(span.path)
    span = before(ancestorsAndSelf(span.path), new Set()).toSorted((a, b) => b.end - a.end)[0]
  }
  return [...chain].toReversed()
}

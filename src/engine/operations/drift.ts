import { holdsData } from '../context/data-loss.ts'
import type { JobContext } from '../context/job-context.ts'
import { resourceContext } from '../context/resource-context.ts'
import { objectTypeOf } from '../context/stack-context.ts'
import { isReady } from '../machine/instance-phase.ts'
import { type Instance, mentions } from '../machine/instance.ts'
import { isTransient, toFailure } from '../model/failure.ts'
import type { DriftRow } from '../model/stack-status.ts'
import type { Health } from '../resource/resource-type.ts'
import type { State } from '../state/state.ts'
import { driftValues } from './drift-values.ts'

export interface Drift {
  readonly rows: readonly DriftRow[]
  /** What a repair could put right, by instance key. */
  readonly correctable: readonly (readonly [string, Health])[]
  /** Paths that the cloud did not answer for. They keep the rows that they had. */
  readonly unread: readonly string[]
}

type Finding = Health | { readonly kind: 'taken' }

/** Compares every object with its record. All are asked at once, so that the cloud's client can make list calls. */
export async function findDrift(context: JobContext): Promise<Drift> {
  const { state } = context
  const objects = state.current().filter((each) => each.kind === 'object' && isReady(each))
  const findings = new Map<Instance, Finding>()
  const errors = new Map<Instance, unknown>()
  await Promise.all(
    objects.map((instance) =>
      checkObject(context, instance).then(
        (finding) => findings.set(instance, finding),
        (error: unknown) => errors.set(instance, error),
      ),
    ),
  )
  context.signals.signal.throwIfAborted()
  if (findings.size === 0 && errors.size > 0) throw [...errors.values()][0]
  const unread = [...errors].flatMap(([{ path }, error]) => (isTransient(error) ? [path] : []))
  const rows = [
    ...[...findings].flatMap(([instance, finding]) => rowOf(context, instance, finding) ?? []),
    ...[...errors].flatMap(([{ path }, error]): DriftRow[] =>
      isTransient(error) ? [] : [{ path, kind: 'Unreadable', reason: toFailure(error).message }],
    ),
    ...(state.record.drift ?? []).filter(({ path }) => unread.includes(path)),
  ]
  const lost = objects.filter((each) => findings.get(each)?.kind === 'missing' && holdsData(context, each))
  const correctable = objects.flatMap((instance): [string, Health][] => {
    const finding = findings.get(instance)
    // What is missing may have been replaced by the stack that has claimed this one's objects.
    if (state.record.claimedElsewhereAt !== undefined) return []
    if (!finding || finding.kind === 'taken' || !isCorrectable(context, instance, finding)) return []
    if (lost.some((gone) => gone === instance || mentions(instance, gone.id))) return []
    // This is stored with the repair, and the values are not masked.
    return [[instance.key, finding.kind === 'changed' ? { ...finding, values: undefined } : finding]]
  })
  return { rows: mergeDrift(rows, deferredDrift(state)), correctable, unread }
}

async function checkObject(context: JobContext, instance: Instance): Promise<Finding> {
  const type = objectTypeOf(context, instance)
  const resource = resourceContext(context, instance)
  if (instance.ownership === 'external') return { kind: (await type.read(resource)) ? 'ok' : 'missing' }
  const [health, taken] = await Promise.all([type.check?.(resource), context.ownership.isTaken(instance)])
  return taken ? { kind: 'taken' } : without(context.ignoredChanges.at(instance.path), health ?? { kind: 'ok' })
}

function without(ignored: ReadonlySet<string>, health: Health): Health {
  if (health.kind !== 'changed') return health
  const properties = health.properties.filter((name) => !ignored.has(name))
  const values = health.values && new Map([...health.values].filter(([name]) => !ignored.has(name)))
  return properties.length > 0 ? { ...health, properties, values } : { kind: 'ok', stopped: health.stopped }
}

function rowOf(context: JobContext, instance: Instance, finding: Finding): DriftRow | undefined {
  const { state } = context
  const { path, id } = instance
  if (finding.kind === 'taken') return { path, kind: 'Taken', reason: `another stack has taken ${id}` }
  if (finding.kind === 'unhealthy') return { path, kind: 'Unhealthy', reason: finding.reason }
  if (finding.kind === 'missing') {
    const reason = `${id} held data. Restore it, or mark the resource unhealthy to have an empty one made`
    return { path, kind: 'Missing', ...(holdsData(context, instance) && { reason }) }
  }
  const properties = finding.kind === 'changed' && {
    properties: finding.properties,
    values: finding.values && driftValues(state, instance, finding.values),
  }
  if (finding.stopped !== undefined && state.record.power === 'Running') {
    return { path, kind: 'Unhealthy', ...properties, reason: finding.stopped }
  }
  return properties ? { path, kind: 'Changed', ...properties } : undefined
}

function isCorrectable(context: JobContext, instance: Instance, health: Health): boolean {
  if (instance.ownership === 'external') return false
  const { properties } = objectTypeOf(context, instance)
  return (
    health.kind === 'missing' ||
    (health.kind === 'changed' && health.properties.some((name) => properties[name]?.spec.updatable))
  )
}

/** What scaling or a repair left as it was, because applying the template would have destroyed it. */
export function deferredDrift(state: State): DriftRow[] {
  return state.current().flatMap(({ path, deferred }): DriftRow[] => {
    if (!deferred) return []
    const reason = `it would be ${deferred.length > 0 ? 'replaced' : 'deleted'}, which waits for an update or a retry`
    return [{ path, kind: 'Changed', ...(deferred.length > 0 && { properties: deferred }), reason }]
  })
}

/** One row for each path, in order. The first list wins. */
export function mergeDrift(first: readonly DriftRow[], second: readonly DriftRow[]): DriftRow[] {
  const byPath = new Map([...second, ...first].map((row) => [row.path, row]))
  return [...byPath.values()].toSorted((a, b) => (a.path < b.path ? -1 : 1))
}

import type { Health } from './resource-type.ts'
import type { Run } from './run.ts'
import type { DriftRow } from './view.ts'

export interface Drift {
  readonly rows: readonly DriftRow[]
  /** What a repair could put right, by instance key. */
  readonly repairable: readonly (readonly [string, Health])[]
}

const KINDS = { missing: 'Missing', changed: 'Changed', unhealthy: 'Unhealthy' } as const

/** Compares every object with its record. All are asked at once, so that the cloud's client can make list calls. */
export async function findDrift<C>(run: Run<C>): Promise<Drift> {
  const rows: DriftRow[] = []
  const repairable: [string, Health][] = []
  const objects = run.state.current().filter(({ kind, ready }) => kind === 'object' && ready)
  const inspections = objects.map(async (instance) => {
    const type = run.objectType(instance)
    const context = run.context(instance)
    const external = instance.ownership === 'external'
    const health = external
      ? (await type.read(context))
        ? undefined
        : { kind: 'missing' as const }
      : await type.inspect?.(context)
    if (!health || health.kind === 'ok') return
    const properties = health.kind === 'changed' ? health.properties : undefined
    rows.push({ path: instance.path, kind: KINDS[health.kind], ...(properties && { properties }) })
    const curable = health.kind === 'missing' || properties?.some((name) => type.properties[name]?.spec.updatable)
    if (curable && !external) repairable.push([instance.key, health])
  })
  await Promise.all(inspections)
  return { rows: rows.toSorted((a, b) => (a.path < b.path ? -1 : 1)), repairable }
}

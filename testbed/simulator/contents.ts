import type { Table } from './tables/table.ts'
import type { Simulation } from './simulation.ts'

/** Every row of a simulated cloud, as plain JSON, by table. */
export type Contents = Record<string, unknown[]>

function tablesOf({ images, neutron, nova, cinder }: Simulation) {
  return Object.entries({ images, ...neutron, ...nova, ...cinder }) as unknown as [string, Table<{ id: string }>][]
}

export function dump(simulation: Simulation): Contents {
  const tables = Object.fromEntries(tablesOf(simulation).map(([name, table]) => [name, table.all()]))
  return JSON.parse(JSON.stringify(tables, (_, value) => (value instanceof Map ? { $map: [...value] } : value)))
}

/** Puts the rows in the place of the seeded ones. */
export function restore(simulation: Simulation, contents: Contents): void {
  const tables = JSON.parse(JSON.stringify(contents), (_, value) => (value?.$map ? new Map(value.$map) : value))
  for (const [name, table] of tablesOf(simulation)) {
    for (const row of table.all()) table.delete(row)
    for (const row of tables[name] ?? []) table.add(row)
  }
}

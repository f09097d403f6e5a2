import { type Actor, owns, refuse } from '../service.ts'
import type { Table } from '../tables/table.ts'
import type { Stored, Volume } from '../tables/cinder.ts'

export function requireStored<T extends Stored>(actor: Actor, table: Table<T>, title: string, id: string): T {
  const row = table.get(id)
  return row && owns(actor, row) ? row : refuse(404, `${title} ${id} could not be found.`)
}

export function requireVolume(actor: Actor, id: string): Volume {
  return requireStored(actor, actor.simulation.cinder.volumes, 'Volume', id)
}

export function requireStatus(row: Stored, title: string, ...allowed: string[]): void {
  if (allowed.includes(row.status)) return
  const reason = `status must be ${allowed.join(' or ')}, but current status is: ${row.status}`
  refuse(400, `Invalid ${title.toLowerCase()}: ${title} ${row.id} ${reason}.`)
}

/** Shows `passing` for a while, then does the work and goes back to the status that it had. */
export function occupy({ simulation }: Actor, row: Stored, passing: string, work?: () => void): void {
  const { status } = row
  row.status = passing
  simulation.later(() => {
    if (row.status === passing) row.status = status
    work?.()
  })
}

export function discard<T extends Stored>({ simulation }: Actor, table: Table<T>, row: T): void {
  row.status = 'deleting'
  simulation.later(() => table.delete(row))
}

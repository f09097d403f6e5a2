import { type Actor, owns, refuse } from '../service.ts'
import { Table } from '../table.ts'

export interface Stored {
  readonly id: string
  readonly project_id: string
  readonly created_at: string
  name: string | null
  description: string | null
  status: string
  size: number
  metadata: Record<string, string>
}

export interface VolumeType {
  readonly id: string
  readonly name: string
  readonly extra_specs: Record<string, string>
}

interface Message {
  readonly id: string
  readonly project_id: string
  readonly resource_uuid: string
  readonly event_id: string
  readonly user_message: string
  readonly request_id: string
  readonly created_at: string
}

export interface Volume extends Stored {
  type: VolumeType
  readonly user_id: string
  readonly snapshot_id: string | null
  readonly source_volid: string | null
  imageId: string | undefined
  bootable: boolean
  /** Shown among the metadata, but stored apart. */
  readOnly?: boolean
  attachments: { server_id: string; attachment_id: string; device: string; attached_at: string }[]
}

/** A snapshot or a backup. */
export interface Copy extends Stored {
  readonly volume_id: string
  /** Those of the volume when it was copied. */
  readonly labels: Pick<Stored, 'name' | 'description'>
  readonly imageId: string | undefined
}

export interface CinderTables {
  readonly volumes: Table<Volume>
  readonly snapshots: Table<Copy>
  readonly backups: Table<Copy>
  readonly types: Table<VolumeType>
  readonly messages: Table<Message>
}

export function cinderTables(): CinderTables {
  const project_id = (row: Stored | Message): string => row.project_id
  return {
    volumes: new Table<Volume>({ project_id }),
    snapshots: new Table<Copy>({ project_id, volume_id: (row) => row.volume_id }),
    backups: new Table<Copy>({ project_id }),
    types: new Table<VolumeType>({ name: (row) => row.name }),
    messages: new Table<Message>({ project_id }),
  }
}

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

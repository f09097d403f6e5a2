import { Table } from './table.ts'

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
  /** Attachments that are not complete, which the volume does not show. */
  reservations?: { server_id: string; attachment_id: string }[]
}

/** A snapshot or a backup. */
export interface Copy extends Stored {
  readonly volume_id: string
  /** Those of the volume when it was copied. */
  readonly labels: Pick<Stored, 'name' | 'description'>
  readonly imageId: string | undefined
  /** Of an incremental backup. */
  readonly parent?: string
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

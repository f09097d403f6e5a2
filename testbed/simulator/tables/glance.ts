export interface Image {
  readonly id: string
  readonly project_id: string
  readonly owner: string
  readonly name: string
  readonly visibility: 'public' | 'private'
  readonly created_at: string
  readonly block_device_mapping?: string
  status: string
  /** The fields and properties that a request or an import has set. */
  fields?: Record<string, unknown>
}

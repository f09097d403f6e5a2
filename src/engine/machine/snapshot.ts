export interface Snapshot {
  readonly name: string
  readonly time: number
  readonly revision: string
  readonly parts: readonly {
    readonly path: string
    /** Of the instance that it was taken from, which may have moved since. */
    readonly key?: string
    readonly type: string
    readonly token: string
    readonly region?: string
  }[]
  readonly status: 'IN_PROGRESS' | 'COMPLETE' | 'FAILED' | 'DELETE_IN_PROGRESS' | 'DELETE_FAILED'
  /** Why it failed. */
  readonly reason?: string
}

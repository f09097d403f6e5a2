import { timeOf } from '../protocol/json.ts'
import type { Row } from '../protocol/query.ts'
import { parseSnapshotName } from '../stacks/names.ts'
import type { StackView } from './stack-view.ts'

export interface ShownSnapshot {
  /** As the HeatStack knows it. */
  readonly storedName: string
  readonly row: Row & { readonly id: string; readonly status: string }
}

export function listSnapshots({ opened, request }: StackView): ShownSnapshot[] {
  const snapshots = request.path === '' ? opened.stored.snapshots() : []
  return snapshots.map(({ name: storedName, status, reason, time, paths }) => {
    const done = status === 'COMPLETE' ? 'Stack SNAPSHOT completed successfully' : null
    const data = {
      id: request.stack.id,
      name: request.stack.name,
      resources: Object.fromEntries(paths.map((path) => [path, { name: path }])),
    }
    return {
      storedName,
      row: {
        ...parseSnapshotName(storedName),
        status,
        status_reason: reason ?? done,
        creation_time: timeOf(time),
        data,
      },
    }
  })
}

import type { StoredSnapshot } from '../../engine/index.ts'
import type { Limits } from '../../hot/core/limits.ts'
import { parseDocument } from '../../hot/yaml/index.ts'
import { notFound } from '../protocol/errors.ts'
import { exact, timeOf } from '../protocol/json.ts'
import type { Row } from '../protocol/query.ts'
import { parseSnapshotName } from '../stacks/names.ts'
import { environmentIn, filesIn } from './sources.ts'
import type { StackView } from './stack-view.ts'

export interface ShownSnapshot {
  /** As the HeatStack knows it. */
  readonly storedName: string
  readonly row: Row & { readonly id: string; readonly status: string }
}

/** What a restore would bring back: the input of that time, and the resources whose contents the cloud has saved. */
function contentsOf({ opened, request }: StackView, { revision, paths, status }: StoredSnapshot, limits: Limits): Row {
  const { id, name, projectId, tags } = request.stack
  const input = opened.isClear ? opened.stored.unmaskedRevision(revision) : undefined
  const resources = paths.map((path): [string, Row] => {
    const { type, physicalId = null } = opened.records.get(path) ?? {}
    return [path, { name: path, type, resource_id: physicalId, action: 'SNAPSHOT', status }]
  })
  return {
    id,
    name,
    project_id: projectId,
    action: 'SNAPSHOT',
    status,
    tags,
    resources: Object.fromEntries(resources),
    ...(input && {
      template: exact(parseDocument(input.template, limits).value),
      environment: exact(environmentIn(input, limits)),
      files: filesIn(input),
    }),
  }
}

function shown({ name: storedName, status, reason, time }: StoredSnapshot): ShownSnapshot {
  const done = status === 'COMPLETE' ? 'Stack SNAPSHOT completed successfully' : null
  const row = { ...parseSnapshotName(storedName), status, status_reason: reason ?? done, creation_time: timeOf(time) }
  return { storedName, row }
}

function snapshotsOf({ opened, request }: StackView): StoredSnapshot[] {
  return request.path === '' ? opened.stored.snapshots() : []
}

/** Without their contents. */
export function summariseSnapshots(view: StackView): ShownSnapshot[] {
  return snapshotsOf(view).map(shown)
}

export function listSnapshots(view: StackView, limits: Limits): Row[] {
  return snapshotsOf(view).map((snapshot) => ({ ...shown(snapshot).row, data: contentsOf(view, snapshot, limits) }))
}

/** The one that the route names. Throws ApiError. */
export function showSnapshot(view: StackView, limits: Limits): Row {
  const { snapshot: id = '' } = view.request.parts
  const snapshot = snapshotsOf(view).find(({ name }) => parseSnapshotName(name).id === id)
  if (!snapshot) throw notFound('Snapshot', id)
  return { ...shown(snapshot).row, data: contentsOf(view, snapshot, limits) }
}

import { adoptDataOf } from '../../client/delete/adopt-data.ts'
import { UserError } from '../../client/user-error.ts'
import type { AdoptEntry } from '../../engine/model/desired-state.ts'
import { nameOf } from '../../engine/model/path.ts'
import type { Limits } from '../../hot/core/limits.ts'
import { ApiError, forbidden } from '../protocol/errors.ts'
import { type Row, splitStatus } from '../protocol/query.ts'
import { metadataAt } from './resources.ts'
import { environmentOf, filesOf, templateAt } from './sources.ts'
import type { StackView } from './stack-view.ts'

function valuesOf({ opened }: StackView): ReadonlyMap<string, AdoptEntry> {
  try {
    return adoptDataOf(opened.stored).values
  } catch (error) {
    throw error instanceof UserError ? new ApiError(409, 'ActionInProgress', error.message) : error
  }
}

/** Heat's abandon document, with every id and generated value. */
export async function exportStack(view: StackView, limits: Limits): Promise<Row> {
  const { opened, request } = view
  if (!opened.isClear) throw forbidden('This stack was not made through this API. Use kubectl heat abandon.')
  const values = valuesOf(view)
  const stackAt = async (path: string): Promise<Row> => {
    const order = values.get(path)?.members ?? []
    const records = opened
      .membersOf(path)
      .toSorted((a, b) => order.indexOf(nameOf(a.path)) - order.indexOf(nameOf(b.path)))
    const resources = records.map(async (record): Promise<[string, Row]> => {
      const { secrets, reported, removed } = values.get(record.path) ?? {}
      const { action, progress: status } = splitStatus(record.status)
      const own = {
        name: nameOf(record.path),
        type: record.type,
        resource_id: record.physicalId ?? null,
        action,
        status,
        metadata: metadataAt(view, record.path, undefined),
        resource_data: { ...secrets, ...reported, name_blacklist: removed?.join(',') },
      }
      return [own.name, record.kind === 'composite' ? { ...own, ...(await stackAt(record.path)) } : own]
    })
    const { id, name, projectId } = view.identityAt(path)
    return {
      id,
      name,
      project_id: projectId,
      template: await templateAt(view, path, limits),
      environment: await environmentOf(view, limits, path),
      resources: Object.fromEntries(await Promise.all(resources)),
    }
  }
  const { action, progress: status } = splitStatus(view.facts.status)
  return {
    ...(await stackAt(request.path)),
    action,
    status,
    files: await filesOf(view),
    stack_user_project_id: null,
    tags: view.facts.tags,
  }
}

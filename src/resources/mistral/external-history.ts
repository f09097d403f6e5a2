import { parseMarker } from '../../engine/model/marker.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { type Dict, stringAt } from '../../hot/value/value.ts'
import { textIn } from '../../openstack/http/fields.ts'
import { hasStatus } from '../cloud/cloud-failure.ts'
import type { HookContext } from '../common/hook-context.ts'
import { markerIn, unmarkText } from '../common/marker.ts'
import { readData } from '../common/resource-data.ts'
import { idOf, textOf } from '../common/response.ts'
import { uuidFrom } from '../common/uuid.ts'
import { dictIn, mistral } from './api.ts'
import { ACTION_PARAM, FIRST_MARKER, lastRun, resourceIdIn } from './external-action.ts'

interface KnownResource {
  readonly id: string
  readonly marker: string
  readonly outputs: Dict
  readonly lastExecution: string
}

function isFor(action: string): (execution: JsonObject) => boolean {
  return ({ params }) => stringAt(dictIn(params), ACTION_PARAM) === action
}

/** The external resources that were created and not deleted, by the executions that Mistral still has. Oldest first. */
export async function resourcesInHistory(context: HookContext): Promise<KnownResource[]> {
  const query = { description: 'has:[heatstack:', state: 'SUCCESS', include_output: true }
  const listed = await mistral(context).list(['executions'], 'executions', { query, shared: true })
  return [...Map.groupBy(listed, ({ description }) => markerIn(description))].flatMap(([marker, executions]) => {
    const created = executions.find(isFor('CREATE'))
    if (marker === undefined || !created || executions.some(isFor('DELETE'))) return []
    const outputs = new Map(executions.flatMap(({ output }) => [...dictIn(output)]))
    return [
      {
        id: resourceIdIn(outputs) ?? idOf(created),
        marker,
        outputs,
        lastExecution: idOf(executions.at(-1) ?? created),
      },
    ]
  })
}

/** The id of its CREATE execution. Its physical id will not do, since a workflow may change that or give it twice. */
export async function creationOf(context: HookContext): Promise<string> {
  if (!context.foreign) return uuidFrom(context.key)
  const marker = lastRun(context)
    ? textIn(readData(context, FIRST_MARKER))
    : (await resourcesInHistory(context)).findLast(({ id }) => id === context.id)?.marker
  return uuidFrom(marker === undefined ? context.key : parseMarker(marker).key)
}

/** No execution shows a delete that had no workflow, so the CREATE execution loses its marker. */
export async function recordDelete(context: HookContext): Promise<void> {
  const id = await creationOf(context)
  const { description } = (await mistral(context).read('executions', id)) ?? {}
  if (markerIn(description) === undefined) return
  // Mistral refuses an empty description.
  const body = { description: `${unmarkText(textOf(description))} (deleted)`.trim() }
  await mistral(context)
    .put(['executions', id], body)
    .catch((error: unknown) => {
      if (!hasStatus(error, 403, 404)) throw error
    })
}

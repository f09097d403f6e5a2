import type { JsonObject } from '../../hot/value/plain.ts'
import { type Dict, stringAt } from '../../hot/value/value.ts'
import type { HookContext } from '../common/hook-context.ts'
import { markerIn } from '../common/marker.ts'
import { idOf } from '../common/response.ts'
import { dictIn, mistral } from './api.ts'
import { ACTION_PARAM, resourceIdIn } from './external-action.ts'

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

import { z } from 'zod'
import type { ResourceData } from '../../engine/resource/context.ts'
import type { ObjectType, SignalEndpoint } from '../../engine/resource/resource-type.ts'
import { dumps } from '../../hot/value/json.ts'
import { fromPlain, type JsonObject } from '../../hot/value/plain.ts'
import { type Dict, isDict, type Value } from '../../hot/value/value.ts'
import type { Cloud } from '../cloud/cloud.ts'
import type { HookContext } from '../common/hook-context.ts'
import { readData, saveData } from '../common/resource-data.ts'
import { uuidFrom } from '../common/uuid.ts'
import { dictIn, mistral } from './api.ts'
import { isRefusal, startExecution } from './executions.ts'
import type { WorkflowProperties, workflowProperties } from './workflow-properties.ts'

type Schema = typeof workflowProperties

/** Tells the executions that signals started from those of triggers and people. */
const DESCRIPTION = 'Started by a signal to its stack'
/** Data keys: the signals that have no execution yet, and how many there have ever been. */
const [WAITING, COUNT] = ['waiting signals', 'signal count']
/** Bounds the state while Mistral is out of reach. */
const MOST_WAITING_CHARACTERS = 512 * 1024

const waitingSchema = z.array(z.object({ id: z.string(), input: z.string(), params: z.string() }))

function waiting(known: Pick<ResourceData, 'data'>): z.infer<typeof waitingSchema> {
  return readData(known, WAITING, waitingSchema) ?? []
}

/** What a signal's body asks for, or why it is refused. */
function parseBody(properties: WorkflowProperties, body: Value): { input: Dict; params: Dict } | string {
  const fields = body ?? new Map<string, Value>()
  if (!isDict(fields)) return 'the body must be a map'
  const isInput = properties.use_request_body_as_input
  const input = (isInput ? fields : fields.get('input')) ?? new Map<string, Value>()
  const params = (isInput ? undefined : fields.get('params')) ?? new Map<string, Value>()
  if (!isDict(input)) return '"input" must be a map'
  if (!isDict(params)) return '"params" must be a map'
  const unknown = input.keys().find((name) => !properties.input?.has(name))
  return unknown === undefined ? { input, params } : `the workflow has no input "${unknown}"`
}

export const workflowEndpoint: SignalEndpoint<Schema> = {
  check: ({ properties }, body) => [parseBody(properties, body)].find((each) => typeof each === 'string'),
  receive(known, body, time) {
    const asked = parseBody(known.properties, body)
    if (typeof asked === 'string') return { message: `Not starting the workflow: ${asked}` }
    const count = (readData(known, COUNT, z.number()) ?? 0) + 1
    const id = uuidFrom(known.stack.id, known.physicalName, count, time)
    const all = [...waiting(known), { id, input: dumps(asked.input), params: dumps(asked.params) }]
    if (all.length > 1 && JSON.stringify(all).length > MOST_WAITING_CHARACTERS)
      return { message: `Not starting the workflow: ${all.length - 1} earlier signals are still waiting for Mistral` }
    return { message: `Starting the execution ${id}`, notes: { [WAITING]: fromPlain(all), [COUNT]: BigInt(count) } }
  },
}

/** `workflowId` gives Mistral's own id of the resource's workflow. */
export function startOnSignal(
  workflowId: (context: HookContext) => string,
): ObjectType<Cloud, Schema>['signalActions'] {
  return {
    isDue: (data) => data.has(WAITING),
    async runNext(context) {
      const { input = [], params = [] } = context.properties
      const [next] = waiting(context)
      let refusal: string | undefined
      try {
        if (next) {
          await startExecution(context, {
            id: next.id,
            workflow: workflowId(context),
            description: DESCRIPTION,
            input: new Map([...input, ...dictIn(next.input)]),
            params: new Map([...params, ...dictIn(next.params)]),
          })
        }
      } catch (error) {
        if (!isRefusal(error)) throw error
        refusal = `The execution ${next?.id} was not started. ${error.message}`
      }
      const rest = waiting(context).slice(1)
      await saveData(context, WAITING, rest.length > 0 ? rest : undefined)
      return refusal
    },
  }
}

/** Oldest first. */
export function signalledExecutions(
  context: HookContext,
  workflowId: string,
  withOutput = false,
): Promise<JsonObject[]> {
  const query = { workflow_id: workflowId, description: DESCRIPTION, include_output: withOutput || undefined }
  return mistral(context).list(['executions'], 'executions', { query })
}

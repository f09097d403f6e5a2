import { z } from 'zod'
import { Failure } from '../../engine/model/failure.ts'
import { poll } from '../../engine/resource/poll.ts'
import type { ResourceContext } from '../../engine/resource/context.ts'
import { boolean, list, map, record, string } from '../../engine/resource/schema.ts'
import { dumps } from '../../hot/value/json.ts'
import { fromPlain, type JsonObject } from '../../hot/value/plain.ts'
import { str, truthy } from '../../hot/value/python.ts'
import { type Dict, isDict, reveal, type Term } from '../../hot/value/value.ts'
import { textIn } from '../../openstack/http/fields.ts'
import { categoryOfReason } from '../cloud/classify-error.ts'
import type { Cloud } from '../cloud/cloud.ts'
import type { HookContext } from '../common/hook-context.ts'
import { markText } from '../common/marker.ts'
import { readData, saveData } from '../common/resource-data.ts'
import { textOf } from '../common/response.ts'
import { uuidFrom } from '../common/uuid.ts'
import { dictIn, mistral } from './api.ts'
import { hasEnded, isRefusal, startExecution } from './executions.ts'

const action = record('The workflow for this action.', {
  workflow: string('Its name or id.').required().custom('mistral.workflow'),
  params: map("The execution's parameters. A reverse workflow needs `task_name`.").default({}),
})

export const externalProperties = {
  actions: record('The workflows to run. An action that has none does nothing.', {
    CREATE: action,
    UPDATE: action,
    SUSPEND: action,
    RESUME: action,
    DELETE: action,
  }).required(),
  input: map('The input of every workflow.').default({}).updatable(),
  description: string('The description of each execution.').default('Heat managed'),
  replace_on_change_inputs: list('The inputs whose change replaces the resource.').default([]),
  always_update: boolean('Whether each update of the stack runs UPDATE, even with the same input.').default(false),
}

type ExternalContext = ResourceContext<Cloud, typeof externalProperties>
type Action = keyof ExternalContext['properties']['actions']

/** Data key: the outputs of all executions so far, merged. */
const OUTPUTS = 'merged outputs'
/** The parameter that tells which action an execution was for. */
export const ACTION_PARAM = 'heatstack:action'
/** Data key: for one that was adopted, the marker that its earlier executions have. */
export const FIRST_MARKER = 'first marker'
const LAST_RUN = 'last run'
const LONGEST_REASON = 1000

const runSchema = z.object({
  action: z.string(),
  /** A digest of its input. */
  input: z.string(),
  /** Of its execution. */
  id: z.string(),
  /** A `refused` run had no execution. */
  state: z.enum(['begun', 'succeeded', 'failed', 'refused']),
})
type Run = z.infer<typeof runSchema>

export function lastRun(context: HookContext): Run | undefined {
  return readData(context, LAST_RUN, runSchema)
}

/** The data of a resource that was adopted with these outputs. */
export function adoptedData(outputs: Dict, lastExecution?: string): Record<string, Term> {
  const run: Run = { action: 'ADOPT', input: '', id: lastExecution ?? '', state: 'succeeded' }
  return { [OUTPUTS]: outputs, ...(lastExecution !== undefined && { [LAST_RUN]: fromPlain(run) }) }
}

export function outputsOf({ data }: HookContext): Dict {
  return [reveal(data.get(OUTPUTS) ?? null)].find(isDict) ?? new Map()
}

/** The physical id that the workflows have given. */
export function resourceIdIn(outputs: Dict): string | undefined {
  const id = outputs.get('resource_id') ?? null
  return truthy(id) ? str(id).slice(0, 255) : undefined
}

/** Waits for the run's execution, and stores its outcome. Gives undefined if Mistral has no such execution. */
async function finish(context: HookContext, run: Run): Promise<JsonObject | undefined> {
  const what = `the execution ${run.id} of the ${run.action} workflow to end`
  const [execution] = await poll(context, what, async () => {
    const live = await mistral(context).read('executions', run.id)
    if (!live || hasEnded(live)) return [live]
    context.waitingFor(live.state === 'PAUSED' ? `${what} (it is paused until someone resumes it in Mistral)` : what)
    return false
  })
  const succeeded = execution?.state === 'SUCCESS'
  await context.save({
    [LAST_RUN]: fromPlain({ ...run, state: succeeded ? 'succeeded' : 'failed' }),
    ...(succeeded && { [OUTPUTS]: new Map([...outputsOf(context), ...dictIn(execution.output)]) }),
  })
  return execution
}

async function start(context: ExternalContext, run: Run, workflow: string, given: Dict): Promise<void> {
  const { input, description } = context.properties
  const params = new Map(given).set(ACTION_PARAM, run.action)
  if (run.action !== 'CREATE')
    params.set('env', new Map([given.get('env')].find(isDict)).set('heat_extresource_data', outputsOf(context)))
  try {
    await startExecution(context, {
      id: run.id,
      workflow,
      input,
      params,
      description: markText(description, textIn(readData(context, FIRST_MARKER)) ?? context.marker),
    })
  } catch (error) {
    if (isRefusal(error)) await saveData(context, LAST_RUN, { ...run, state: 'refused' })
    throw error
  }
}

function failureOf(run: Run, execution: JsonObject | undefined): Failure {
  const reason = textOf(execution?.state_info).replaceAll(/\s+/g, ' ').trim().slice(0, LONGEST_REASON)
  const outcome = execution ? `ended as ${textOf(execution.state)}. ${reason}`.trim() : 'was deleted before it ended.'
  return new Failure(categoryOfReason(reason), `The execution ${run.id} of the ${run.action} workflow ${outcome}`, {
    hint: 'Correct the workflow or its input, and retry.',
  })
}

/**
 * Runs an action's workflow to its end. The execution's id is stored before it is started, so a call that was
 * interrupted goes on with the same execution, and two never run at once.
 */
export async function runAction(context: ExternalContext, name: Action): Promise<void> {
  const { actions, input, always_update } = context.properties
  const [wanted, last] = [actions[name], lastRun(context)]
  const digest = uuidFrom(dumps(input, { sortKeys: true }))
  const same = last?.action === name && last.input === digest ? last : undefined
  if (same?.state === 'succeeded' && !(name === 'UPDATE' && always_update)) return
  if (last?.state === 'begun' && !same) await finish(context, last)
  const id = name === 'CREATE' ? context.id : context.random.uuid()
  const run: Run = same?.state === 'begun' ? same : { action: name, input: digest, id, state: 'begun' }
  await saveData(context, LAST_RUN, wanted ? run : { ...run, id: last?.id ?? id, state: 'succeeded' })
  if (!wanted) return
  await start(context, run, wanted.workflow, wanted.params)
  const execution = await finish(context, run)
  if (execution?.state !== 'SUCCESS') throw failureOf(run, execution)
}

import { marksSamePath } from '../../engine/model/marker.ts'
import { entries } from '../../engine/resource/coerce.ts'
import { dumps } from '../../hot/value/json.ts'
import { str } from '../../hot/value/python.ts'
import { equal, isDict, isKnown, reveal, UNKNOWN, type Term } from '../../hot/value/value.ts'
import { objectType } from '../common/define.ts'
import type { HookContext } from '../common/hook-context.ts'
import { inAddressScope } from '../common/owner-record.ts'
import { problemIf } from '../common/property-rules.ts'
import { templateView } from '../common/shown.ts'
import { isUuid, uuidFrom } from '../common/uuid.ts'
import { dictIn, mistral } from './api.ts'
import {
  ACTION_PARAM,
  adoptedData,
  externalProperties,
  FIRST_MARKER,
  lastRun,
  outputsOf,
  resourceIdIn,
  runAction,
} from './external-action.ts'
import { creationOf, recordDelete, resourcesInHistory } from './external-history.ts'

/** An id is either an execution's, or the `resource_id` that a workflow gave. */
async function adopted(context: HookContext): Promise<Record<string, Term>> {
  const known = (await resourcesInHistory(context)).findLast(({ id }) => id === context.id)
  if (known) return { ...adoptedData(known.outputs, known.lastExecution), [FIRST_MARKER]: known.marker }
  const execution = isUuid(context.id) ? await mistral(context).read('executions', context.id) : undefined
  return execution
    ? adoptedData(dictIn(execution.output), context.id)
    : adoptedData(new Map([['resource_id', context.id]]))
}

async function recover(context: HookContext): Promise<string | undefined> {
  return (await resourcesInHistory(context)).findLast(({ marker }) => marksSamePath(marker, context.marker))?.id
}

export const externalResource = objectType({
  name: 'OS::Mistral::ExternalResource',
  summary:
    'Something that your own workflows manage. Their output `resource_id` is its physical id, and each later workflow reads the outputs so far as `env().heat_extresource_data`.',
  // Only its workflows know what a delete destroys.
  holdsData: true,
  properties: externalProperties,
  attributes: {
    output: {
      description: 'The outputs of its executions, merged. As in Heat it is JSON text, unless a path selects from it.',
      live: true,
    },
  },
  validate: ({ actions }) =>
    Object.entries(actions ?? {}).flatMap(([name, action]) =>
      problemIf(
        name !== 'CREATE' && !isDict(action?.params.get('env') ?? new Map()),
        'actions',
        `The "env" of ${name} must be a map, since the earlier outputs go in it.`,
      ),
    ),
  classify({ before, after, unknown }) {
    const inputs = entries(unknown?.get('input') ?? after.input)
    const differs = (name: string): boolean => {
      const term = inputs ? (inputs.get(name) ?? null) : UNKNOWN
      return !isKnown(term) || !equal(before.input.get(name) ?? null, reveal(term))
    }
    if (after.replace_on_change_inputs.map(str).some(differs)) return { action: 'replace', because: ['input'] }
    return after.always_update ? { action: 'update', reapply: ['input'], byPolicy: true } : undefined
  },

  // This is the id of the execution that `completeCreate` starts, so it is stored before anything runs.
  create: ({ key }) => Promise.resolve(uuidFrom(key)),
  async completeCreate(context) {
    await runAction(context, 'CREATE')
    return resourceIdIn(outputsOf(context))
  },
  recover,
  ownerRecord: inAddressScope(creationOf),
  adopted,

  async update(context) {
    await runAction(context, 'UPDATE')
    return resourceIdIn(outputsOf(context))
  },
  suspend: (context) => runAction(context, 'SUSPEND'),
  resume: (context) => runAction(context, 'RESUME'),
  async delete(context) {
    const last = lastRun(context)
    const neverRan = last ? last.action === 'CREATE' && last.state === 'refused' : !context.foreign
    if (neverRan) return
    await runAction(context, 'DELETE')
    if (!context.properties.actions.DELETE) await recordDelete(context)
  },

  // Only its workflows know whether it exists, and Mistral may have dropped old executions.
  async read(context) {
    const id = lastRun(context)?.id
    const execution = id === undefined ? undefined : await mistral(context).read('executions', id)
    const params = new Map([...dictIn(execution?.params)].filter(([key]) => key !== ACTION_PARAM))
    return templateView(execution && { ...execution, params: dumps(params) }) ?? new Map()
  },
  attribute(context, _name, _shown, path) {
    const outputs = outputsOf(context)
    return context.secrets().taint(path.length > 0 ? outputs : dumps(outputs))
  },
  // After a failed CREATE it is deleted and made again. Any other action that failed is only run again.
  check(context) {
    const last = lastRun(context)
    const isBroken = last?.action === 'CREATE' && (last.state === 'failed' || last.state === 'refused')
    return Promise.resolve(isBroken ? { kind: 'unhealthy', reason: 'Its CREATE workflow failed' } : { kind: 'ok' })
  },
})

import { Failure } from '../../engine/model/failure.ts'
import type { MarkedObject } from '../../engine/resource/resource-type.ts'
import { TemplateError } from '../../hot/core/template-error.ts'
import { fromPlain, type JsonObject } from '../../hot/value/plain.ts'
import { stringAt, type Term } from '../../hot/value/value.ts'
import { textIn } from '../../openstack/http/fields.ts'
import { hasStatus } from '../cloud/cloud-failure.ts'
import { objectType } from '../common/define.ts'
import { healthFrom } from '../common/health.ts'
import type { HookContext } from '../common/hook-context.ts'
import { hasKey, withoutCopies } from '../common/marker.ts'
import { nameTaken } from '../common/name-taken.ts'
import { readData, saveData } from '../common/resource-data.ts'
import { idOf, textOf } from '../common/response.ts'
import { templateView } from '../common/shown.ts'
import { isUuid } from '../common/uuid.ts'
import { type DeleteBlocker, deleteWhenUnused, OWN_DELETE_MILLIS } from '../rest/delete.ts'
import { dictIn, findNamed, isOwn, mistral, nameOf } from './api.ts'
import { hasEnded } from './executions.ts'
import { definitionDifferences, definitionOf, isWholeDefinition, markerOf, withMarker } from './workflow-definition.ts'
import { workflowProblems, workflowProperties, workflowWarnings } from './workflow-properties.ts'
import { signalledExecutions, startOnSignal, workflowEndpoint } from './workflow-signals.ts'

/** Mistral takes a definition as text, and refuses to answer that request with JSON unless anything is accepted. */
const AS_TEXT = { 'content-type': 'text/plain', accept: '*/*' }
/** Data key: Mistral's own id. The physical id is the name, as in Heat. */
const UUID = 'uuid'

/** Whichever workflow has the resource's id. One that is adopted or external may be public, or named by Mistral's id. */
async function readAny(context: HookContext): Promise<JsonObject | undefined> {
  const { id, foreign } = context
  const own = isUuid(id) ? undefined : await findNamed(context, 'workflows', id)
  return own ?? (foreign ? mistral(context).read('workflows', id) : undefined)
}

/** One that was deleted by hand and made again under its name is someone else's. */
async function read(context: HookContext): Promise<JsonObject | undefined> {
  const live = await readAny(context)
  if (!live || context.foreign) return live
  return live.id === readData(context, UUID) || hasKey(markerOf(live), context.key) ? live : undefined
}

/** Without the scope, Mistral would make a public workflow private. */
async function replaceDefinition(context: HookContext, live: JsonObject, definition: string): Promise<void> {
  const query = { scope: textIn(live.scope), namespace: textIn(live.namespace) }
  await mistral(context).put(['workflows', idOf(live)], definition, { headers: AS_TEXT, query })
}

async function writeMarker(context: HookContext, marker: string | undefined): Promise<void> {
  const live = await read(context)
  if (live && isOwn(context, live) && markerOf(live) !== marker && isWholeDefinition(live))
    await replaceDefinition(context, live, withMarker(textOf(live.definition), marker))
}

async function listMarked(context: HookContext): Promise<MarkedObject[]> {
  const query = { definition: 'has:[heatstack:', project_id: context.cloud.projectId }
  const found = await mistral(context).list(['workflows'], 'workflows', { query, shared: true })
  const marked = found.flatMap((live) => {
    const [name, marker] = [textOf(live.name), markerOf(live)]
    return marker === undefined || !isOwn(context, live) ? [] : [{ id: name, name, marker }]
  })
  return withoutCopies(marked)
}

/** A running execution is waited for. One that is paused would never end. */
async function users(context: HookContext, id: string): Promise<DeleteBlocker[]> {
  const triggers = await mistral(context).list(['cron_triggers'], 'cron_triggers', { query: { workflow_id: id } })
  const unfinished = (await signalledExecutions(context, id)).filter((each) => !hasEnded(each))
  return [
    ...triggers.map(({ name }) => ({
      objects: [{ type: 'cron_trigger', id: textOf(name) }],
      graceMillis: context.peer(textOf(name)) ? OWN_DELETE_MILLIS : 0,
    })),
    ...unfinished.map((each) => ({
      objects: [{ type: 'execution', id: idOf(each) }],
      graceMillis: each.state === 'PAUSED' ? 0 : Infinity,
    })),
  ]
}

async function deleteWorkflow(context: HookContext): Promise<void> {
  const id = textIn((await read(context))?.id)
  if (id === undefined) return
  await deleteWhenUnused(context, {
    what: `workflow ${context.id}`,
    cascadeBlockers: () => users(context, id),
    inUseStatuses: [400],
    async request() {
      for (const each of await signalledExecutions(context, id))
        await mistral(context).delete(['executions', idOf(each)])
      await mistral(context).delete(['workflows', id])
    },
  })
}

async function executionsOf(context: HookContext, id: string): Promise<Term> {
  const found = await signalledExecutions(context, id, true)
  return found.toReversed().map(({ id: each, workflow_name, created_at, updated_at, state, input, output }) => {
    return fromPlain({
      id: each,
      workflow_name,
      created_at,
      updated_at,
      state,
      input: dictIn(input),
      output: dictIn(output),
    })
  })
}

export const workflow = objectType({
  name: 'OS::Mistral::Workflow',
  summary: 'A workflow in Mistral. Each signal to it starts an execution.',
  holdsData: false,
  properties: workflowProperties,
  attributes: {
    data: 'Its `name` and `input`.',
    alarm_url: {
      description: 'The secret URL that starts an execution when it is called with POST.',
      needsSignalUrl: true,
    },
    executions: { description: 'The executions that signals have started, newest first.', live: true },
  },
  validate: workflowProblems,
  warnings: workflowWarnings,
  exclusives: ({ name }) => (name ? [{ key: `workflow:${name}` }] : []),
  endpoint: workflowEndpoint,
  signalActions: startOnSignal((context) => textIn(readData(context, UUID)) ?? context.id),

  async create(context) {
    const name = nameOf(context)
    const definition = withMarker(definitionOf(name, context.properties), context.marker)
    try {
      await mistral(context).post(['workflows'], definition, { headers: AS_TEXT })
      return name
    } catch (error) {
      throw hasStatus(error, 409) ? nameTaken('workflow', name) : error
    }
  },
  async find(context) {
    const live = await findNamed(context, 'workflows', nameOf(context))
    return live && hasKey(markerOf(live), context.key) ? [nameOf(context)] : []
  },
  // An edit by hand drops the marker, and the workflow is still this resource's.
  completeCreate: async (context) => saveData(context, UUID, (await read(context))?.id),
  markers: {
    read: async (context) => markerOf((await readAny(context)) ?? {}),
    write: writeMarker,
    list: listMarked,
  },

  async update(context, { changed }) {
    if (changed.values().every((name) => name === 'params' || name === 'use_request_body_as_input')) return
    const live = await read(context)
    if (!live) throw new Failure('Rejected', `The workflow "${context.id}" no longer exists.`)
    await replaceDefinition(
      context,
      live,
      withMarker(definitionOf(textOf(live.name), context.properties), context.marker),
    )
  },
  delete: deleteWorkflow,

  async read(context) {
    const live = await read(context)
    return templateView(live && { ...live, definition: withMarker(textOf(live.definition), undefined) })
  },
  attribute(context, name, shown) {
    if (name === 'executions') return executionsOf(context, stringAt(shown, 'id') ?? '')
    if (name === 'data')
      return new Map<string, Term>([
        ['name', context.id],
        ['input', context.terms.get('input') ?? null],
      ])
    if (context.address) return context.address.url
    throw TemplateError.at(undefined, 'a workflow has a URL only if the operator is started with --signal-url')
  },
  async check(context) {
    const live = await read(context)
    return live ? healthFrom(definitionDifferences(context.properties, live)) : { kind: 'missing' }
  },
})

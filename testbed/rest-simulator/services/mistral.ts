import { randomUUID } from 'node:crypto'
import { load } from 'js-yaml'
import { NO_CONTENT, ok, refuse, type Reply } from '../../simulator/service.ts'
import type { Call, ServiceRules } from '../rules.ts'
import type { Fields, StoredObject } from '../store.ts'

/** Executions are history, so they are kept out of the census. */
const histories = new WeakMap<object, Map<string, Fields>>()
const historyOf = ({ store }: Call) => histories.get(store) ?? histories.set(store, new Map()).get(store)!

function list({ query }: Call, key: string, items: Iterable<Fields>): Reply {
  const filters = [...query].filter(([name]) => name !== 'include_output' && name !== 'limit')
  const passes = (item: Fields): boolean =>
    filters.every(([name, wanted]) =>
      wanted.startsWith('has:') ? item[name].includes(wanted.slice(4)) : item[name] === wanted.replace(/^eq:/, ''),
    )
  return ok({ [key]: [...items].filter(passes) })
}

function add({ store, service, who }: Call, path: string, given: Fields): Reply {
  if (store.list(service, path).some(({ fields }) => fields.name === given.name)) refuse(409, 'Duplicate entry.')
  const id = randomUUID()
  return ok(store.add({ service, path, id, fields: { ...given, id, namespace: '', project_id: who.projectId } }).fields)
}

function workflowOf({ store, service, body }: Call): StoredObject {
  const wanted = body.workflow_id ?? body.workflow_name
  const found = store.list(service, 'workflows').find(({ id, fields }) => id === wanted || fields.name === wanted)
  return found ?? refuse(404, 'Workflow not found.')
}

function parseDefinition(definition: unknown): Fields {
  const { version: _, ...workflows } = load(String(definition)) as Fields
  const [name, spec] = Object.entries(workflows)[0]!
  return { name, spec, definition }
}

/** A workflow with the output `created` makes one thing outside OpenStack, and one with `deleted` removes one. */
function run({ store, service }: Call, output: Fields): void {
  const [first] = store.list(service, 'things')
  if ('created' in output) store.add({ service, path: 'things', id: randomUUID(), fields: {} })
  if ('deleted' in output && first) store.remove(first)
  else if ('deleted' in output) store.link('delete of nothing', randomUUID())
}

function collectionRoutes(path: string): ServiceRules['routes'] {
  return {
    [`GET ${path}`]: (call) =>
      list(
        call,
        path,
        call.store.list(call.service, path).map(({ fields }) => fields),
      ),
    [`DELETE ${path}/:`]: ({ store, service }, id) => (store.remove(store.require(service, path, id)), NO_CONTENT),
  }
}

export const mistral: ServiceRules = {
  routes: {
    ...collectionRoutes('workflows'),
    'POST workflows': (call) => add(call, 'workflows', parseDefinition(call.body)),
    'PUT workflows/:': ({ store, service, body }, id) =>
      ok(Object.assign(store.require(service, 'workflows', id).fields, parseDefinition(body))),

    ...collectionRoutes('cron_triggers'),
    'POST cron_triggers': (call) => add(call, 'cron_triggers', { ...call.body, workflow_id: workflowOf(call).id }),

    'GET executions': (call) => list(call, 'executions', historyOf(call).values()),
    'GET executions/:': (call, id) => ok(historyOf(call).get(id) ?? refuse(404, 'Execution not found.')),
    'PUT executions/:': (call, id) =>
      ok(Object.assign(historyOf(call).get(id) ?? refuse(404, 'Execution not found.'), call.body)),
    'DELETE executions/:': (call, id) => (historyOf(call).delete(id), NO_CONTENT),
    'POST executions'(call) {
      const [history, { body }] = [historyOf(call), call]
      if (history.has(body.id)) return ok(history.get(body.id))
      const { id, fields } = workflowOf(call)
      const execution: Fields = { ...body, workflow_id: id, state: 'RUNNING' }
      history.set(body.id, execution)
      call.simulation.later(() => {
        if (Object.values<Fields>(fields.spec.tasks).some((task) => task['pause-before']))
          return void (execution.state = 'PAUSED')
        const output = fields.spec.output ?? {}
        run(call, output)
        Object.assign(execution, { state: 'SUCCESS', output: JSON.stringify(output) })
      })
      return ok(execution)
    },
  },
}

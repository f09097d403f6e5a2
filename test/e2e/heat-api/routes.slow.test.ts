import { beforeAll, expect, test } from 'vitest'
import { type Json, logInTo, poll, ProjectApi, serveProjects } from '../../../testbed/heat-api/project-api.ts'

// The routes and options that OpenStack's own suites never call. test/lab/heat-api compares them with Heat.

const CHILD = {
  heat_template_version: '2018-08-31',
  parameters: { text: { type: 'string' } },
  resources: { value: { type: 'OS::Heat::Value', properties: { value: { get_param: 'text' } } } },
}
const TEMPLATE = {
  heat_template_version: '2018-08-31',
  parameters: { text: { type: 'string' }, length: { type: 'number' } },
  resources: {
    secret: { type: 'OS::Heat::RandomString', properties: { length: { get_param: 'length' } } },
    child: { type: 'child.yaml', properties: { text: { get_param: 'text' } } },
  },
  outputs: { secret: { value: { get_attr: ['secret', 'value'] } }, text: { value: { get_param: 'text' } } },
}
const INPUT = {
  template: TEMPLATE,
  files: { 'child.yaml': JSON.stringify(CHILD) },
  environment: { parameter_defaults: { length: 8 } },
  parameters: { text: 'one' },
}

let api: ProjectApi
let admin: ProjectApi
/** No test changes this one. */
let stack: string

async function created(name: string, more: object = INPUT): Promise<string> {
  const path = await api.create({ stack_name: name, ...more })
  expect((await api.untilAtRest(path)).stack_status).toMatch(/_COMPLETE$/)
  return path
}

const get = (path: string): Promise<Json> => api.call('GET', path)
const outputOf = async (path: string, key: string) => (await get(`${path}/outputs/${key}`)).output.output_value
const namesIn = (rows: Json[]): string[] => rows.map((row) => row.resource_name).toSorted()

beforeAll(async () => {
  const tokens = await Promise.all([logInTo('other'), logInTo('admin')])
  const installation = await serveProjects(tokens)
  api = new ProjectApi(installation.api.url, tokens[0])
  admin = new ProjectApi(installation.api.url, tokens[1])
  stack = await created('shown')
  return () => installation.stop()
})

test('the detailed list has parameters, and pages by marker', async () => {
  await created('shown-too')
  const page = async (more: string) =>
    (await get(`/stacks/detail?name=shown&name=shown-too&sort_keys=stack_name&sort_dir=asc&limit=1${more}`)).stacks
  const first = await page('')
  expect(first).toMatchObject([{ stack_name: 'shown', parameters: { text: 'one', length: '8' } }])
  expect(await page(`&marker=${first[0].id}`)).toMatchObject([{ stack_name: 'shown-too' }])
})

test("the environment is the merged one, and a nested stack's has its own parameters", async () => {
  const defaults = { parameter_defaults: { length: 8 } }
  expect(await get(`${stack}/environment`)).toMatchObject({ ...defaults, parameters: { text: 'one' } })
  const { links } = (await get(`${stack}/resources/child`)).resource
  const nested = await get(`${links.find(({ rel }: Json) => rel === 'nested').href}/environment`)
  expect(nested).toMatchObject(defaults)
  expect(nested.parameters).toEqual({ text: 'one' })
})

test('a preview shows outputs and the owner, and that of a PATCH keeps the input', async () => {
  const { stack: previewed } = await api.call('POST', '/stacks/preview', { stack_name: 'previewed', ...INPUT })
  expect(previewed).toMatchObject({ stack_owner: 'other', outputs: [{ output_key: 'secret' }, { output_key: 'text' }] })
  const { resource_changes: changes } = await api.call('PATCH', `${stack}/preview`, { parameters: { length: 9 } })
  expect([changes.replaced, changes.updated, changes.added, changes.deleted].map(namesIn)).toEqual([
    ['secret'],
    ['child'],
    [],
    [],
  ])
  expect(changes.updated[0].nested_stack_id.stack_name).toMatch(/^shown-child-/)
  expect(await outputOf(stack, 'secret')).toHaveLength(8)
})

test("events continue after a marker, and name a nested stack before that stack's own begin", async () => {
  const { events } = await get(`${stack}/events?sort_dir=asc&nested_depth=1`)
  const begun = events.findIndex(({ resource_name }: Json) => resource_name === 'child')
  const [next] = (await get(`${stack}/events?sort_dir=asc&nested_depth=1&marker=${events[begun].id}`)).events
  expect(next).toEqual(events[begun + 1])
  expect(next.resource_name).toBe(events[begun].physical_resource_id)
})

test('an export leaves the stack as it is, and can be adopted', async () => {
  const exported = await get(`${stack}/export`)
  const secret = await outputOf(stack, 'secret')
  expect(exported).toMatchObject({
    template: TEMPLATE,
    resources: {
      secret: { resource_data: { value: secret } },
      child: { environment: { parameters: { text: 'one' } } },
    },
  })
  const adopted = await created('adopted', { adopt_stack_data: JSON.stringify(exported) })
  expect(await outputOf(adopted, 'secret')).toBe(secret)
  const { events } = await get(`${adopted}/events?nested_depth=1`)
  expect(new Set(events.map((event: Json) => event.resource_status))).toEqual(
    new Set(['ADOPT_IN_PROGRESS', 'ADOPT_COMPLETE']),
  )
  expect((await get(stack)).stack.stack_status).toBe('CREATE_COMPLETE')
})

test("a snapshot shows the input of its time, and deleting it leaves the stack's status", async () => {
  const path = await created('saved')
  const { id } = await api.call('POST', `${path}/snapshots`, { name: 'a b/c' })
  await api.untilAtRest(path)
  await api.call('PATCH', path, { parameters: { text: 'two' } })
  await api.untilAtRest(path)
  const { snapshot } = await get(`${path}/snapshots/${id}`)
  const data = { template: TEMPLATE, environment: { parameters: { text: 'one' } } }
  expect(snapshot).toMatchObject({ id, name: 'a b/c', status: 'COMPLETE', data })
  expect(await get(`${path}/snapshots`)).toEqual({ snapshots: [snapshot] })

  expect((await api.send('DELETE', `${path}/snapshots/${id}`)).status).toBe(204)
  await poll('the snapshot', async () => {
    expect((await get(path)).stack.stack_status).toBe('UPDATE_COMPLETE')
    return (await api.send('GET', `${path}/snapshots/${id}`)).status === 404 || undefined
  })
  expect((await api.untilAtRest(path)).stack_status).toBe('UPDATE_COMPLETE')
  await api.call('PATCH', path, { parameters: { text: 'three' } })
  expect(await api.untilAtRest(path)).toMatchObject({ stack_status: 'UPDATE_COMPLETE', parameters: { text: 'three' } })
})

test('a cancelled update goes on to its rollback without a failed event for the stack', async () => {
  const resources = { slow: { type: 'OS::Heat::TestResource', properties: { value: { get_param: 'text' } } } }
  const template = { ...CHILD, resources }
  const environment = { resource_registry: { resources: { slow: { hooks: 'pre-update' } } } }
  const path = await created('cancelled', { template, environment, parameters: { text: 'one' } })
  await api.call('PATCH', path, { parameters: { text: 'two' } })
  const events = async (): Promise<Json[]> => (await get(`${path}/events?sort_dir=asc`)).events
  await poll('the hook', async () => (await events()).find((event) => event.resource_status_reason.includes('paused')))
  await api.call('POST', `${path}/actions`, { cancel_update: null })
  await api.untilAtRest(path)
  const own = (await events())
    .filter((event) => event.resource_name === 'cancelled')
    .map((event) => event.resource_status)
  expect(own.slice(2)).toEqual(['UPDATE_IN_PROGRESS', 'ROLLBACK_IN_PROGRESS', 'ROLLBACK_COMPLETE'])
})

test('everyone gets the build info, and only an administrator the services', async () => {
  const revision = { revision: expect.stringMatching(/^heatstack \d/) }
  expect(await get('/build_info')).toEqual({ api: revision, engine: revision })
  expect((await api.send('GET', '/services')).status).toBe(403)
  expect((await admin.call('GET', '/services')).services).toContainEqual(expect.objectContaining({ status: 'up' }))
})

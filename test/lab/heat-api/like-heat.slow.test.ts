import { setTimeout as sleep } from 'node:timers/promises'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { type ServedProject, servedProject } from './served-project.ts'

interface Answer<T> {
  readonly status: number
  readonly body: T
}

type Row = Readonly<Record<string, unknown>>
type StackList = { readonly stacks: { id: string; stack_name: string; stack_status: string }[]; count?: number }
type Catalog = { type: string; endpoints: { interface: string; url: string }[] }[]

const VERSION = { heat_template_version: '2018-08-31' }
let project: ServedProject
let token: string
/** Heat's, then ours. */
let endpoints: string[]

async function call<T = Row>(endpoint: string, method: string, path: string, body?: object): Promise<Answer<T>> {
  const headers = { 'X-Auth-Token': token, Accept: 'application/json', 'Content-Type': 'application/json' }
  const response = await fetch(endpoint + path, { method, headers, body: body && JSON.stringify(body) })
  return { status: response.status, body: JSON.parse((await response.text()) || '{}') as T }
}

const both = <T = Row>(method: string, path: string, body?: object): Promise<Answer<T>[]> =>
  Promise.all(endpoints.map((endpoint) => call<T>(endpoint, method, path, body)))

/** Descriptions and messages are in our own words. */
function withoutProse(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value, (key, item: unknown) => (/^description$/i.test(key) ? undefined : item)))
}

beforeAll(async () => {
  project = await servedProject('like-heat')
  const { OS_AUTH_URL: url, OS_USER_ID: id, OS_PASSWORD: password, OS_PROJECT_ID: projectId } = project.variables
  const identity = { methods: ['password'], password: { user: { id, password } } }
  const response = await fetch(`${url.replace(/\/v3\/?$/, '')}/v3/auth/tokens`, {
    method: 'POST',
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify({ auth: { identity, scope: { project: { id: projectId } } } }),
  })
  token = response.headers.get('X-Subject-Token')!
  const { catalog } = ((await response.json()) as { token: { catalog: Catalog } }).token
  const heat = catalog
    .find(({ type }) => type === 'orchestration')!
    .endpoints.find((each) => each.interface === 'public')
  endpoints = [heat!.url, project.endpoint]
})

afterAll(() => project?.remove())

describe('validation', () => {
  const parameters = {
    text: {
      type: 'string',
      label: 'Text',
      default: 'x',
      constraints: [{ length: { min: 1 }, description: 'Not empty' }],
    },
    odd: { type: 'number', default: '3', constraints: [{ range: { min: 1.5 } }, { modulo: { step: 2, offset: 1 } }] },
    flag: { type: 'boolean', default: 'yes', tags: ['advanced'] },
    list: { type: 'comma_delimited_list', default: 'a,b' },
    data: { type: 'json', default: { a: [1] } },
    secret: { type: 'string', hidden: true },
    flavor: { type: 'string', constraints: [{ custom_constraint: 'nova.flavor' }] },
  }
  const child = { type: 'child.yaml', properties: { size: 3 } }
  const nested = {
    template: {
      ...VERSION,
      resources: { child, group: { type: 'OS::Heat::ResourceGroup', properties: { count: 2, resource_def: child } } },
    },
    files: { 'child.yaml': JSON.stringify({ ...VERSION, parameters: { size: { type: 'number' } } }) },
  }
  const placeholders = { count: { type: 'number', default: '' }, port: { type: 'number', default: 'CHANGE ME' } }

  test.each<[string, string, object]>([
    ['parameters in groups', '', { template: { ...VERSION, parameters, parameter_groups: [{ parameters: ['odd'] }] } }],
    ['given values', '', { template: { ...VERSION, parameters }, parameters: { odd: '5', list: 'x,y' } }],
    ['defaults that are placeholders', '', { template: { ...VERSION, parameters: placeholders } }],
    ['nested templates', '?show_nested=true', nested],
  ])('answers as Heat does for %s', async (_name, query, body) => {
    const [heat, ours] = await both('POST', `/validate${query}`, body)
    expect(heat!.status).toBe(200)
    expect(ours).toEqual(heat)
  })

  test('refuses a default that breaks a constraint, as Heat does', async () => {
    const template = { ...VERSION, parameters: { text: { ...parameters.text, default: '' } } }
    expect((await both('POST', '/validate', { template })).map(({ status }) => status)).toEqual([400, 400])
  })
})

describe('the reference', () => {
  test.each([
    'name=OS::Nova',
    'name=.*Server$',
    'name=OS::Heat::S',
    'support_status=DEPRECATED',
    'support_status=HIDDEN',
  ])('lists the types with %s as Heat does', async (query) => {
    const answers = await both<{ resource_types: string[] }>('GET', `/resource_types?${query}`)
    const [heat, ours] = answers.map(({ body }) => body.resource_types.toSorted())
    expect(ours).toEqual(heat)
  })

  test.each(['OS::Neutron::Net', 'OS::Quantum::Net', 'OS::Cinder::Volume'])(
    'has the properties of %s',
    async (type) => {
      const [heat, ours] = await both('GET', `/resource_types/${type}`)
      expect(ours!.body.resource_type).toBe(heat!.body.resource_type)
      expect(withoutProse(ours!.body.properties)).toEqual(withoutProse(heat!.body.properties))
    },
  )

  test.each(['hot', 'cfn'])("makes a type's %s template as Heat does", async (format) => {
    const [heat, ours] = await both('GET', `/resource_types/OS::Heat::Delay/template?template_type=${format}`)
    for (const section of ['parameters', 'Parameters', 'outputs', 'Outputs'].filter((name) => name in heat!.body))
      expect(withoutProse(ours!.body[section])).toEqual(withoutProse(heat!.body[section]))
  })

  test('has the same template versions', async () => {
    const [heat, ours] = await both<{ template_versions: Row[] }>('GET', '/template_versions')
    expect(new Set(ours!.body.template_versions)).toEqual(new Set(heat!.body.template_versions))
  })

  test.each(['/resource_types/X', '/resource_types/OS::Nova::Flavor', '/resource_types?support_status=X', '/services'])(
    'refuses %s as Heat does',
    async (path) => {
      const answers = await both<{ error: Row }>('GET', path)
      const [heat, ours] = answers.map(({ status, body }) => [status, body.error.type])
      expect(ours).toEqual(heat)
    },
  )
})

describe('the list of stacks', () => {
  const TAGS = { b: 'x,y', A: 'x', failed: '', hidden: 'data-processing-cluster', gone: '', e: 'y' }
  const stacks = async (): Promise<StackList['stacks'][]> =>
    (await both<StackList>('GET', '/stacks?show_hidden=true')).map(({ body }) => body.stacks)
  const statuses = async (): Promise<string> =>
    (await stacks()).flatMap((list) => list.map((s) => s.stack_status)).join()
  let ids: Map<string, string>[]

  beforeAll(async () => {
    for (const [name, tags] of Object.entries(TAGS)) {
      const resources = { only: { type: 'OS::Heat::TestResource', properties: { fail: name === 'failed' } } }
      await both('POST', '/stacks', { stack_name: name, tags, template: { ...VERSION, resources } })
      // Times are compared in whole seconds.
      await sleep(1100)
    }
    ids = (await stacks()).map((list) => new Map(list.map(({ stack_name: name, id }) => [name, id])))
    await both('DELETE', '/stacks/gone')
    while ((await statuses()).includes('IN_PROGRESS')) await sleep(1000)
  })

  afterAll(async () => {
    for (const name of Object.keys(TAGS)) await both('DELETE', `/stacks/${name}`)
    while ((await statuses()).includes('IN_PROGRESS')) await sleep(1000)
  })

  test.each(
    `name=a name=A&name=b name= stack_name=A id={b} status=FAILED status=CREATE_COMPLETE stack_status=FAILED action=create
    tags=X tags=x,y tags= tags_any=x,y not_tags=x,y not_tags_any=x,y show_hidden=true show_deleted=true
    sort_dir=asc sort_keys=stack_name sort_keys=stack_name&sort_dir=desc sort_keys=creation_time sort_keys=unknown
    sort_keys=stack_status&sort_keys=stack_name limit=2 limit=0 limit=2&marker={failed} marker={A}&sort_dir=asc
    marker={A}&tags=y marker={gone} marker=unknown with_count=true&limit=1 with_count=true&tags=x`.split(/\s+/),
  )('is the same as in Heat with %s', async (query) => {
    const [heat, ours] = await Promise.all(
      endpoints.map(async (endpoint, index) => {
        const filled = query.replaceAll(/\{(\w+)\}/g, (_, name: string) => ids[index]!.get(name)!)
        const { body } = await call<StackList>(endpoint, 'GET', `/stacks?${filled}`)
        return { names: body.stacks.map(({ stack_name: name }) => name), count: body.count }
      }),
    )
    expect(ours).toEqual(heat)
  })
})

import { randomUUID } from 'node:crypto'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { api } from '../../../testbed/cloud/cloud.ts'
import { type Cluster, type KubeObject, startCluster } from '../../../testbed/cluster/kubernetes.ts'
import { type HeatApi, startHeatApi } from '../../../testbed/heat-api/heat-api.ts'
import { applyWithoutPods, HOME } from '../../../testbed/operator/install.ts'
import { type Operator, startOperator } from '../../../testbed/operator/operator.ts'
import { runPlugin } from '../../unit/cli/built.ts'
import { emptyProject } from '../empty-project.ts'

const NAMESPACE = 'team-a'
const PATIENCE = { timeout: 180_000, interval: 1000 }
const HEAD = { heat_template_version: '2021-04-16' }
const FILES = {
  'file:///work/inner.yaml': JSON.stringify({
    ...HEAD,
    parameters: { label: { type: 'string' } },
    resources: {
      net: { type: 'OS::Neutron::Net', properties: { name: { get_param: 'label' } } },
      token: { type: 'OS::Heat::RandomString' },
    },
    outputs: { made: { value: [{ get_resource: 'net' }, { get_attr: ['token', 'value'] }] } },
  }),
}
const TEMPLATE = {
  ...HEAD,
  description: 'A small nested stack',
  parameters: { label: { type: 'string' }, password: { type: 'string', hidden: true } },
  resources: { inner: { type: 'file:///work/inner.yaml', properties: { label: { get_param: 'label' } } } },
  outputs: {
    all: { value: [{ get_param: 'OS::stack_id' }, { get_param: 'password' }, { get_attr: ['inner', 'made'] }] },
  },
}
const input = (label: string) => ({ template: TEMPLATE, files: FILES, parameters: { label, password: 'hunter2' } })

let project: Awaited<ReturnType<typeof emptyProject>>
let cluster: Cluster
let programs: [HeatApi, Operator]
let token: string
let heatUrl: string
let ourUrl: string

async function logIn() {
  const { OS_AUTH_URL: url, OS_USER_ID: id, OS_PASSWORD: password, OS_PROJECT_ID: projectId } = project.variables
  const identity = { methods: ['password'], password: { user: { id, password } } }
  const response = await fetch(`${url}/auth/tokens`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ auth: { identity, scope: { project: { id: projectId } } } }),
  })
  const { catalog } = ((await response.json()) as KubeObject).token
  token = response.headers.get('x-subject-token')!
  heatUrl = catalog.find(({ type }: KubeObject) => type === 'orchestration').endpoints[0].url
}

/** The programs have rights in the chosen namespaces alone. */
beforeAll(async () => {
  project = await emptyProject(`retire-${randomUUID().slice(0, 8)}`)
  await logIn()
  cluster = await startCluster()
  const namespaces = [NAMESPACE, 'team-b']
  for (const name of namespaces) await cluster.kubectl(['create', 'namespace', name])
  await cluster.kubectl(['label', 'namespace', NAMESPACE, `heatstack.dev/project=${project.cloud.projectId}`])
  await applyWithoutPods(cluster, 'examples/heat-api-namespaced-install')
  const forApi = await cluster.kubeconfigFor(HOME, 'heatstack-api')
  const forOperator = await cluster.kubeconfigFor(HOME, 'heatstack-operator')
  programs = await Promise.all([
    startHeatApi({ cluster, namespaces, kubeconfig: forApi, authUrl: project.variables.OS_AUTH_URL }),
    startOperator({ cluster, namespaces, kubeconfig: forOperator }),
  ])
  ourUrl = `${programs[0].url}/v1/${project.cloud.projectId}`
})

afterAll(async () => {
  await Promise.all(programs?.map((program) => program.kill()) ?? [])
  await cluster?.stop()
  for (const { stack_name, id } of (await call(heatUrl, 'GET', '/stacks?show_nested=true')).stacks)
    await call(heatUrl, 'DELETE', `/stacks/${stack_name}/${id}/abandon`).catch(() => undefined)
  for (const { id } of await networks()) await api(project.cloud, 'network').delete(['networks', String(id)])
  await project.remove()
})

async function call(url: string, method: string, path: string, body?: object): Promise<KubeObject> {
  const headers = { 'x-auth-token': token, 'content-type': 'application/json' }
  const response = await fetch(url + path, { method, headers, body: body && JSON.stringify(body) })
  const text = await response.text()
  if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`)
  return response.headers.get('content-type')?.includes('json') && text ? JSON.parse(text) : undefined
}

const networks = () =>
  api(project.cloud, 'network').list(['networks'], 'networks', { query: { project_id: project.cloud.projectId } })

async function until(url: string, path: string, status: string) {
  const show = async () => (await call(url, 'GET', path)).stack
  await expect
    .poll(async () => (await show().catch(() => undefined))?.stack_status, PATIENCE)
    .toMatch(/_(COMPLETE|FAILED)$/)
  const { stack_status, stack_status_reason } = await show()
  expect(stack_status, stack_status_reason).toBe(status)
}

/** What must not change when the stack changes hands. */
async function factsOf(url: string, path: string) {
  const { id, stack_name, description, tags, outputs } = (await call(url, 'GET', path)).stack
  const { resources } = await call(url, 'GET', `${path}/resources?nested_depth=1`)
  const ids = Object.fromEntries(resources.map((row: KubeObject) => [row.resource_name, row.physical_resource_id]))
  const nested = (await call(url, 'GET', `/stacks/${ids.inner}`)).stack.stack_name
  return { id, stack_name, description, tags, ids, nested, output: outputs[0].output_value }
}

async function createInHeat(name: string) {
  const { stack } = await call(heatUrl, 'POST', '/stacks', { stack_name: name, tags: 'web', ...input('first') })
  const path = `/stacks/${name}/${stack.id}`
  await until(heatUrl, path, 'CREATE_COMPLETE')
  return { path, facts: await factsOf(heatUrl, path) }
}

async function expectTakesCommands(path: string, facts: object) {
  await until(ourUrl, path, 'ADOPT_COMPLETE')
  expect(await factsOf(ourUrl, path)).toEqual(facts)
  for (const [method, label, body] of [
    ['PATCH', 'second', { parameters: { label: 'second' } }],
    ['PUT', 'third', { ...input('third'), tags: 'web' }],
  ] as const) {
    await call(ourUrl, method, path, body)
    await until(ourUrl, path, 'UPDATE_COMPLETE')
    expect([await factsOf(ourUrl, path), await networks()]).toMatchObject([facts, [{ name: label }]])
  }
  await call(ourUrl, 'DELETE', path)
  await until(ourUrl, path, 'DELETE_COMPLETE')
  expect(await networks()).toEqual([])
  const secrets = async () => {
    // A credential goes at its user's next request.
    await call(ourUrl, 'GET', '/stacks')
    return (await cluster.list('secrets', `--namespace=${NAMESPACE}`)).map(({ metadata }) => metadata.name)
  }
  await expect
    .poll(secrets, { timeout: 30_000, interval: 1000 })
    .toSatisfy((names: string[]) => names.every((name) => name === 'openstack'))
  expect(programs[0].logs()).not.toMatch(/"level":"(warn|error)"/)
}

test('a stack that is imported with --api keeps its names and ids, and its project can update and delete it', async () => {
  const { path, facts } = await createInHeat('Imported_Shop')
  const metadata = { name: 'openstack', namespace: NAMESPACE }
  await cluster.apply({ apiVersion: 'v1', kind: 'Secret', metadata, stringData: project.variables })
  const env = { KUBECONFIG: cluster.kubeconfig, OS_CLOUD: undefined, OS_AUTH_URL: undefined }
  const { code, stdout, stderr } = await runPlugin(['import', 'Imported_Shop', '--api', '-n', NAMESPACE], { env })
  expect(code, stderr).toBe(0)
  await cluster.kubectl(['apply', '-f', '-'], { input: stdout })
  await until(ourUrl, path, 'ADOPT_COMPLETE')
  await call(heatUrl, 'DELETE', `${path}/abandon`)
  await expectTakesCommands(path, facts)
})

test("a stack that is adopted from Heat's abandon data does too", async () => {
  const { path, facts } = await createInHeat('Adopted_Shop')
  const data = await call(heatUrl, 'DELETE', `${path}/abandon`)
  await call(ourUrl, 'POST', '/stacks', { stack_name: 'Adopted_Shop', adopt_stack_data: JSON.stringify(data) })
  await expectTakesCommands(path, facts)
})

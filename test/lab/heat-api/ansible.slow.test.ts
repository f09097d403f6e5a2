import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { condaEnvironment } from '../../../testbed/horizon/packages.ts'
import { outputOf, temporaryFolder } from '../../../testbed/process/process.ts'
import { NETWORK_TEMPLATE, networksOf } from './network-stack.ts'
import { type ServedProject, servedProject } from './served-project.ts'

interface TaskResult {
  readonly changed: boolean
  readonly failed: boolean
  readonly msg?: string
  readonly stack?: { readonly id: string; readonly outputs: { output_key: string; output_value: unknown }[] }
}

const MINUTE = 60_000
const folder = temporaryFolder('ansible')
const path = (name: string): string => join(folder.path, name)
let prefix: string
let project: ServedProject

/** Runs a play with one `openstack.cloud.stack` task, and gives what the task registered. */
async function play(settings: object): Promise<TaskResult> {
  const tasks = [
    { 'openstack.cloud.stack': { cloud: 'lab', name: 'Web_1', ...settings }, register: 'result', ignore_errors: true },
    { 'ansible.builtin.copy': { content: '{{ result | to_json }}', dest: path('result.json') } },
  ]
  const vars = { ansible_python_interpreter: join(prefix, 'bin/python') }
  await writeFile(path('play.json'), JSON.stringify([{ hosts: 'localhost', gather_facts: false, vars, tasks }]))
  const env = { OS_CLIENT_CONFIG_FILE: path('clouds.yaml'), ANSIBLE_HOME: path('home'), LC_ALL: 'C.UTF-8' }
  await outputOf(join(prefix, 'bin/ansible-playbook'), ['play.json'], { cwd: folder.path, env })
  return JSON.parse(await readFile(path('result.json'), 'utf8')) as TaskResult
}

function present(parameters: object): Promise<TaskResult> {
  return play({ template: path('network.yaml'), environment: [path('environment.yaml')], tags: 'blue,web', parameters })
}

function outputsOf({ stack }: TaskResult): Record<string, unknown> {
  return Object.fromEntries(stack!.outputs.map(({ output_key: key, output_value: value }) => [key, value]))
}

// Debian 12's own collection, 1.10, refuses Debian 12's openstacksdk, so both come from conda-forge.
beforeAll(async () => {
  prefix = await condaEnvironment('ansible=13.4.0', 'openstacksdk=4.10.0')
  project = await servedProject('ansible')
  const { OS_AUTH_URL, OS_USER_ID, OS_PASSWORD, OS_PROJECT_ID, OS_REGION_NAME } = project.variables
  const lab = {
    auth: { auth_url: OS_AUTH_URL, user_id: OS_USER_ID, password: OS_PASSWORD, project_id: OS_PROJECT_ID },
    region_name: OS_REGION_NAME,
    orchestration_endpoint_override: project.endpoint,
  }
  await writeFile(path('clouds.yaml'), JSON.stringify({ clouds: { lab } }))
  await writeFile(path('network.yaml'), NETWORK_TEMPLATE)
  await writeFile(path('environment.yaml'), 'parameter_defaults: {extra: {tier: db}}')
}, 20 * MINUTE)

afterAll(async () => {
  folder.remove()
  await project?.remove()
})

test('Ansible creates a stack, runs again without changing its resources, updates it and removes it', async () => {
  const created = await present({ network_name: 'first', length: 16, dhcp: true })
  expect(created).toMatchObject({ failed: false, stack: { status: 'CREATE_COMPLETE', tags: ['blue', 'web'] } })
  const outputs = outputsOf(created)
  expect(outputs).toMatchObject({ tier: 'db', token: expect.stringMatching(/^\w{16}$/) })
  expect(await project.stackNames()).toEqual(['Web_1'])
  expect(await networksOf(project)).toEqual([{ id: outputs.network_id, name: 'first' }])

  // The module updates a stack that exists whatever its input, and waits for that update's last event.
  for (const name of ['first', 'second']) {
    const updated = await present({ network_name: name, length: 16, dhcp: true })
    expect(updated).toMatchObject({ failed: false, stack: { id: created.stack!.id, status: 'UPDATE_COMPLETE' } })
    expect(outputsOf(updated)).toEqual(outputs)
    expect(await networksOf(project)).toEqual([{ id: outputs.network_id, name }])
  }

  expect(await play({ state: 'absent' })).toMatchObject({ failed: false, changed: true })
  expect(await networksOf(project)).toEqual([])
  expect(await project.stackNames()).toEqual([])
  expect(await play({ state: 'absent' })).toMatchObject({ failed: false, changed: false })
})

test('Ansible shows why a stack is refused, and nothing is stored', async () => {
  const refused = await present({ network_name: 'first', length: 4 })
  expect(refused).toMatchObject({ failed: true, msg: expect.stringContaining('length') })
  expect(await project.stackNames()).toEqual([])
})

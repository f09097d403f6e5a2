import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, vi } from 'vitest'
import { endToEnd, heatStack, hot, type Site } from '../../e2e/harness.ts'
import { heat, type Plain, ref } from '../../unit/signals/guest.ts'
import { outputOf, temporaryFolder } from '../../../testbed/process/process.ts'
import { cfnSignal, deploymentsFor, notify, WAITING } from './agents.ts'
import { startServing } from './serving.ts'

const test = endToEnd({ sites: 1, shareOperator: false })

const get = (...path: string[]) => ({ get_attr: path })
const io = {
  inputs: [
    { name: 'plain' },
    { name: 'size', type: 'Number', default: 3, description: 'How many.', replace_on_change: true },
  ],
  outputs: [{ name: 'result' }, { name: 'unsent' }],
}
const HANDLES = {
  server: heat('DeployedServer', { name: 'box' }),
  token: heat('WaitConditionHandle'),
  signed: heat('WaitConditionHandle', { signal_transport: 'CFN_SIGNAL' }),
  silent: heat('WaitConditionHandle', { signal_transport: 'NO_SIGNAL' }),
  swift: heat('SwiftSignalHandle'),
  aws: { type: 'AWS::CloudFormation::WaitConditionHandle' },
}
const on = (name: string, config: string) => ({ name, config: ref(config), input_values: { size: 4, extra: ['x'] } })
/** Heat 19 fails every SwiftSignal on its own placeholder object, so only that type's handle is compared. */
const WAITS = {
  script: heat('SoftwareConfig', { group: 'script', config: 'true', options: { a: 'b' }, ...io }),
  structured: heat('StructuredConfig', {
    config: { n: { get_input: 'size' }, none: [{ get_input: 'absent' }] },
    ...io,
  }),
  component: heat('SoftwareComponent', {
    configs: [
      { tool: 'script', config: 'true' },
      { tool: 'puppet', actions: ['RESUME'] },
    ],
    ...io,
  }),
  one: heat('SoftwareDeployment', { ...on('1', 'script'), server: ref('server') }),
  two: heat('StructuredDeployment', { ...on('2', 'structured'), server: ref('server') }),
  three: heat('SoftwareDeploymentGroup', { ...on('3', 'component'), servers: { a: ref('server') } }),
  wait: heat('WaitCondition', { handle: ref('token'), timeout: 900, count: 2 }),
  silentWait: heat('WaitCondition', { handle: ref('silent'), timeout: 900, count: 2 }),
  awsWait: { type: 'AWS::CloudFormation::WaitCondition', properties: { Handle: ref('aws'), Timeout: 900 } },
}
const FIRST = {
  ...Object.fromEntries(['server', 'token', 'signed', 'silent', 'swift'].map((name) => [name, get(name)])),
  aws: ref('aws'),
}
const SECOND = {
  ...Object.fromEntries(['two', 'wait', 'silentWait', 'awsWait'].map((name) => [name, get(name)])),
  named: [get('one', 'result', 'deep'), get('one', 'unsent'), get('three', 'result')],
  group: ['deploy_stdouts', 'deploy_stderrs', 'deploy_status_codes'].map((name) => get('three', name)),
}
const templateOf = (resources: object, value: object) => hot({ resources, outputs: { all: { value } } })

interface Orchestrator {
  start(template: string): Promise<unknown>
  outputs(): Promise<Plain>
}

function labHeat(name: string): Orchestrator {
  const folder = temporaryFolder('heat')
  const env = { OS_CLIENT_CONFIG_FILE: process.env.HEATSTACK_TEST_CLOUDS, OS_CLOUD: 'demo' }
  const stack = (...args: string[]) => outputOf('openstack', ['stack', ...args, name], { env })
  let verb = 'create'
  onTestFinished(async () => {
    folder.remove()
    await stack('delete', '--yes')
  })
  return {
    async start(template) {
      const file = join(folder.path, 'template.json')
      writeFileSync(file, template)
      await stack(verb, '-t', file)
      verb = 'update'
    },
    async outputs() {
      const shown = await vi.waitUntil(async () => {
        const now = JSON.parse(await stack('show', '-f', 'json'))
        return !now.stack_status.endsWith('IN_PROGRESS') && now
      }, WAITING)
      expect(shown.stack_status, shown.stack_status_reason).toMatch(/COMPLETE/)
      expect(shown.outputs[0].output_error).toBeUndefined()
      return shown.outputs[0].output_value
    },
  }
}

function operator(site: Site): Orchestrator {
  return {
    start: (inline) => site.apply(heatStack('app', { template: { inline }, outputsTo: { secret: 'out' } })),
    async outputs() {
      await site.until('app', 'Succeeded')
      return JSON.parse(Buffer.from((await site.get('secret', 'out'))!.data.all, 'base64').toString())
    },
  }
}

async function play(engine: Orchestrator) {
  await engine.start(templateOf(HANDLES, FIRST))
  const handles = await engine.outputs()
  await engine.start(templateOf({ ...HANDLES, ...WAITS }, SECOND))
  const configs = await deploymentsFor(handles.server.os_collect_config, 'cfn', 'CREATE', 3)
  for (const config of configs) {
    await notify(config, { deploy_stdout: 'out', deploy_status_code: 0, result: { deep: 1.5 }, undeclared: true })
  }
  await outputOf('sh', ['-c', `${handles.token.curl_cli} --data-binary '{"id": "a", "data": {"k": 1.0}}'`])
  await outputOf('sh', ['-c', handles.token.curl_cli])
  await outputOf('sh', ['-c', `${handles.swift.curl_cli} --data-binary '{"data": "é"}'`])
  await cfnSignal(handles.aws, 'web')
  return { handles, configs, results: await engine.outputs() }
}

const OWN_WORDS = new Set(['token', 'access_key_id', 'secret_access_key', 'stack_name'])

/** Leaves out what must differ: ids, times, credentials, URLs, and the wording of descriptions. */
function shape(seen: unknown): unknown {
  const text = JSON.stringify(seen, (key, value: Plain) => {
    if (value?.name?.startsWith?.('deploy_')) {
      return {
        ...value,
        description: typeof value.description,
        value: value.name === 'deploy_stack_id' ? value.value.replace(/.*\//, 'NAME/') : value.value,
      }
    }
    if (typeof value !== 'string') return value
    return (OWN_WORDS.has(key) && value ? 'TEXT' : value)
      .replaceAll(/http:\/\/[^\s'"]+/g, 'URL')
      .replace(/X-Auth-Token: [^']+/, 'TOKEN')
      .replace(/[\da-f]{8}-[\da-f-]{27}/, 'UUID')
      .replace(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/, 'TIME')
  })
  return JSON.parse(text)
}

test("guests and templates see what they see under the lab's Heat", async ({ site, suite }) => {
  const [theirs, ours] = await Promise.all([
    play(labHeat(site.name)),
    startServing(suite, site).then(() => play(operator(site))),
  ])
  expect(shape(ours)).toEqual(shape(theirs))
})

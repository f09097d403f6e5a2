import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { loadAll } from 'js-yaml'
import { expect, onTestFinished, test } from 'vitest'
import type { HeatStack } from '../../../../src/api/heat-stack.ts'
import { summarise } from '../../../../src/heat-api/stacks/summary.ts'
import { documentFile } from '../../../../src/client/text/documents.ts'
import { fetchTemplateUrls, placeFiles } from '../../../../src/cli/migration/import/files.ts'
import { splitEnvironment, hiddenNames } from '../../../../src/cli/migration/import/parameters.ts'
import { dumps, loads } from '../../../../src/hot/value/json.ts'
import { fromPlain, toPlain } from '../../../../src/hot/value/plain.ts'
import type { Dict } from '../../../../src/hot/value/value.ts'
import { runPlugin } from '../built.ts'
import { folderOf, HEAD, including, nesting, siteOf } from '../plugin.ts'
import { inTerminal } from '../terminal.ts'

const dict = (data: object) => fromPlain(data) as Dict
const file = (text: string) => ({ path: 'template.yaml', text })
const NO_REGISTRY = { path: 'environment.yaml', text: '{}' }

test('a document becomes YAML only if it still means the same', () => {
  expect(documentFile('t', loads('{"b": "on", "a": [1]}') as Dict).text).toBe("b: 'on'\na:\n  - 1\n")
  for (const json of ['{"ratio": 1.0}', '{"big": 12345678901234567891}', '{"b": 1, "2": 1}']) {
    expect(dumps(loads(documentFile('t', loads(json) as Dict).text))).toBe(json)
  }
})

test("files go where the operator looks for them, and Heat's copies of environments stay behind", () => {
  const stored = dict({
    'lib/a.yaml': including('lib/boot.sh'),
    'lib/boot.sh': '{"kept":  "as it is"}',
    'chosen.yaml': HEAD,
    'file:///home/env.yaml': '{"parameters": {"password": "hunter2"}}',
  })
  const files = placeFiles(stored, file(nesting('lib/a.yaml')), NO_REGISTRY)
  expect(files.map(({ path }) => path)).toEqual(['lib/a.yaml', 'lib/lib/boot.sh', 'chosen.yaml'])
  expect(files[1]!.text).toBe('{"kept":  "as it is"}')
})

test('a template that names itself is placed once', () => {
  const files = placeFiles(dict({ 'lib/a.yaml': nesting('lib/a.yaml') }), file(nesting('lib/a.yaml')), NO_REGISTRY)
  expect(files.map(({ path }) => path)).toEqual(['lib/a.yaml'])
})

test('a TemplateURL, which Heat does not keep, is fetched', async () => {
  const url = `${await siteOf({ '/inner.template': HEAD })}/inner.template`
  const template = file(`${nesting('AWS::CloudFormation::Stack')}    properties: {TemplateURL: '${url}'}\n`)
  expect(await fetchTemplateUrls(template, [])).toEqual([{ path: url, text: HEAD }])
})

test('hidden values are set apart, also those that Heat forgot to mask', () => {
  const member = file(`${HEAD}parameters: {key: {type: string, hidden: true}}`)
  const environment = dict({
    parameters: { password: '******', name: 'web', count: 2 },
    parameter_defaults: { key: 'in the clear', zone: 'a' },
    resource_registry: { resources: {} },
  })
  const parts = splitEnvironment(
    environment,
    dict({ parameters: { password: '0123' } }),
    new Map(),
    hiddenNames([member]),
  )
  expect(toPlain(fromPlain(parts))).toEqual({
    parameters: { name: 'web' },
    visible: { parameters: { count: 2 }, parameter_defaults: { zone: 'a' } },
    hidden: { parameters: { password: '0123' }, parameter_defaults: { key: 'in the clear' } },
  })
})

const ID = '0b5cf2f4-8b1e-4a57-9d55-3f1d1f6f0c11'
const KEY = { name: 'deploy', public_key: 'ssh-rsa AAAA' }

/** What the lab's Heat cannot show: one that forbids exports, over a Nova that still generates keys. */
async function strictHeat(changes: Record<string, object> = {}) {
  const stack = `/heat/v1/p/stacks/app/${ID}`
  const resource = { resource_name: 'key', resource_type: 'OS::Nova::KeyPair', resource_status: 'CREATE_COMPLETE' }
  const methods = new Set<string>()
  const server = createServer((request, response) => {
    const path = request.url!.split('?')[0]!
    if (!path.startsWith('/v3')) methods.add(request.method!)
    const body = answers[path]
    response.writeHead(body ? 200 : path.endsWith('/export') ? 400 : 404, {
      'x-subject-token': 't',
      'x-openstack-request-id': 'req-1',
    })
    response.end(JSON.stringify(body ?? {}))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  const catalog = Object.entries({ orchestration: '/heat/v1/p', compute: '/nova/v2.1' }).map(([type, path]) => ({
    type,
    endpoints: [{ interface: 'public', region: 'One', region_id: 'One', url: url + path }],
  }))
  const parts = {
    '': { stack: { stack_status: 'CREATE_COMPLETE', creation_time: 'then', timeout_mins: 5, disable_rollback: false } },
    '/template': {
      heat_template_version: '2021-04-16',
      parameters: { password: { type: 'string', hidden: true } },
      resources: { key: { type: 'OS::Nova::KeyPair', properties: { name: 'deploy', save_private_key: true } } },
    },
    '/environment': { parameters: { password: '******' } },
    '/files': {},
    '/resources': { resources: [{ ...resource, physical_resource_id: 'deploy' }] },
    '/resources/key': { resource: { attributes: { private_key: 'PRIVATE' } } },
    ...changes,
  }
  const token = { catalog, project: { id: 'p' }, user: { id: 'u' }, expires_at: '2999-01-01T00:00:00Z' }
  const answers: Record<string, object> = {
    '/v3/auth/tokens': { token },
    '/heat/v1/p/stacks': { stacks: [{ id: ID, stack_name: 'app' }] },
    '/nova/v2.1/os-keypairs/deploy': { keypair: KEY },
    ...Object.fromEntries(Object.entries(parts).map(([part, body]) => [stack + part, body])),
  }
  const cwd = folderOf({
    'clouds.yaml': `clouds: {old: {auth: {auth_url: '${url}', user_id: u, password: x, project_id: p}}}`,
    'password.txt': '0123',
  })
  const env = { OS_CLIENT_CONFIG_FILE: join(cwd, 'clouds.yaml') }
  const command = ['import', 'app', '--cloud', 'old']
  return {
    methods,
    importing: (...args: string[]) => runPlugin([...command, ...args], { cwd, env }),
    importingByHand: () => inTerminal(command, { cwd, env }),
  }
}

const SLOW = { timeout: 120_000 }
const GIVEN = ['--parameter-file', 'password=password.txt']

test('a hidden value that Heat will not reveal is asked for, and joins a private key in the Secret', SLOW, async () => {
  const { importing, methods } = await strictHeat()
  expect(await importing()).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringMatching(/does not reveal the hidden parameter password.*--parameter-file password=FILE/),
  })

  const { stdout, stderr } = await importing(...GIVEN, '-n', 'shop')
  const [secret, stack] = loadAll(stdout) as [
    { metadata: object; stringData: Record<string, string> },
    { spec: object },
  ]
  expect(secret?.metadata, stderr).toEqual({ name: 'app-import', namespace: 'shop' })
  expect(secret.stringData['hidden.yaml']).toBe("parameters:\n  password: '0123'\n")
  expect(secret.stringData['values.yaml']).toContain('private_key: PRIVATE')
  expect(stack.spec).toMatchObject({ adopt: { resources: { key: 'deploy' } }, timeout: '5m', rollbackOnFailure: true })
  expect(JSON.stringify(stack)).not.toMatch(/0123|PRIVATE/)
  expect([...methods]).toEqual(['GET'])
})

test("a HeatStack with another name keeps Heat's as its stackName", SLOW, async () => {
  const { stdout, stderr } = await (await strictHeat()).importing(...GIVEN, '--name', 'shop')
  expect(loadAll(stdout)[1], stderr).toMatchObject({ metadata: { name: 'shop' }, spec: { stackName: 'app' } })
})

test(
  "with --api the stack keeps its id and tags, takes the API's commands, and has no spec.parameters",
  SLOW,
  async () => {
    const stack = { stack_status: 'CREATE_COMPLETE', creation_time: 'then', tags: ['web'], stack_owner: 'ann' }
    const template = { heat_template_version: '2021-04-16', parameters: { role: { type: 'string' } } }
    const { importing } = await strictHeat({
      '': { stack },
      '/template': template,
      '/environment': { parameters: { role: 'front' } },
      '/resources': { resources: [] },
    })
    const { stdout, stderr } = await importing('--api')
    const [secret, object] = loadAll(stdout) as [object, HeatStack]
    expect(secret, stderr).toMatchObject({ metadata: { labels: { 'heatstack.dev/api': 'input' } } })
    expect(summarise(object)).toMatchObject({
      id: ID,
      name: 'app',
      projectId: 'p',
      tags: ['web'],
      owner: 'ann',
      command: { action: 'ADOPT' },
    })
    expect(object.spec).toMatchObject({
      requireApproval: 'Never',
      environments: [{ inline: 'parameters:\n  role: front\n' }],
    })
    expect(object.spec).not.toHaveProperty('parameters')
  },
)

test('on a terminal it is prompted for, without an echo, and Ctrl-C gives up', SLOW, async () => {
  const { importingByHand } = await strictHeat()
  const [patient, hasty] = await Promise.all([importingByHand(), importingByHand()])
  await Promise.all([patient.answer('password: ', 's3cret x\r'), hasty.answer('password: ', 's3\x03')])
  const { code, screen } = await patient.ended
  expect([code, screen.match(/.*s3cret.*/g)], screen).toEqual([0, ['      password: s3cret x']])
  expect(await hasty.ended).toMatchObject({ code: 1, screen: expect.not.stringContaining('kind: Secret') })
})

const row = (name: string, id: string) => ({
  resource_name: name,
  resource_type: 'OS::Nova::KeyPair',
  resource_status: 'CREATE_COMPLETE',
  physical_resource_id: id,
})

test.for<[string, Record<string, object>]>([
  ['is UPDATE_IN_PROGRESS; wait', { '': { stack: { stack_status: 'UPDATE_IN_PROGRESS', creation_time: 'then' } } }],
  ['key: Heat has no such resource', { '/resources': { resources: [] } }],
  ['has no OS::Nova::KeyPair with that id', { '/resources': { resources: [row('key', 'gone')] } }],
  ['old: Heat holds it', { '/resources': { resources: [row('key', 'deploy'), row('old', 'other')] } }],
  ['key: Heat does not reveal its private_key', { '/resources/key': { resource: { attributes: {} } } }],
])('nothing is printed for a stack that cannot be adopted whole: %s', SLOW, async ([message, changes]) => {
  const { importing } = await strictHeat(changes)
  expect(await importing(...GIVEN)).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining(message) })
})

import { once } from 'node:events'
import { createServer, type RequestListener } from 'node:http'
import type { AddressInfo } from 'node:net'
import { expect, onTestFinished } from 'vitest'
import { send } from '../../../../testbed/heat-api/client.ts'
import type { Installation, InstalledTest } from '../installation.ts'
import { network, template } from '../tenants.ts'

const resource = (type: string, properties: object = {}) => ({
  template: template({ resources: { it: { type, properties } } }),
})
const withParameter = (schema: object) => template({ parameters: { size: schema } })
const EMPTY = { template: template() }

/** Each with some words of its refusal. */
const BAD_INPUTS: readonly (readonly [body: object, words: string])[] = [
  [{}, 'No template'],
  [{ template: 'a: [' }, 'template:1'],
  [{ template: 7 }, 'template'],
  [{ template: { heat_template_version: '1999-01-01' } }, 'version is invalid'],
  [resource('OS::Neutron::Nett'), 'OS::Neutron::Nett'],
  [resource('OS::Neutron::Net', { nme: 'a' }), 'nme'],
  [resource('OS::Heat::Value', { value: { get_resource: 'it' } }), 'it'],
  [resource('OS::Heat::Value', { value: { get_file: 'absent.txt' } }), 'absent.txt'],
  [
    resource('OS::Nova::Server', { image: 'no-such-image', flavor: 'm1.tiny', networks: [{ network: 'private' }] }),
    'no-such-image',
  ],
  [resource('absent.yaml'), 'absent.yaml'],
  [{ template: withParameter({ type: 'number' }) }, 'size'],
  [{ template: withParameter({ type: 'number' }), parameters: { size: 'large' } }, 'size'],
  [{ ...EMPTY, parameters: { unknown: 1 } }, 'unknown'],
  [{ ...EMPTY, parameters: [] }, 'parameters'],
  [{ ...EMPTY, environment: '[1]' }, 'environment'],
  [{ ...EMPTY, environment: { nonsense: {} } }, 'nonsense'],
  [{ ...EMPTY, environment_files: ['absent.yaml'] }, 'absent.yaml'],
  [{ ...EMPTY, tags: ['a'.repeat(81)] }, 'tag'],
  [{ ...EMPTY, timeout_mins: -1 }, 'timeout_mins'],
  [{ ...EMPTY, disable_rollback: 'perhaps' }, 'disable_rollback'],
  [{ template_url: 'ftp://127.0.0.1/template.yaml' }, 'template_url'],
  [{ template_url: 'http://' }, 'template_url'],
]
const BAD_TEXTS = ['', '{', '[]', 'null', '['.repeat(100_000), Buffer.from('{"template": "caf\xe9"}', 'latin1')]
const BAD_NAMES = [undefined, '', '1st', 'a b', 'a/b', '../a', 'é', 'a'.repeat(256), 7]

const TEN = [...Array(10).keys()]
const HUNDRED = [...Array(100).keys()].map(String)
const HEAVY = {
  aliases: `heat_template_version: 2021-04-16\noutputs:\n  a0: {value: &a0 [x]}\n${TEN.map(
    (level) => `  a${level + 1}: {value: &a${level + 1} [${TEN.map(() => `*a${level}`).join(', ')}]}\n`,
  ).join('')}`,
  repeat: resource('OS::Heat::Value', {
    value: { repeat: { for_each: { A: HUNDRED, B: HUNDRED, C: HUNDRED, D: HUNDRED }, template: 'ABCD' } },
  }).template,
  group: resource('OS::Heat::ResourceGroup', { count: 1e9, resource_def: { type: 'OS::Heat::None' } }).template,
  pattern: withParameter({
    type: 'string',
    default: `${'a'.repeat(60)}!`,
    constraints: [{ allowed_pattern: '(a+)+' }],
  }),
  nesting: resource('self.yaml').template,
}

/** All that a request could have stored. */
async function traces({ stored, simulator }: Installation) {
  const stacks = await stored.list('heatstacks', 'other')
  return {
    stacks: stacks.map(({ metadata: { name, generation, annotations } }) => ({ name, generation, annotations })),
    secrets: await stored.secretNames('other'),
    credentials: simulator.applicationCredentials(),
    cloud: simulator.census('other').map(({ id }) => id),
  }
}

async function webServer(host: string, listener: RequestListener): Promise<string> {
  const server = createServer(listener)
  await once(server.listen(0, host), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return `http://${host}:${(server.address() as AddressInfo).port}`
}

export function inputCases(test: InstalledTest): void {
  test('bad input gets 400 with its cause, in a create and in an update, and stores nothing', async ({ site }) => {
    const other = await site.user('other')
    const stack = await other.build('sound', network('sound'))
    const before = await traces(site)
    const expectRefusal = async (method: string, path: string, body: unknown, words = '') => {
      const { status, body: answer } = await other.send(method, path, body)
      const label = `${method} ${JSON.stringify(body).slice(0, 200)}`
      expect.soft([status, answer?.error?.message], label).toEqual([400, expect.stringContaining(words)])
    }
    for (const [body, words] of BAD_INPUTS) {
      await expectRefusal('POST', '/stacks', { stack_name: 'bad', ...body }, words)
      await expectRefusal('PUT', stack, body, words)
    }
    for (const name of BAD_NAMES) await expectRefusal('POST', '/stacks', { stack_name: name, ...EMPTY }, 'name')
    const takeJson = ['/stacks', '/stacks/preview', '/validate', `${stack}/actions`, '/software_deployments']
    for (const text of BAD_TEXTS) {
      for (const path of takeJson) await expectRefusal('POST', path, text)
      for (const path of [stack, `${stack}/resources/net`]) await expectRefusal('PATCH', path, text)
    }
    await expectRefusal('POST', `${stack}/actions`, { suspend: null, resume: null }, 'exactly one')
    await expectRefusal('POST', `${stack}/actions`, { cancel_update: null }, 'CREATE_COMPLETE')
    expect(await traces(site)).toEqual(before)
    expect(await other.status(stack)).toBe('CREATE_COMPLETE')
  })

  test('a body and a template count the same with a byte order mark, CRLF or UTF-16', async ({ site }) => {
    const other = await site.user('other')
    const text = 'heat_template_version: 2021-04-16\ndescription: café\n'
    const saved = (clean: string) => `\ufeff${clean.replaceAll('\n', '\r\n')}`
    const body = saved(JSON.stringify({ template: saved(text), environment: saved('parameters: {}\n') }, null, 2))
    for (const encoding of ['utf8', 'utf16le'] as const)
      expect(await other.call('POST', '/validate', Buffer.from(body, encoding))).toMatchObject({ Description: 'café' })
  })

  test('validation refuses a type whose service the cloud lacks, unless that error is ignored', async ({ site }) => {
    const other = await site.user('other')
    const files = { type: 'OS::Swift::Container' }
    const body = { template: { heat_template_version: '2021-04-16', resources: { files } } }
    expect(await other.send('POST', '/validate', body)).toMatchObject({
      status: 400,
      body: { error: { type: 'ResourceTypeUnavailable' } },
    })
    expect((await other.send('POST', '/validate?ignore_errors=99001', body)).status).toBe(200)
    expect((await other.send('POST', '/validate?ignore_errors=all', body)).status).toBe(400)
  })

  test('the limits refuse a heavy template, and the server answers meanwhile', async ({ site }) => {
    const other = await site.user('other')
    const before = await traces(site)
    const refusals = Object.entries(HEAVY).map(async ([name, heavy]) => {
      const files = { 'self.yaml': JSON.stringify(HEAVY.nesting) }
      const { status, text } = await other.send('POST', '/stacks', { stack_name: name, template: heavy, files })
      expect
        .soft([status, text], name)
        .toEqual([400, expect.stringMatching(/limit|more than|too |recursi|itself|does not match/i)])
    })
    let isOver = false
    const all = Promise.all(refusals).finally(() => (isOver = true))
    let probes = 0
    for (; !isOver; probes++) expect((await send('GET', `${site.api.url}/healthz`)).status).toBe(200)
    await all
    // A blocked thread could answer only between two templates.
    expect(probes).toBeGreaterThan(refusals.length + 1)
    expect(await traces(site)).toEqual(before)
  })

  test('a URL is fetched only from an address that --allow-network has', async ({ site }) => {
    const other = await site.user('other')
    const reached: unknown[] = []
    const denied = await webServer('127.0.0.2', (request, response) => {
      reached.push(request.url)
      response.end(JSON.stringify(template()))
    })
    const tokens: unknown[] = []
    const allowed = await webServer('127.0.0.1', ({ url, headers }, response) => {
      tokens.push(headers['x-auth-token'] ?? headers.authorization)
      if (url === '/moved.yaml') response.writeHead(302, { location: `${denied}/a.yaml` }).end()
      else response.end(JSON.stringify(template({ description: 'fetched' })))
    })
    const fetched = await other.build('fetched', { template_url: `${allowed}/a.yaml?signature=swordfish` })
    expect(await other.get(`${fetched}/template`)).toMatchObject({ description: 'fetched' })
    expect(JSON.stringify(await site.stored.heatStack('other', 'fetched'))).not.toContain('swordfish')

    const bodies = [
      { template_url: `${denied}/a.yaml` },
      { template_url: `${allowed}/moved.yaml` },
      resource(`${denied}/a.yaml`),
      resource('OS::Heat::Value', { value: { get_file: `${denied}/a.txt` } }),
    ]
    for (const body of bodies) {
      for (const path of ['/stacks', '/stacks/preview', '/validate']) {
        const { status, text } = await other.send('POST', path, { stack_name: 'denied', ...body })
        expect
          .soft([status, text], `${path} ${JSON.stringify(body)}`)
          .toEqual([400, expect.stringContaining('--allow-network')])
      }
    }
    expect(reached).toEqual([])
    expect(new Set(tokens)).toEqual(new Set([undefined]))
  })
}

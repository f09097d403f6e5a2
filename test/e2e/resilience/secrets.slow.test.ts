import { randomBytes } from 'node:crypto'
import { describe, expect } from 'vitest'
import type { SpecInput } from '../../../src/api/spec.ts'
import type { SimulatedRequest } from '../../../testbed/simulator/index.ts'
import type { Operator } from '../../../testbed/operator/operator.ts'
import { CLOUD, endToEnd, heatStack, hot, secret, type Site } from '../harness.ts'
import { Scrape } from '../scrape.ts'
import { userOf } from '../user.ts'
import { ownCloud } from './own-cloud.ts'
import { tracesOf } from './traces.ts'

const test = endToEnd({ sites: 5, shareOperator: false })

const SIGNAL_URL = '--signal-url=https://signals.example'

const word = () => `k${randomBytes(12).toString('hex')}`
/** With what JSON, Python, URLs and HTML each escape, and white space that a message may fold. */
const awkward = () => `${word()},${word()}"\\'<b>é  ${word()}\n${word()}`
const param = (name: string) => ({ get_param: name })
const attr = (...path: unknown[]) => ({ get_attr: path })
const yaql = (expression: string, data: unknown) => ({ yaql: { expression, data } })
const fromSecret = (name: string, key = name) => ({ name, secretKeyRef: { name: 'planted', key } })

/** Everything that someone who may not read Secrets can see, apart from the spec that they were given. */
async function inPublic(site: Site, operator: Operator) {
  const [events, configMaps] = await Promise.all([site.list('events'), site.list('configmaps')])
  const secrets = (await site.list('secrets', '-l', 'heatstack.dev/state-of')).map(({ metadata }) => metadata)
  const shown = [site.history.map(({ status }) => status), events, configMaps, secrets]
  return [JSON.stringify(shown, null, 1), operator.logs(), (await Scrape.of(operator)).text].join('\n')
}

function leaks(planted: Record<string, string>, text: string) {
  const found = Object.entries(planted).map(([route, value]) => [route, tracesOf(value, text)] as const)
  return Object.fromEntries(found.filter(([, lines]) => lines.length > 0))
}

async function realOutputs(site: Site, name: string): Promise<Record<string, string>> {
  const { data } = await site.get('secret', name)
  return Object.fromEntries(
    Object.entries<string>(data).map(([key, text]) => [key, Buffer.from(text, 'base64').toString()]),
  )
}

/** How a template reads the secret of each route. */
const ROUTES = {
  secret: param('secret'),
  hidden: param('hidden'),
  environment: param('environment'),
  imported: param('imported'),
  file: { get_file: 'secret.txt' },
  random: attr('random', 'value'),
  key: attr('key', 'private_key'),
  url: attr('handle', 'endpoint'),
}

const DERIVED: Record<string, (value: object) => unknown> = {
  same: (value) => value,
  joined: (value) => ({ list_join: [':', ['user', value]] }),
  split: (value) => ({ str_split: [',', value, 0] }),
  replaced: (value) => ({ str_replace: { template: 'pass=$p', params: { $p: value } } }),
  escaped: (value) => ({ str_replace: { template: '$p', params: { $p: { inner: [value] } } } }),
  keyed: (value) => ({ map_replace: [{ a: 1 }, { keys: { a: value } }] }),
  repeated: (value) => ({ repeat: { for_each: { $p: [value] }, template: { $p: 'is $p' } } }),
  linked: (value) => ({ make_url: { host: 'db', username: 'u', password: value } }),
  shouted: (value) => yaql('$.data.substring(0, 200).toUpper()', value),
}

/** Each fails, in a message that would quote the value. */
const FAULTY: Record<string, (value: object) => unknown> = {
  index: (value) => ({ str_split: [',', value, 9] }),
  notIndex: (value) => ({ str_split: [',', 'a,b', value] }),
  notList: (value) => ({ list_join: [',', value] }),
  notMap: (value) => ({ map_merge: [value] }),
  algorithm: (value) => ({ digest: [value, 'text'] }),
  port: (value) => ({ make_url: { host: 'db', port: value } }),
  number: (value) => yaql('int($.data.toUpper())', value),
  lookUp: (value) => yaql('{a => 1}[$.data]', value),
  pattern: (value) => yaql('regex("(" + $.data)', value),
  expression: (value) => ({ yaql: { expression: value, data: 1 } }),
}

function outputsOf(forms: typeof DERIVED, routes: Partial<typeof ROUTES>) {
  const pairs = Object.entries(routes).flatMap(([route, value]) =>
    Object.entries(forms).map(([form, derive]) => [`${route}-${form}`, { value: derive(value) }]),
  )
  return Object.fromEntries(pairs)
}

/** A stack that holds a secret from every route, and the one that it imports from. */
async function plant(site: Site) {
  const given = { secret: awkward(), hidden: awkward(), environment: awkward(), file: awkward() }
  const environment = JSON.stringify({ parameters: { environment: given.environment } })
  const base = hot({
    resources: { random: { type: 'OS::Heat::RandomString' } },
    outputs: { password: { value: attr('random', 'value') } },
  })
  const { random, key, url } = ROUTES
  const stack = (resources: object = {}, more: Partial<SpecInput> = {}) => {
    const text = { type: 'string' }
    const inline = hot({
      parameters: { secret: text, hidden: { ...text, hidden: true }, environment: text, imported: text },
      resources: {
        random: { type: 'OS::Heat::RandomString' },
        key: { type: 'OS::Nova::KeyPair', properties: { name: 'key', save_private_key: true } },
        handle: { type: 'OS::Heat::WaitConditionHandle' },
        nested: { type: 'nested.yaml', properties: { given: ROUTES.secret } },
        ...resources,
      },
      outputs: {
        ...outputsOf(DERIVED, ROUTES),
        ...outputsOf(FAULTY, { random, key, url }),
        nested: { value: attr('nested', 'taken') },
        everything: { value: [attr('random'), attr('key'), attr('handle')] },
        echoed: { value: 'net' in resources ? attr('net', 'show') : null },
      },
    })
    const nested = hot({ parameters: { given: text }, outputs: { taken: { value: param('given') } } })
    return heatStack('app', {
      cloud: CLOUD,
      template: { inline },
      environments: [{ secretKeyRef: { name: 'planted', key: 'environment' } }],
      files: { 'secret.txt': { secretKeyRef: { name: 'planted', key: 'file' } }, 'nested.yaml': { inline: nested } },
      parameters: { hidden: given.hidden },
      parametersFrom: [fromSecret('secret'), { name: 'imported', stackOutputRef: { name: 'base', key: 'password' } }],
      outputsTo: { configMap: 'out', secret: 'out' },
      ...more,
    })
  }
  await site.apply(
    secret('planted', { ...given, environment }),
    heatStack('base', { template: { inline: base } }),
    stack(),
  )
  await site.until('app', 'Succeeded')
  const real = await realOutputs(site, 'out')
  const planted = Object.fromEntries(Object.keys(ROUTES).map((route) => [route, real[`${route}-same`]!]))
  expect(planted).toMatchObject({ ...given, key: expect.stringContaining('PRIVATE KEY') })
  // The rest of a signal URL is the operator's address and the stack's name.
  planted.url = planted.url!.slice(-64)
  return { stack, planted }
}

const pythonRepr = (text: string) => `'${text.replaceAll(/[\\']/g, '\\$&').replaceAll('\n', '\\n')}'`

/** The ways in which a cloud quotes what it was sent. */
const ECHOES: Record<string, (text: string) => string> = {
  verbatim: (text) => text,
  json: (text) => JSON.stringify(text).replaceAll('é', '\\u00e9'),
  python: pythonRepr,
  base64: (text) => Buffer.from(text).toString('base64'),
  start: (text) => `${text.slice(0, 45)}...`,
  end: (text) => `...${text.slice(-45)}`,
  long: (text) => `${'x '.repeat(480)}${text}`,
}

function userDataOf({ body }: SimulatedRequest) {
  const { server } = body as { server: { name: string; user_data: string } }
  return { name: server.name, text: Buffer.from(server.user_data, 'base64').toString() }
}

describe.concurrent('a secret stays out of status, Events, plans, logs, metrics and ConfigMaps', () => {
  test('whatever its route, and whatever is derived from it', async ({ expect, site, suite, onTestFinished }) => {
    const cloud = await ownCloud({ site, onTestFinished })
    const operator = await suite.start([site], '--log-level=trace', SIGNAL_URL)
    const { stack, planted } = await plant(site)
    const { secret: name, random, url, hidden } = ROUTES
    const net = { type: 'OS::Neutron::Net', properties: { name, tags: [random], value_specs: { description: url } } }
    const resources = { net, value: { type: 'OS::Heat::Value', properties: { value: hidden } } }

    await site.apply(stack(resources, { requireApproval: 'Always' }))
    const { plan } = (await site.until('app', 'AwaitingApproval')).status
    expect(plan.changes).toHaveLength(2)
    await site.request('app', 'approve', plan.id)
    const { status } = await site.until('app', 'Succeeded')
    expect(Object.keys(status.outputErrors).length).toBeGreaterThan(20)
    expect(cloud.census().map((object) => object.name)).toContain(planted.secret)
    await site.request('app', 'check')
    await site.until('app', 'Succeeded', (app) => app.status.requests?.check)

    expect(leaks(planted, await inPublic(site, operator))).toEqual({})
    const real = Object.values(await realOutputs(site, 'out')).join('\n')
    expect(Object.keys(leaks(planted, real))).toEqual(Object.keys(ROUTES))
  })

  test('when the cloud quotes the user data in an error', async ({ expect, site, suite, onTestFinished }) => {
    const cloud = await ownCloud({ site, onTestFinished })
    const operator = await suite.start([site], '--log-level=trace', SIGNAL_URL)
    const { stack, planted } = await plant(site)
    const cases = Object.entries(ROUTES).flatMap(([route, value]) =>
      Object.keys(ECHOES).map((echo) => {
        const user_data = { list_join: ['=', ['PASSWORD', value]] }
        const name = `${echo}-${route}`
        const properties = { name, image: 'cirros', flavor: 'm1.tiny', user_data_format: 'RAW', user_data }
        return [name, { type: 'OS::Nova::Server', depends_on: ['random', 'key', 'handle'], properties }] as const
      }),
    )
    cloud.intercept((request) => {
      if (request.method !== 'POST' || request.path !== 'servers') return undefined
      const { name, text } = userDataOf(request)
      return { answer: 400, message: `Invalid user data ${ECHOES[name.split('-')[0]!]!(text)}` }
    })
    await site.apply(stack(Object.fromEntries(cases)))
    const { status } = await site.until('app', 'Failed')
    expect(status.failure.message).toContain('Invalid user data')
    expect(
      status.resources.filter((row: { reason?: string }) => row.reason?.includes('Invalid user data')),
    ).toHaveLength(cases.length)
    expect(leaks(planted, await inPublic(site, operator))).toEqual({})
  })

  test('when it names a member, or another stack reads it from an attribute, also after a restart', async ({
    expect,
    site,
    suite,
    onTestFinished,
  }) => {
    await ownCloud({ site, onTestFinished })
    const first = await suite.start([site], '--log-level=trace')
    const planted = { network: word(), member: word(), literal: word(), later: word() }
    const template = hot({
      parameters: { network: { type: 'string' }, servers: { type: 'json' }, later: { type: 'string' } },
      resources: {
        net: { type: 'OS::Neutron::Net', properties: { name: param('network') } },
        subnet: { type: 'OS::Neutron::Subnet', properties: { network: { get_resource: 'net' }, cidr: '10.0.0.0/24' } },
        server: {
          type: 'OS::Nova::Server',
          properties: { image: 'cirros', flavor: 'm1.tiny', networks: [{ subnet: { get_resource: 'subnet' } }] },
        },
        group: {
          type: 'OS::Heat::SoftwareDeploymentGroup',
          properties: { servers: param('servers'), signal_transport: 'NO_SIGNAL' },
        },
        config: { type: 'OS::Heat::SoftwareConfig', properties: { config: param('later') } },
      },
      outputs: {
        networks: { value: attr('server', 'networks') },
        address: { value: attr('server', 'first_address') },
        config: { value: attr('config', 'config') },
        literal: { value: planted.literal },
      },
    })
    const app = (spec: Partial<SpecInput>) =>
      heatStack('app', {
        cloud: CLOUD,
        template: { secretKeyRef: { name: 'planted', key: 'template' } },
        outputsTo: { configMap: 'out', secret: 'out' },
        ...spec,
      })
    const reader = heatStack('reader', {
      template: {
        inline: hot({ parameters: { given: { type: 'json' } }, outputs: { given: { value: param('given') } } }),
      },
      parametersFrom: [{ name: 'given', stackOutputRef: { name: 'app', key: 'networks' } }],
    })
    const parametersFrom = [fromSecret('network'), fromSecret('servers')]
    await site.apply(
      secret('planted', { ...planted, template, servers: JSON.stringify({ [planted.member]: 'elsewhere' }) }),
      app({ parametersFrom, parameters: { later: planted.later } }),
    )
    expect((await site.until('app', 'Succeeded')).status.outputs.config).toBe(planted.later)
    await first.stop()
    const second = await suite.start([site], '--log-level=trace')
    await site.apply(app({ parametersFrom: [...parametersFrom, fromSecret('later')] }), reader)
    expect((await site.until('reader', 'Succeeded')).status.outputs).toEqual({ given: '******' })

    const { status } = await site.until('app', 'Succeeded')
    const { later, ...always } = planted
    expect(leaks(always, (await inPublic(site, second)) + first.logs())).toEqual({})
    expect(leaks({ later }, JSON.stringify([status, await site.list('configmaps')]))).toEqual({})
    const { ok } = userOf(site)
    const commands = ['resource list app --nested-depth 1', 'event list app', 'output list app', 'graph app']
    const printed = (await Promise.all(commands.map((line) => ok(line)))).join('\n')
    expect(printed).toContain('group/******-')
    expect(leaks(planted, printed)).toEqual({})
    expect(status.outputs.address).toMatch(/^10\.0\.0\./)
    const real = Object.values(await realOutputs(site, 'out')).join('\n')
    expect(Object.keys(leaks(planted, real))).toEqual(['network', 'literal', 'later'])
  })

  test('when the input is invalid', async ({ expect, site, suite, onTestFinished }) => {
    await ownCloud({ site, onTestFinished })
    const operator = await suite.start([site], '--log-level=trace')
    const [value, password] = [awkward(), word()]
    const given = param('value')
    const resource = (type: string, properties: object) => ({ resources: { it: { type, properties } } })
    const declared = (definition: object) => ({ parameters: { value: definition } })
    const bodies = [
      ...['number', 'json', 'boolean'].map((type) => declared({ type })),
      ...[{ allowed_values: ['a'] }, { allowed_pattern: 'a' }, { length: { max: 1 } }]
        .concat(
          ['ip_addr', 'net_cidr', 'nova.flavor', 'iso_8601'].map((name) => ({ custom_constraint: name }) as never),
        )
        .map((constraint) => declared({ type: 'string', constraints: [constraint] })),
      declared({ type: 'comma_delimited_list', constraints: [{ allowed_values: ['a'] }] }),
      ...Object.values(FAULTY).map((derive) => resource('OS::Heat::Value', { value: derive(given) })),
      resource('OS::Heat::RandomString', { length: given }),
      resource('OS::Heat::Value', { type: 'json', value: given }),
      resource('OS::Heat::Value', { value: { get_param: given } }),
      resource('OS::Neutron::Net', { map_replace: [{ a: 1 }, { keys: { a: given } }] }),
      resource('OS::Neutron::Subnet', { network: 'public', cidr: given }),
      resource('OS::Nova::Server', { image: { str_split: [',', given, 1] }, flavor: 'm1.tiny' }),
      resource('OS::Nova::Server', { image: 'cirros', flavor: 'm1.tiny', user_data_format: given }),
    ]
    const specs: SpecInput[] = bodies.map((body) => ({
      cloud: CLOUD,
      template: { inline: hot({ ...declared({ type: 'string' }), ...body }) },
      parametersFrom: [fromSecret('value')],
    }))
    const texts = {
      syntax: `parameters:\n  value: "${password}\n`,
      tagged: `parameters:\n  value: !${password} a\n`,
      alias: `parameters:\n  value: *${password}\n`,
      scalar: password,
      section: `parameters: ${password}\n`,
    }
    const template = { inline: hot(declared({ type: 'string' })) }
    for (const key of Object.keys(texts)) {
      const source = { secretKeyRef: { name: 'planted', key } }
      specs.push({ template, environments: [source] }, { template: source })
    }
    const stacks = specs.map((spec, index) => heatStack(`case-${index}`, spec))
    await site.apply(secret('planted', { value, ...texts }), ...stacks)
    const refused = ({ metadata }: (typeof stacks)[number]) =>
      site.history.some((seen) => seen.metadata.name === metadata.name && seen.status.failure)
    await expect.poll(() => stacks.filter((stack) => !refused(stack)), { timeout: 90_000 }).toEqual([])
    expect(leaks({ value, password }, await inPublic(site, operator))).toEqual({})
  })

  test('when it is a password that does not parse, or that Keystone quotes', async ({
    expect,
    site,
    suite,
    onTestFinished,
  }) => {
    const cloud = await ownCloud({ site, onTestFinished })
    const operator = await suite.start([site], '--log-level=trace')
    const password = word()
    cloud.intercept(({ body }) => ({ answer: 401, message: `Cannot accept ${JSON.stringify(body)}` }))
    const spellings = [password, `*${password}`, `!${password} a`, `"${password}`, `[${password}]`, `{${password}: 1}`]
    const keys = spellings.map((text) => ({ 'clouds.yaml': cloud.cloudsYaml.replaceAll('simulator-password', text) }))
    const all: Record<string, string>[] = [
      ...keys,
      { 'clouds.yaml': cloud.cloudsYaml.replaceAll('http://', `http://user:${password}@`) },
      { openrc: `OS_AUTH_URL=${cloud.url}/identity\nOS_USERNAME=demo\nOS_PASSWORD="${password}$(date)"` },
    ]
    const template = site.networkStack().spec.template
    const stacks = all.map((_, index) =>
      heatStack(`case-${index}`, { template, cloud: { secretRef: { name: `case-${index}` }, name: 'demo' } }),
    )
    await site.apply(...all.map((data, index) => secret(`case-${index}`, data)), ...stacks)
    const failed = () =>
      new Set(site.history.filter(({ status }) => status.failure).map(({ metadata }) => metadata.name))
    await expect.poll(() => failed().size, { timeout: 90_000 }).toBe(stacks.length)
    expect(leaks({ password }, await inPublic(site, operator))).toEqual({})
  })
})

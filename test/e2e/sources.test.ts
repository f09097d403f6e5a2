import { createHash } from 'node:crypto'
import { describe, expect } from 'vitest'
import { webServer } from '../../testbed/cloud/web-server.ts'
import { configMap, credentials, echo, endToEnd, heatStack, hot, PATIENCE, ready, secret } from './harness.ts'

const test = endToEnd({ sites: 19 })

const sha256 = (text: string) => createHash('sha256').update(text).digest('hex')
const says = (value: unknown) => hot({ outputs: { value: { value } } })
const nests = (type: string) =>
  hot({ resources: { child: { type } }, outputs: { value: { value: { get_attr: ['child', 'value'] } } } })

const binarySecret = (name: string, keys: Record<string, Buffer>) => ({
  ...secret(name, {}),
  data: Object.fromEntries(Object.entries(keys).map(([key, bytes]) => [key, bytes.toString('base64')])),
})

test('sources that are too large together are refused with the name of the limit', async ({ site }) => {
  await site.kubectl(['create', '-f', '-'], {
    input: JSON.stringify(configMap('large', { file: 'x'.repeat(1_000_000) })),
  })
  const filesFrom = Array.from({ length: 250 }, (_, index) => ({
    configMapRef: { name: 'large' },
    prefix: `${index}/`,
  }))
  await site.apply(heatStack('web', { template: { inline: says(1) }, filesFrom }))
  expect(ready(await site.until('web', 'Invalid')).message).toMatch(/^spec.filesFrom\[33\]: .* \(stackBytes,/)
})

describe.concurrent('text', () => {
  test('that is not UTF-8 is refused by its key, and not quoted', async ({ site }) => {
    const latin1 = Buffer.from('planted-café', 'latin1')
    const ref = (key: string) => ({ secretKeyRef: { name: 'bad', key } })
    const template = { inline: echo() }
    const parameters = { value: 'a' }
    await site.apply(
      binarySecret('bad', { latin1, raw: Buffer.from([0xff, 0xfe, 0x41, 0x00]), OS_PASSWORD: latin1 }),
      binarySecret('files', { 'child.yaml': Buffer.from(says('planted-café'), 'latin1') }),
      heatStack('latin1', { template, parametersFrom: [{ name: 'value', ...ref('latin1') }] }),
      heatStack('raw', { template, parametersFrom: [{ name: 'value', ...ref('raw') }] }),
      heatStack('cloud', { template, parameters, cloud: { secretRef: { name: 'bad' } } }),
      heatStack('adopt', { template, parameters, adopt: { valuesFrom: ref('latin1') } }),
      heatStack('root', { template: ref('latin1') }),
      heatStack('nested', { template: { inline: nests('child.yaml') }, filesFrom: [{ secretRef: { name: 'files' } }] }),
    )
    for (const [name, message] of Object.entries({
      latin1: 'spec.parametersFrom[0]: key "latin1" of Secret "bad" is not UTF-8',
      raw: 'spec.parametersFrom[0]: key "raw" of Secret "bad" is not UTF-8',
      cloud: 'Secret "bad": key "OS_PASSWORD" is not UTF-8',
      adopt: 'spec.adopt.valuesFrom: key "latin1" of Secret "bad" is not UTF-8',
      root: 'spec.template: key "latin1" of Secret "bad" is not UTF-8 at line 1',
      nested: 'the file is not UTF-8',
    })) {
      expect(ready(await site.until(name, 'Invalid')).message).toContain(message)
    }
    expect(JSON.stringify(site.history)).not.toContain('planted')
  })

  test('keeps its byte order mark in get_file, and loses it in a template', async ({ site }) => {
    const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le').toString('base64')
    const binaryData = {
      'main.yaml': utf16(nests('child.yaml')),
      'child.yaml': utf16(says([{ get_file: 'marked.ps1' }, { get_file: 'wide.ps1' }])),
      'marked.ps1': Buffer.from('\uFEFFé').toString('base64'),
      'wide.ps1': utf16('é'),
    }
    const template = { configMapKeyRef: { name: 'web', key: 'main.yaml' } }
    await site.apply(
      { ...configMap('web', {}), binaryData },
      heatStack('web', { template, filesFrom: [{ configMapRef: { name: 'web' } }] }),
    )
    expect((await site.until('web', 'Succeeded')).status.outputs.value).toEqual(['\uFEFFé', utf16('é')])
  })

  test('is not asked of a key that the credentials do not use', async ({ site }) => {
    await site.apply({ ...credentials(), data: { keystore: '/v7t/w==' } }, site.networkStack())
    await site.until('net', 'Succeeded')
    expect(await site.networks()).toHaveLength(1)
  })
})

describe.concurrent('sources', () => {
  test('may have any name, even __proto__', async ({ site }) => {
    const named = <T>(value: T) => Object.fromEntries([['__proto__', value]])
    const value = [{ get_param: '__proto__' }, { get_file: '__proto__' }]
    const inline = hot({ parameters: named({ type: 'string' }), outputs: named({ value }) })
    const spec = { template: { inline }, parameters: named('parameter'), files: named({ inline: 'file' }) }
    await site.apply(heatStack('web', spec))
    const { status } = await site.until('web', 'Succeeded')
    expect(Object.entries(status.outputs)).toEqual([['__proto__', ['parameter', 'file']]])
  })

  test('come from the spec, ConfigMaps and Secrets, each at its place in the tree', async ({ site }) => {
    const names = ['a', 'b', 'c', 'd']
    const main = hot({
      parameters: Object.fromEntries(names.map((name) => [name, { type: 'string', default: 'default' }])),
      resources: { child: { type: '../lib/child.yaml' } },
      outputs: {
        parameters: { value: names.map((name) => ({ get_param: name })) },
        script: { value: { get_attr: ['child', 'value'] } },
        binary: { value: { get_file: '../lib/scripts/logo.png' } },
        key: { value: { get_file: '../keys/id' } },
      },
    })
    const utf16 = Buffer.from('\uFEFFparameters: {b: zweite, c: zweite}\r\n', 'utf16le').toString('base64')
    await site.apply(
      { ...configMap('web', { 'main.yaml': main, d: 'from a key' }), binaryData: { 'prod.yaml': utf16 } },
      { ...configMap('scripts', { 'boot.sh': 'echo é' }), binaryData: { 'logo.png': 'iVBORw0KGgo=' } },
      secret('keys', { id: 'private' }),
      heatStack('web', {
        template: { configMapKeyRef: { name: 'web', key: 'main.yaml' }, path: 'app/main.yaml', sha256: sha256(main) },
        environments: [
          { inline: 'parameters: {a: first, b: first}' },
          { configMapKeyRef: { name: 'web', key: 'prod.yaml' } },
        ],
        files: { './lib/child.yaml': { inline: says({ get_file: 'scripts/boot.sh' }) } },
        filesFrom: [
          { configMapRef: { name: 'scripts' }, prefix: 'lib/scripts/' },
          { secretRef: { name: 'keys' }, prefix: 'keys' },
        ],
        parameters: { c: 'explicit' },
        parametersFrom: [{ name: 'd', configMapKeyRef: { name: 'web', key: 'd' } }],
      }),
    )
    expect((await site.until('web', 'Succeeded')).status.outputs).toEqual({
      parameters: ['first', 'zweite', 'explicit', 'from a key'],
      script: 'echo é',
      binary: 'iVBORw0KGgo=',
      key: '******',
    })
  })

  test('that are missing or do not match are named, and heal', async ({ site }) => {
    const template = { secretKeyRef: { name: 'web', key: 'main.yaml' }, sha256: sha256(says('right')) }
    const waits = (text: string) => site.until('web', 'SourceNotReady', (stack) => ready(stack).message.includes(text))
    await site.apply(heatStack('web', { template }))
    await waits('spec.template: there is no Secret "web"')
    await site.apply(secret('web', { 'other.yaml': '' }))
    await waits('has no key "main.yaml" (its keys: other.yaml)')
    await site.apply(secret('web', { 'main.yaml': says('wrong') }))
    await waits(`sha256 is not ${template.sha256}`)
    await site.apply(secret('web', { 'main.yaml': says('right') }))
    // The text of a template in a Secret is secret.
    await site.untilOutput('web', '******')
  })

  test('that change start an update', async ({ site }) => {
    const template = { configMapKeyRef: { name: 'web', key: 'main.yaml' } }
    await site.apply(configMap('web', { 'main.yaml': says('one') }), heatStack('web', { template }))
    await site.untilOutput('web', 'one')
    await site.apply(configMap('web', { 'main.yaml': says('two') }))
    await site.untilOutput('web', 'two')
  })

  test('may not misspell a parameter in an environment, however the others are given', async ({ site }) => {
    const parameters = { value: { type: 'string' }, flavor: { type: 'string', default: 'small' } }
    const stack = (name: string, environments: string[], spec: object) => {
      const sources = environments.map((entries) => ({ inline: `parameters: {${entries}}` }))
      return heatStack(name, { template: { inline: hot({ parameters }) }, environments: sources, ...spec })
    }
    const from = (kind: string) => ({ parametersFrom: [{ name: 'value', [kind]: { name: 'web', key: 'value' } }] })
    await site.apply(
      configMap('web', { value: 'a' }),
      secret('web', { value: 'a' }),
      stack('secret', ['size: large'], from('secretKeyRef')),
      stack('map', ['size: large'], from('configMapKeyRef')),
      stack('explicit', ['flavour: large'], { parameters: { value: 'a' } }),
      stack('later', ['value: a', 'flavour: large'], {}),
      stack('shared', ['value: a', 'flavor: large, flavors: all, size: 1'], {}),
    )
    for (const [name, wrong] of Object.entries({
      secret: 'size',
      map: 'size',
      explicit: 'flavour',
      later: 'flavour',
    })) {
      expect(ready(await site.until(name, 'Invalid')).message).toContain(`the template has no parameter "${wrong}"`)
    }
    await site.until('shared', 'Succeeded')
  })

  test('may not give one parameter twice', async ({ site }) => {
    const parametersFrom = [{ name: 'value', configMapKeyRef: { name: 'web', key: 'value' } }]
    await site.apply(heatStack('web', { template: { inline: echo() }, parameters: { value: 'a' }, parametersFrom }))
    expect(ready(await site.until('web', 'Invalid')).message).toContain('"value" is also given in spec.parameters')
  })

  test('in spec.parameters keep long integers exact, and need quotes around a boolean meant as text', async ({
    site,
  }) => {
    const exact = heatStack('exact', { template: { inline: echo('json') }, parameters: { value: ['LONG'] } })
    await site.apply(
      JSON.stringify(exact).replace('"LONG"', '9007199254740993'),
      heatStack('unquoted', { template: { inline: echo() }, parameters: { value: false } }),
    )
    await site.until('exact', 'Succeeded')
    expect(await site.kubectl(['get', 'hs', 'exact', '-o=jsonpath={.status.outputs.value}'])).toBe('[9007199254740993]')
    expect(ready(await site.until('unquoted', 'Invalid')).message).toMatch(/quot/i)
  })

  test('are fetched by URL with their relative files, once, and again on retry', async ({ site, onTestFinished }) => {
    const pages = new Map([
      ['/v1/main.yaml', nests('lib/child.yaml')],
      ['/v1/lib/child.yaml', says({ get_file: '../motd' })],
    ])
    const asked: string[] = []
    const origin = await webServer(({ url = '' }, response) => {
      asked.push(url)
      response.writeHead(pages.has(url) ? 200 : 404).end(pages.get(url))
    }, onTestFinished)
    await site.apply(heatStack('web', { template: { url: `${origin}/v1/main.yaml` } }))
    expect(ready(await site.until('web', 'SourceNotReady')).message).toContain('/v1/motd: the server answered HTTP 404')
    pages.set('/v1/motd', 'hello')
    await site.untilOutput('web', 'hello')
    pages.set('/v1/motd', 'changed')
    await site.request('web', 'check')
    await site.until('web', 'Succeeded', ({ status }) => status.requests?.check)
    expect(asked.filter((url) => url === '/v1/main.yaml')).toHaveLength(1)
    await site.request('web', 'retry')
    await site.untilOutput('web', 'changed')
    await site.apply(
      heatStack('placed', {
        template: { inline: nests('a/b.yaml') },
        files: { 'a/b.yaml': { url: `${origin}/v1/lib/child.yaml` } },
      }),
      heatStack('linked', { template: { inline: says({ get_file: `${origin}/v1/motd` }) } }),
    )
    await site.untilOutput('placed', 'changed')
    await site.untilOutput('linked', 'changed')
  })

  test('that never answer do not hold a new spec back', async ({ expect, site, onTestFinished }) => {
    let closed = 0
    let asked = 0
    const origin = await webServer(
      (_request, response) => void (asked++, response.on('close', () => closed++)),
      onTestFinished,
    )
    await site.apply(heatStack('web', { template: { url: `${origin}/main.yaml` } }))
    await expect.poll(() => asked, PATIENCE).toBe(1)
    await site.apply(heatStack('web', { template: { inline: says('inline') } }))
    await site.untilOutput('web', 'inline')
    expect(closed).toBe(1)
    expect(site.history.map((stack) => ready(stack)?.reason)).not.toContain('SourceNotReady')
  })

  test("follow another stack's outputs, and that stack's deletion waits", async ({ site }) => {
    const parametersFrom = [{ name: 'value', stackOutputRef: { name: 'base', key: 'value' } }]
    await site.apply(heatStack('app', { template: { inline: echo() }, parametersFrom }))
    expect(ready(await site.until('app', 'DependencyNotReady')).message).toContain('"base", which does not exist')
    await site.apply(heatStack('base', { template: { inline: says('one') } }))
    await site.untilOutput('app', 'one')
    await site.apply(heatStack('base', { template: { inline: says('two') } }))
    await site.untilOutput('app', 'two')
    await site.kubectl(['delete', 'hs', 'base', '--wait=false'])
    expect(ready(await site.until('base', 'DependencyNotReady')).message).toContain('reference this one: app')
    await site.kubectl(['delete', 'hs', 'app', '--timeout=90s'])
    await site.waitForGone('hs', 'base')
  })

  test('that are stalled stall all that wait for them, which name the root', async ({ site }) => {
    const needs = (name: string, other: string) =>
      heatStack(name, { template: { inline: says(name) }, dependsOn: [{ name: other }] })
    const broken = hot({ resources: { value: { type: 'OS::Heat::Valeu' } } })
    await site.apply(
      needs('top', 'middle'),
      needs('middle', 'base'),
      heatStack('base', { template: { inline: broken } }),
    )
    const top = await site.waitFor('hs', 'top', ({ status }) =>
      status?.conditions?.some(({ type }: any) => type === 'Stalled'),
    )
    expect(ready(top).message).toMatch(
      /"middle", which waits for HeatStack "base", which is stalled \(Invalid\).*Valeu/,
    )
    await site.apply(heatStack('base', { template: { inline: says('base') } }))
    await site.untilOutput('top', 'top')
  })

  test('that form a cycle are spelled out, and can be deleted together', async ({ site }) => {
    const needs = (name: string, ...others: string[]) =>
      heatStack(name, { template: { inline: says(name) }, dependsOn: others.map((other) => ({ name: other })) })
    await site.apply(needs('a', 'b'), needs('b', 'c'), needs('c'))
    await site.untilOutput('a', 'a')
    await site.apply(needs('c', 'a'))
    expect(ready(await site.until('a', 'DependencyCycle')).message).toContain('a -> b -> c -> a')
    await site.kubectl(['delete', 'hs', '--all', '--timeout=90s'])
    expect(await site.state()).toEqual([])
  })
})

describe.concurrent('outputs', () => {
  test('that are secret are real only in the Secret, through another stack too', async ({ site, suite }) => {
    const inline = hot({
      parameters: { password: { type: 'string' } },
      resources: { token: { type: 'OS::Heat::RandomString' } },
      outputs: {
        value: { value: { str_replace: { template: 'db://P', params: { P: { get_param: 'password' } } } } },
        token: { value: { get_attr: ['token', 'value'] } },
        plain: { value: { ports: [80, 443] } },
      },
    })
    await site.apply(
      secret('db', { password: 'planted-hunter2' }),
      heatStack('base', {
        template: { inline },
        parametersFrom: [{ name: 'password', secretKeyRef: { name: 'db', key: 'password' } }],
        outputsTo: { configMap: 'base', secret: 'base' },
      }),
      heatStack('app', {
        template: { inline: echo() },
        parametersFrom: [{ name: 'value', stackOutputRef: { name: 'base', key: 'value' } }],
        outputsTo: { configMap: 'app', secret: 'app' },
      }),
    )
    await site.untilOutput('app', '******')
    expect(atob((await site.get('secret', 'app')).data.value)).toBe('db://planted-hunter2')
    const masked = { value: '******', token: '******', plain: '{"ports": [80, 443]}' }
    expect((await site.get('configmap', 'base')).data).toEqual(masked)
    const token = atob((await site.get('secret', 'base')).data.token)
    expect(token).toHaveLength(32)
    const visible = JSON.stringify([site.history, await site.list('events,configmaps')]) + suite.operator.logs()
    expect(visible).not.toContain('planted-hunter2')
    expect(visible).not.toContain(token)
  })

  test("have the spec's labels and annotations beside those of others, even after losing their owner", async ({
    expect,
    site,
  }) => {
    const stack = (value: string, metadata: object) =>
      heatStack('web', {
        template: { inline: says(value) },
        outputsTo: { configMap: 'out', secret: 'out', ...metadata },
      })
    await site.apply(stack('one', { labels: { tier: 'web', old: '' }, annotations: { 'example.test/note': 'a, b' } }))
    const {
      metadata: { uid },
    } = await site.untilOutput('web', 'one')
    expect((await site.get('secret', 'out')).metadata).toMatchObject({
      labels: { tier: 'web', old: '' },
      annotations: { 'example.test/note': 'a, b' },
    })
    const metadata = {
      ownerReferences: null,
      labels: { tier: 'edited', theirs: 'kept' },
      annotations: { theirs: 'kept' },
    }
    await site.kubectl(['patch', 'configmap/out', 'secret/out', '--type=merge', '-p', JSON.stringify({ metadata })])
    await expect.poll(async () => (await site.get('configmap', 'out')).metadata.labels.tier, PATIENCE).toBe('web')
    await site.apply(stack('two', { labels: { tier: 'db' } }))
    await site.untilOutput('web', 'two')
    for (const kind of ['configmap', 'secret']) {
      const { labels, annotations, ownerReferences } = (await site.get(kind, 'out')).metadata
      expect(labels).toEqual({ tier: 'db', theirs: 'kept', 'heatstack.dev/outputs-of': expect.any(String) })
      expect(annotations).toEqual({
        theirs: 'kept',
        'heatstack.dev/stack': 'web',
        'heatstack.dev/output-labels': 'tier',
      })
      expect(ownerReferences).toMatchObject([{ uid }])
    }
  })

  test("never overwrite a stranger's object, are put back when changed, and follow a rename", async ({
    expect,
    site,
  }) => {
    const spec = { template: { inline: hot({ outputs: { value: { value: 'ours' }, 'not a key': { value: 1 } } }) } }
    const data = (name: string) => site.get('configmap', name).then((object) => object?.data)
    await site.apply(
      configMap('out', { value: 'theirs' }),
      heatStack('web', { ...spec, outputsTo: { configMap: 'out' } }),
    )
    expect(ready(await site.until('web', 'OutputConflict')).message).toContain('ConfigMap "out" exists')
    expect(site.history.map((stack) => ready(stack)?.status)).not.toContain('True')
    expect(await data('out')).toEqual({ value: 'theirs' })
    await site.kubectl(['delete', 'configmap', 'out'])
    expect((await site.until('web', 'Succeeded')).status.outputErrors).toHaveProperty(['not a key'])
    await site.kubectl(['patch', 'configmap', 'out', '-p', '{"data":{"value":"edited"}}'])
    await expect.poll(() => data('out'), PATIENCE).toEqual({ value: 'ours' })
    await site.patch('web', { spec: { outputsTo: { configMap: 'renamed' } } })
    await site.until('web', 'Succeeded')
    expect([await data('out'), await data('renamed')]).toEqual([undefined, { value: 'ours' }])
  })
})

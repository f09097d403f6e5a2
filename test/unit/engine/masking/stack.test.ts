import { describe, expect, test } from 'vitest'
import { toData } from '../../../../src/controller/status/outputs.ts'
import { readState } from '../../../../src/engine/state/state.ts'
import { Secret } from '../../../../src/hot/value/value.ts'
import { attr, heat, ref } from '../../signals/guest.ts'
import { hot, input, param, thing, Watched } from './audience.ts'

const SECRET = 'Zq81kTn3'
const secrets = { password: SECRET }
const password = param('password')
const joined = (...parts: unknown[]) => ({ list_join: ['', parts] })
const paths = ({ view }: Watched) => view.resources.map(({ path }) => path)

describe('a secret is masked', () => {
  test("in an output's error that quotes an id", async () => {
    const stack = new Watched()
    const template = {
      resources: { random: heat('RandomString'), key: thing({ name: ref('random'), named: true }) },
      outputs: { name: attr('key', 'name'), random: attr('random', 'value') },
    }
    await stack.apply(input(template))
    stack.cloud.things.clear()
    await stack.apply(input({ ...template, description: 'again' }))
    expect(stack.view.outputErrors.get('name')).toContain('key (******) could not be found')
    expect(stack.inPublic).not.toContain(stack.outputs.random)
  })

  test.each([SECRET, 'alice'])('as the key %s of a map that the cloud gives back', async (key) => {
    const stack = new Watched()
    const template = {
      parameters: { labels: { type: 'json' } },
      resources: { it: thing({ labels: param('labels') }) },
      outputs: { labels: attr('it', 'labels') },
    }
    await stack.apply(input(template, { secrets: { labels: JSON.stringify({ [key]: 'some value' }) } }))
    expect(stack.configMap).toEqual({ labels: '******' })
  })

  test('as a part that was split off, and that the cloud quotes', async () => {
    const stack = new Watched()
    stack.cloud.complaint = `no name ${SECRET}`
    const resources = { it: thing({ refused: true, name: { str_split: ['@', password, 0] } }) }
    const { failure } = await stack.apply(input({ resources }, { secrets: { password: `${SECRET}@host` } }))
    expect(failure?.message).toBe('Refused: no name ******')
  })

  test('as a long word within a name that the cloud made of it', async () => {
    const stack = new Watched()
    stack.cloud.remark = 'host-swordfish.example'
    const template = { resources: { it: thing() }, outputs: { it: attr('it', 'remark') } }
    await stack.apply(input(template, { secrets: { password: 'swordfish' } }))
    expect(stack.configMap).toEqual({ it: '******' })
  })

  test('as a hidden parameter, while a newer template does not parse', async () => {
    const stack = new Watched()
    const template = { parameters: { password: { type: 'string', hidden: true } }, resources: { it: thing() } }
    const valid = input(template, { parameters: secrets })
    await stack.apply(valid)
    await stack.apply({ ...valid, template: { ...valid.template, text: '{' } })
    await stack.restart()
    stack.cloud.complaint = `no ${SECRET}`
    await stack.ask('check')
    expect(stack.inPublic).toContain('no ******')
  })

  test('where a long message is cut short', async () => {
    const stack = new Watched()
    stack.cloud.complaint = `${'.'.repeat(3984)} ${SECRET}`
    await stack.apply(input({ resources: { it: thing({ refused: true }) } }, { secrets }))
    expect(stack.inPublic).not.toContain(SECRET.slice(0, 4))
  })

  test('as a password that a secret file assigns', async () => {
    const stack = new Watched()
    stack.cloud.remark = [SECRET, '10.0.0.4']
    const secretFiles = { 'db.ini': `host = 10.0.0.4\ndb_password = "${SECRET}"\n` }
    await stack.apply(input({ resources: { it: thing() }, outputs: { it: attr('it', 'remark') } }, { secretFiles }))
    expect(stack.shown.it).toEqual(['******', '10.0.0.4'])
  })

  test("as the cloud's password", async () => {
    const identity = { authURL: 'https://keystone', projectId: 'shop', region: 'one' }
    const connect = async () => ({ identity, cloud: {}, lookup: async () => '' })
    const credentials = JSON.stringify({ auth: { user: { name: 'shopkeeper' }, password: SECRET } })
    const stack = new Watched({ cloud: { credentials, connect } })
    await stack.apply(input({ resources: { it: thing() } }))
    await stack.restart()
    stack.cloud.complaint = `shopkeeper ${SECRET}`
    await stack.ask('check')
    expect(stack.inPublic).toContain('shopkeeper ******')
  })

  const text = (body: object) => ({ str_replace: { template: hot(body), params: { WORD: password } } })
  test.each([
    ['a type', heat('ResourceGroup', { resource_def: { type: password } })],
    ['a type in a chain', heat('ResourceChain', { resources: [password] })],
    ["an attribute's name", heat('Value', { value: { get_attr: ['random', password] } })],
    [
      "an attribute's name, changed",
      heat('Value', { value: { get_attr: ['random', { str_split: ['1', password, 1] }] } }),
    ],
    [
      "a parameter's name",
      heat('Stack', { template: hot({}), parameters: { map_replace: [{ a: 1 }, { keys: { a: password } }] } }),
    ],
    ["an embedded template's resource", heat('Stack', { template: text({ resources: { WORD: heat('None') } }) })],
    ["an embedded template's type", heat('Stack', { template: text({ resources: { it: { type: 'WORD' } } }) })],
    ["an embedded template's output", heat('Stack', { template: text({ outputs: { it: { value: 'is WORD' } } }) })],
    ["an embedded template's version", heat('Stack', { template: text({ heat_template_version: 'WORD' }) })],
  ])('as %s', async (_, it) => {
    const stack = new Watched()
    const outputs = { all: attr('it') }
    await stack.apply(input({ resources: { random: heat('RandomString'), it }, outputs }, { secrets }))
    expect(stack.inPublic).toContain('******')
    expect(stack.inPublic).not.toContain('kTn3')
  })

  test('as a type that exists', async () => {
    const stack = new Watched()
    const resources = { group: heat('ResourceGroup', { resource_def: { type: password } }) }
    await stack.apply(
      input({ resources }, { secrets: { password: `${SECRET}.yaml` }, files: { [`${SECRET}.yaml`]: hot({}) } }),
    )
    expect(stack.view.resources.map(({ type }) => type)).toEqual(['OS::Heat::ResourceGroup', '******'])
  })
})

describe('members that a secret names', () => {
  const named = (...names: string[]) =>
    input(
      {
        parameters: { servers: { type: 'json' } },
        resources: {
          group: heat('SoftwareDeploymentGroup', { servers: param('servers'), signal_transport: 'NO_SIGNAL' }),
        },
        outputs: { codes: attr('group', 'deploy_status_codes') },
      },
      { secrets: { servers: JSON.stringify(Object.fromEntries(names.map((name) => [name, `id-of-${name.length}`]))) } },
    )

  test('each have a path of their own, in plans too, which a request can name', async () => {
    const stack = new Watched()
    const { plan } = await stack.apply(named(SECRET, 'alice'), { policy: { dryRun: true } })
    await stack.apply(named(SECRET, 'alice'), { policy: { dryRun: false } })
    expect(new Set(paths(stack)).size).toBe(3)
    expect(plan?.changes.map(({ path }) => path).toSorted()).toEqual(paths(stack).slice(1).toSorted())
    const member = paths(stack)[1]!
    const before = stack.ids[member]
    await stack.request('mark-unhealthy', member)
    expect(stack.view.requests.get('mark-unhealthy')).toMatchObject({ result: 'Accepted' })
    expect(stack.ids[member]).not.toBe(before)
    expect(stack.inPublic).not.toMatch(new RegExp(`${SECRET}|alice`))
  })

  test('are not named by the keys of an output', async () => {
    const stack = new Watched()
    await stack.apply(named('alice'))
    expect([stack.configMap, stack.outputs]).toEqual([{ codes: '******' }, { codes: { alice: null } }])
  })

  test('stay unnamed in the events once they and their revisions are gone', async () => {
    const stack = new Watched()
    for (const name of [SECRET, 'alice', 'bobby', 'carol']) await stack.apply(named(name))
    await stack.restart()
    expect(stack.inPublic).not.toMatch(new RegExp(`${SECRET}|alice`))
  })
})

describe('a value that becomes secret without changing', () => {
  const template = {
    resources: {
      config: heat('SoftwareConfig', { config: joined('pin', password) }),
      mime: heat('MultipartMime', { parts: [{ config: ref('config') }] }),
      it: thing(),
    },
    outputs: { config: attr('config', 'config'), mime: attr('mime', 'config'), plain: { value: password } },
  }

  test.each([SECRET, '42'])('is masked in what local resources made of %s', async (value) => {
    const stack = new Watched()
    await stack.apply(input(template, { parameters: { password: value } }))
    expect(stack.configMap.config).toBe(`pin${value}`)
    await stack.apply(input(template, { secrets: { password: value } }))
    expect(stack.configMap).toEqual({ config: '******', mime: '******', plain: '******' })
    expect(toData('Secret', stack.view.outputs!).config).toBe(btoa(`pin${value}`))
  })

  test('is masked in old events and stored outputs, even if the input is invalid and is then replaced', async () => {
    const stack = new Watched()
    await stack.apply(input(template, { parameters: secrets }))
    stack.cloud.complaint = `no ${SECRET}`
    await stack.apply(
      input(
        { ...template, resources: { ...template.resources, bad: thing({ refused: true }) } },
        { parameters: secrets },
      ),
    )
    expect(JSON.stringify(stack.view.events)).toContain(SECRET)
    stack.log.length = 0
    const invalid = { ...template, resources: { it: { type: 'Unknown' } } }
    for (const value of [SECRET, 'another-1']) {
      expect((await stack.apply(input(invalid, { secrets: { password: value } }))).readiness.reason).toBe('Invalid')
      expect(stack.inPublic).not.toContain(SECRET)
      await stack.restart()
      expect(stack.inPublic).not.toContain(SECRET)
    }
    expect(readState(stack.store.documents).outputs?.values.get('plain')).toEqual(new Secret(SECRET))
  })

  test('shows again once the input gives it in the clear', async () => {
    const stack = new Watched()
    await stack.apply(input(template, { secrets }))
    await stack.apply(input(template, { parameters: secrets }))
    expect(stack.configMap).toMatchObject({ plain: SECRET, config: `pin${SECRET}` })
  })
})

describe('a value that the stack no longer has stays masked after a restart', () => {
  test('in the failure of a revision that was dropped', async () => {
    const stack = new Watched()
    stack.cloud.complaint = SECRET
    const resources = { it: thing({ refused: true, payload: joined('pass=', password) }) }
    await stack.apply(input({ resources }, { secrets }))
    await stack.apply(input({ resources }, { secrets: { password: 'another-1' } }), { policy: { paused: true } })
    await stack.restart()
    expect(stack.view.failure?.message).toBe('Refused: ******')
    expect(stack.inPublic).not.toContain(SECRET)
  })

  test('when a guest of a failed revision repeats it later', async () => {
    const stack = new Watched()
    const handle = heat('WaitConditionHandle')
    const it = { ...thing({ refused: true, payload: joined('pass=', password) }), depends_on: 'handle' }
    await stack.apply(input({ resources: { handle, it } }, { secrets }))
    const wait = heat('WaitCondition', { handle: ref('handle'), timeout: 600 })
    stack.set({ input: input({ resources: { handle, wait } }, { secrets: { password: 'another-1' } }) })
    await stack.untilDeadline('wait')
    await stack.restart()
    await stack.signal('handle', { status: 'FAILURE', reason: `got ${SECRET}` })
    await stack.settled()
    expect(stack.inPublic).toContain('got ******')
  })

  test("in events and in a guest's data, when it was generated and has been replaced", async () => {
    const stack = new Watched()
    const salted = (salt: string) =>
      input({
        resources: {
          random: heat('RandomString', { salt }),
          handle: heat('WaitConditionHandle'),
          wait: { ...heat('WaitCondition', { handle: ref('handle'), timeout: 600 }), depends_on: 'random' },
        },
        outputs: { random: attr('random', 'value'), data: attr('wait', 'data') },
      })
    stack.set({ input: salted('first') })
    await stack.signal('handle')
    await stack.settled()
    const old = stack.outputs.random
    await stack.signal('handle', { data: old })
    for (const salt of ['second', 'third', 'fourth']) {
      await stack.apply(salted(salt))
      await stack.restart()
    }
    expect(stack.outputs.data).toContain(old)
    expect(stack.inPublic).not.toContain(old)
  })
})

test('a template that is in a Secret shows only the outputs that do not repeat its text', async () => {
  const stack = new Watched()
  const template = {
    parameters: { token: { type: 'string', default: SECRET } },
    resources: { it: thing({ name: 'private-name' }), value: heat('Value', { value: 'pw1' }) },
    outputs: {
      literal: { value: 42 },
      built: { value: { str_replace: { template: 'u:pw@HOST', params: { HOST: ref('it') } } } },
      token: { value: param('token') },
      name: attr('it', 'name'),
      value: attr('value', 'value'),
      ids: { value: [ref('it')] },
    },
  }
  await stack.apply(input(template, { secretTemplate: true }))
  const masked = Object.fromEntries(['literal', 'built', 'token', 'name', 'value'].map((name) => [name, '******']))
  expect(stack.shown).toEqual({ ...masked, ids: ['net-1'] })
  expect(stack.outputs.built).toBe('u:pw@net-1')
  expect(stack.view.resources).toContainEqual(expect.objectContaining({ path: 'it', type: 'Test::Thing' }))
})

describe('nothing is masked by chance', () => {
  const words = ['1', 'true', 'admin', 'net', 'database', 'Test::Thing', 'CREATE_COMPLETE', 'Succeeded', 'create']
  test.each(words)('by the secret %s', async (word) => {
    const inner = hot({ resources: { net: thing(), database: thing() } })
    const template = {
      resources: {
        net: thing({ payload: password }),
        admin_net: { ...thing(), depends_on: 'net' },
        database: {
          ...heat('ResourceGroup', { count: 2, resource_def: { type: 'inner.yaml' } }),
          depends_on: 'admin_net',
        },
      },
      outputs: {
        id: { value: ref('net') },
        remark: attr('net', 'remark'),
        user: { value: 'admin' },
        count: { value: 1 },
      },
    }
    const seen = async (sources: object) => {
      const stack = new Watched({ policy: { requireApproval: 'Always' } })
      stack.cloud.remark = ['10.0.0.1', 'https://admin.example.net']
      const { plan, readiness } = await stack.apply(input(template, { ...sources, files: { 'inner.yaml': inner } }))
      expect(readiness.message).toContain(plan?.id)
      const { resources, events, stackStatus, ...view } = await stack.request('approve', plan?.id)
      const rows = resources.map((row) => ({ ...row, physicalId: row.physicalId?.replace(/^[\w-]{36}$/, 'uuid') }))
      const statuses = events.map(({ path, status }) => `${path} ${status}`).toSorted()
      return [plan?.changes, rows, statuses, stackStatus, view.readiness, stack.configMap]
    }
    expect(await seen({ secrets: { password: word } })).toEqual(await seen({ parameters: { password: word } }))
  })

  test('because it went into one value with a secret', async () => {
    const stack = new Watched()
    stack.cloud.remark = '192.168.100.200'
    const payload = { map_merge: [{ id: ref('first'), address: { get_attr: ['first', 'remark'] } }, { password }] }
    const template = {
      resources: {
        first: thing(),
        second: thing({ payload }),
        third: { ...thing({ refused: true }), depends_on: 'second' },
      },
      outputs: { address: attr('first', 'remark') },
    }
    stack.cloud.complaint = 'net-1 is in use'
    await stack.apply(input({ ...template, resources: { ...template.resources, third: thing() } }, { secrets }))
    const { failure } = await stack.apply(input(template, { secrets }))
    expect([stack.ids.first, stack.configMap.address]).toEqual([expect.stringMatching(/^net-\d$/), '192.168.100.200'])
    expect(failure?.message).toBe('Refused: net-1 is in use')
  })
})

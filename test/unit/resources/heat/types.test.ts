import { describe, expect, onTestFinished, test } from 'vitest'
import { toPlain } from '../../../../src/hot/value/plain.ts'
import { mask } from '../../../../src/hot/value/value.ts'
import { Harness, type HarnessOptions } from '../../../../testbed/engine/engine.ts'

function harness(options: HarnessOptions<unknown> = {}) {
  const stack = new Harness(options)
  onTestFinished(() => stack.stop())
  return stack
}

const one = (type: string, properties: object, attribute: string) => ({
  resources: { a: { type: `OS::Heat::${type}`, properties } },
  outputs: { out: { value: { get_attr: ['a', attribute] } } },
})

describe('RandomString', () => {
  test('meets each minimum from the characters given', async () => {
    const stack = harness()
    const classes = { character_classes: [{ class: 'octdigits', min: 5 }] }
    await stack.apply(
      one('RandomString', { length: 8, ...classes, character_sequences: [{ sequence: '😀', min: 3 }] }, 'value'),
    )
    expect(Array.from(stack.outputs.out).toSorted().join('')).toMatch(/^[0-7]{5}😀{3}$/u)
  })

  test('keeps its value through a restart and a retry, and changes it with the salt', async () => {
    const stack = harness()
    await stack.apply(one('RandomString', {}, 'value'))
    const { out } = stack.outputs
    await stack.restart()
    await stack.request('retry')
    expect(stack.outputs.out).toBe(out)
    await stack.apply(one('RandomString', { salt: 'new' }, 'value'))
    expect(stack.outputs.out).toMatch(/^[a-zA-Z0-9]{32}$/)
    expect(stack.outputs.out).not.toBe(out)
  })
})

describe('TestResource', () => {
  test.for([
    [{ value: 'b' }, true],
    [{ value: 'b', update_replace: true }, false],
    [{ value: 'b', update_replace_value: 'x' }, false],
  ] as const)('changed to %j keeps its id: %s', async ([properties, kept]) => {
    const stack = harness()
    await stack.apply(one('TestResource', { value: 'a' }, 'output'))
    const { a } = stack.ids
    await stack.apply(one('TestResource', properties, 'output'))
    expect(stack.outputs.out).toBe('b')
    expect(stack.ids.a === a).toBe(kept)
  })

  test('asks the named service about its value while it waits, whatever the answer', async () => {
    const asked: string[] = []
    const api = (service: string) => ({
      async find(path: string[]) {
        asked.push([service, ...path].join('/'))
        throw new Error('refused')
      },
    })
    const identity = { authURL: 'https://cloud.example', projectId: 'p', region: 'r' }
    const connect = async () => ({ identity, cloud: { api }, lookup: async () => '' })
    const stack = harness({ cloud: { credentials: 'c', connect } })
    const properties = { value: 'v', wait_secs: 0.5, client_name: 'nova', entity_name: 'servers' }
    expect((await stack.apply(one('TestResource', properties, 'output'))).stackStatus).toBe('CREATE_COMPLETE')
    expect(new Set(asked)).toEqual(new Set(['compute/servers/v']))
  })

  test('waits for ever in the action that asks for it', async () => {
    const stack = harness()
    await stack.apply(one('TestResource', { action_wait_secs: { update: -1 } }, 'output'))
    const changed = one('TestResource', { value: 'b', action_wait_secs: { update: -1 } }, 'output')
    const view = await stack.apply(changed, { policy: { timeoutMillis: 200 } })
    expect(view.failure?.category).toBe('Timeout')
  })
})

test('a secret stays secret through configs and groups, and hides nothing beside it', async () => {
  const stack = harness()
  const password = { get_resource: 'password' }
  const member = { type: 'OS::Heat::Value', properties: { value: { password, user: 'u%index%' } } }
  const resources = {
    password: { type: 'OS::Heat::RandomString' },
    cloud: { type: 'OS::Heat::CloudConfig', properties: { cloud_config: { password } } },
    mime: { type: 'OS::Heat::MultipartMime', properties: { parts: [{ config: { get_resource: 'cloud' } }] } },
    structured: { type: 'OS::Heat::StructuredConfig', properties: { config: { password, port: 80 } } },
    group: { type: 'OS::Heat::ResourceGroup', properties: { resource_def: member } },
  }
  const value = [
    password,
    { get_attr: ['mime', 'config'] },
    { get_attr: ['structured', 'config'] },
    { get_attr: ['group', 'value'] },
  ]
  const { outputs, ...shown } = await stack.apply({ resources, outputs: { out: { value } } })
  const [secret, message] = stack.outputs.out
  expect(message).toContain(secret)
  expect(JSON.stringify(shown)).not.toContain(secret)
  expect(toPlain(mask(outputs?.get('out') ?? null))).toEqual([
    '******',
    '******',
    { password: '******', port: 80 },
    [{ password: '******', user: 'u0' }],
  ])
})

test('a MultipartMime follows a change to a config that it includes', async () => {
  const stack = harness()
  const template = (config: string) => {
    const { resources, outputs } = one('MultipartMime', { parts: [{ config: { get_resource: 'b' } }] }, 'config')
    return { resources: { ...resources, b: { type: 'OS::Heat::SoftwareConfig', properties: { config } } }, outputs }
  }
  await stack.apply(template('echo one'))
  await stack.apply(template('echo two'))
  expect(stack.outputs.out).toContain('\n\necho two\n')
})

test.for([
  [false, ['a/0']],
  [true, ['a/0', 'a/1']],
] as const)('a chain with concurrent: %s whose members fail starts %j', async ([concurrent, started]) => {
  const types = ['OS::Heat::TestResource', 'OS::Heat::TestResource']
  const properties = { resources: types, concurrent, resource_properties: { fail: true, wait_secs: 0.2 } }
  const { events } = await harness().apply(one('ResourceChain', properties, 'refs'))
  expect([...new Set(events.map(({ path }) => path).filter((path) => path.includes('/')))].toSorted()).toEqual(started)
})

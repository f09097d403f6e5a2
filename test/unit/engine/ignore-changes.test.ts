import { describe, expect, test } from 'vitest'
import { builtFrom, nested, net } from '../../../testbed/engine/templates.ts'
import { World } from '../../../testbed/engine/world.ts'

const ignoring = (path: string, ...properties: string[]) => ({ ignoreChanges: [{ path, properties }] })
const single = (properties: object) => ({ resources: { net: net(properties) } })
const group = (count: number, zone: string): Parameters<World['give']> => [
  {
    resources: { web: { type: 'OS::Heat::ResourceGroup', properties: { count, resource_def: { type: 'm.yaml' } } } },
  },
  { files: { 'm.yaml': nested({ inner: net({ zone }) }) } },
]

describe('an ignored property', () => {
  test('neither updates nor replaces, while the others do', async () => {
    const world = await builtFrom([single({ name: 'a', zone: 'a' })], ignoring('net', 'zone'))
    const { ids } = world
    expect((await world.give(single({ name: 'b', zone: 'b' })).settle()).readiness.reason).toBe('Succeeded')
    expect(world.ids).toEqual(ids)
    expect(world.thing('net').fields).toMatchObject({ name: 'b', zone: 'a' })
  })

  test('is set in a new member of a group, and in a replacement', async () => {
    const world = await builtFrom(group(1, 'a'), ignoring('web/*/inner', 'zone'))
    await world.give(...group(2, 'b')).settle()
    expect(['web/0/inner', 'web/1/inner'].map((path) => world.thing(path).fields.zone)).toEqual(['a', 'b'])
    await world.annotate('mark-unhealthy', 'web/0/inner').settle()
    expect(world.thing('web/0/inner').fields.zone).toBe('b')
  })

  test('of a group keeps its size through later updates', async () => {
    const world = await builtFrom(group(1, 'a'), ignoring('web', 'count'))
    for (const count of [2, 3]) await world.give(...group(count, 'a')).settle()
    expect(world.cloud.ofKind('net')).toHaveLength(1)
  })

  test('is applied once its entry is removed', async () => {
    const world = await builtFrom([single({ name: 'a' })], ignoring('net', 'name'))
    await world.give(single({ name: 'b' })).settle()
    await world.set({ policy: { ignoreChanges: [] } }).settle()
    expect(world.thing('net').fields.name).toBe('b')
  })

  test('is not in a plan', async () => {
    const world = await builtFrom([single({ zone: 'a' })], ignoring('net', 'zone'))
    const { plan } = await world
      .set({ policy: { dryRun: true } })
      .give(single({ zone: 'b' }))
      .settle()
    expect(plan?.changes).toEqual([])
  })

  test('is not drift, and is not corrected', async () => {
    const drift = { mode: 'Correct', intervalMillis: 60_000 } as const
    const world = await builtFrom([single({ name: 'a' })], { ...ignoring('net', 'name'), drift })
    world.thing('net').fields.name = 'by hand'
    await world.pass(300_000)
    expect([world.view.drift, world.thing('net').fields.name]).toEqual([[], 'by hand'])
  })

  test('leaves the list of drift as soon as its entry is added', async () => {
    const world = await builtFrom([single({ name: 'a' })])
    world.thing('net').fields.name = 'by hand'
    expect((await world.annotate('check').settle()).drift).toHaveLength(1)
    await world.set({ policy: ignoring('net', 'name') }).until(({ drift }) => drift?.length === 0, 10_000)
    expect(world.thing('net').fields.name).toBe('by hand')
  })
})

describe('an entry', () => {
  test('with a misspelt property is refused before anything changes', async () => {
    const world = await builtFrom(group(1, 'a'))
    const { readiness } = await world
      .set({ policy: ignoring('web/*/inner', 'zoen') })
      .give(...group(1, 'b'))
      .settle()
    expect(readiness).toMatchObject({ reason: 'Invalid', message: expect.stringContaining('Did you mean "zone"?') })
    expect(world.cloud.log).toEqual([])
  })

  test('that names no resource is reported', async () => {
    const world = await builtFrom([single({})], ignoring('nett', 'name'))
    expect(world.events.find(({ status }) => status === 'ENTRY_UNUSED')?.reason).toContain('Did you mean "net"?')
  })
})

describe('drift', () => {
  test('gives the wanted and the actual value', async () => {
    const world = await builtFrom([single({ name: 'a' })])
    world.thing('net').fields.name = 'b'
    expect((await world.annotate('check').settle()).drift?.[0]?.values).toEqual([
      { property: 'name', wanted: 'a', actual: 'b' },
    ])
  })

  test('shows neither a secret nor what has taken its place', async () => {
    const parameters = { key: { type: 'string', hidden: true } }
    const template = { parameters, ...single({ name: { get_param: 'key' } }) }
    const world = await builtFrom([template, { parameters: { key: 'correct-horse-battery' } }])
    world.thing('net').fields.name = 'another-password'
    expect((await world.annotate('check').settle()).drift?.[0]?.values).toEqual([
      { property: 'name', wanted: '******', actual: '******' },
    ])
    expect([...world.documents.values()].join()).not.toContain('another-password')
  })
})

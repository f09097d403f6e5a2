import { describe, expect, test } from 'vitest'
import type { Policy } from '../../../src/engine/model/desired-state.ts'
import type { ResourceType } from '../../../src/engine/resource/resource-type.ts'
import { string } from '../../../src/engine/resource/schema.ts'
import { DEFAULT_LIMITS } from '../../../src/hot/core/limits.ts'
import { reveal, Secret } from '../../../src/hot/value/value.ts'
import { catalogue } from '../../../src/resources/catalogue.ts'
import { type Extras, Harness, inputOf } from '../../../testbed/engine/engine.ts'
import { builtFrom, net, ref, volume } from '../../../testbed/engine/templates.ts'

const COUNT = 50
const hot = (body: object) => JSON.stringify({ heat_template_version: '2021-04-16', ...body })
const value = (of: unknown) => ({ type: 'OS::Heat::Value', properties: { value: of } })
const group = (member: object, more: object = {}, count = COUNT) => ({
  type: 'OS::Heat::ResourceGroup',
  properties: { count, resource_def: member },
  ...more,
})

/** A stack with a type that counts how often it is decided on, and shows the data of the resource that `peer` names. */
function counting(limits = DEFAULT_LIMITS) {
  let decisions = 0
  const probe: ResourceType = {
    kind: 'local',
    name: 'Test::Probe',
    summary: 'Counts.',
    properties: { text: string('Any.').updatable(), peer: string('An id.').updatable() },
    attributes: { text: 'The text.', seen: "The peer's value." },
    classify: () => void decisions++,
    attribute: (known, name) =>
      (name === 'text' ? known.terms.get('text') : known.peer(String(known.properties.peer))?.terms.get('value')) ??
      null,
  }
  const harness = new Harness({
    limits,
    catalogue: { ...catalogue, types: new Map(catalogue.types).set(probe.name, probe) },
  })
  let turn = 0
  /** Changes one value beside these resources, and gives how many probes were visited. */
  const update = async (resources: object, extras: Extras & { policy?: Partial<Policy> } = {}, outputs = {}) => {
    decisions = 0
    const { readiness } = await harness.apply({ resources: { single: value(++turn), ...resources }, outputs }, extras)
    expect(readiness.reason, readiness.message).toBe('Succeeded')
    return decisions
  }
  /** Until the resources are skipped. */
  const warm = async (...given: Parameters<typeof update>) => {
    await update(...given)
    expect(await update(...given)).toBeGreaterThanOrEqual(COUNT)
    expect(await update(...given)).toBe(0)
  }
  return { harness, update, warm }
}

const probe = (properties: object = {}) => ({ type: 'Test::Probe', properties })
const member = (text: unknown, parameters = {}) =>
  hot({
    parameters,
    resources: { probe: probe({ text }) },
    outputs: { text: { value: { get_attr: ['probe', 'text'] } } },
  })
const TEXTS = { texts: { value: { get_attr: ['group', 'text'] } } }

describe('an unchanged group', () => {
  test('is skipped by the plan and the operation, also after a restart, and keeps its members', async () => {
    const { harness, update, warm } = counting()
    const resources = { group: group(probe({ text: 'n%index%' })) }
    await warm(resources)
    const { ids } = harness
    await harness.restart()
    expect(await update(resources, { policy: { requireApproval: 'Destructive' } })).toBe(0)
    expect([harness.ids, harness.view.progress.done]).toEqual([ids, COUNT + 2])
    harness.set({ policy: { dryRun: true } })
    const { plan } = await harness.apply({ resources: { single: value('planned'), ...resources } })
    expect(plan?.changes.map(({ path }) => path)).toEqual(['single'])
  })

  test('gives its attributes to a resource and an output that are new', async () => {
    const { harness, update, warm } = counting()
    const extras = { files: { 'member.yaml': member({ get_param: 'name' }, { name: { type: 'string' } }) } }
    const resources = { group: group({ type: 'member.yaml', properties: { name: 'n%index%' } }) }
    await warm(resources, extras)
    const outputs = { ...TEXTS, one: { value: { get_attr: ['reader', 'value'] } } }
    const third = value({ get_attr: ['group', 'resource.3.text'] })
    expect(
      await update({ ...resources, reader: third }, { ...extras, policy: { requireApproval: 'Destructive' } }, outputs),
    ).toBe(0)
    expect(harness.outputs).toEqual({ one: 'n3', texts: Array.from({ length: COUNT }, (_, index) => `n${index}`) })
  })

  test('is skipped inside a nested stack that changes, and that stack is skipped with it later', async () => {
    const { update, warm } = counting()
    const files = {
      'outer.yaml': hot({
        parameters: { text: { type: 'string' } },
        resources: { own: probe({ text: { get_param: 'text' } }), group: group(probe()) },
      }),
    }
    const outer = (text: string) => ({ outer: { type: 'outer.yaml', properties: { text } } })
    await warm(outer('a'), { files })
    expect([
      await update(outer('b'), { files }),
      await update(outer('b'), { files }),
      await update(outer('b'), { files }),
    ]).toEqual([1, 1, 0])
  })

  test('is walked for a change to a file that it reads, and not for one to another', async () => {
    const { harness, update, warm } = counting()
    const files = { 'member.yaml': member({ get_file: 'text' }), text: 'one', other: 'one' }
    const resources = { group: group({ type: 'member.yaml' }) }
    await warm(resources, { files })
    expect(await update(resources, { files: { ...files, other: 'two' } })).toBe(0)
    await update(resources, { files: { ...files, text: 'two' } }, TEXTS)
    expect(new Set(harness.outputs.texts)).toEqual(new Set(['two']))
    await warm(resources, { files })
    await update(resources, { files: { ...files, 'member.yaml': member('three') } }, TEXTS)
    expect(new Set(harness.outputs.texts)).toEqual(new Set(['three']))
  })

  test('follows the environment', async () => {
    const { harness, update, warm } = counting()
    const files = { 'member.yaml': member({ get_param: 'name' }, { name: { type: 'string', default: 'own' } }) }
    const resources = { group: group({ type: 'member.yaml' }) }
    await warm(resources, { files })
    await update(resources, { files, environments: ['parameter_defaults: {name: given}'] }, TEXTS)
    expect(new Set(harness.outputs.texts)).toEqual(new Set(['given']))
  })

  test('follows a file that becomes secret', async () => {
    const { harness, warm } = counting()
    const files = { 'member.yaml': member({ get_file: 'text' }), text: 'a long password' }
    const resources = { group: group({ type: 'member.yaml' }) }
    await warm(resources, { files })
    const input = inputOf({ resources }, { files })
    await harness.apply({ ...input, files: input.files.map((file) => ({ ...file, secret: file.path === 'text' })) })
    expect(harness.store.documents.get('path/group/9/probe')).toContain('{"secret":"a long password"}')
  })

  test('takes a change once ignoreChanges no longer names it', async () => {
    const { harness, update, warm } = counting()
    await update({ group: group(probe({ text: 'old' })) })
    const resources = { group: group(probe({ text: 'new' })) }
    await warm(resources, { policy: { ignoreChanges: [{ path: 'group/*', properties: ['text'] }] } })
    await update(resources, { policy: { ignoreChanges: [] } }, TEXTS)
    expect(new Set(harness.outputs.texts)).toEqual(new Set(['new']))
  })

  test('follows a resource outside it that a member reads by its id', async () => {
    const { harness, update, warm } = counting()
    const files = {
      'member.yaml': hot({
        parameters: { peer: { type: 'string' } },
        resources: { probe: probe({ peer: { get_param: 'peer' } }), copy: value({ get_attr: ['probe', 'seen'] }) },
      }),
    }
    const resources = (text: string) => ({
      source: value(text),
      group: group({ type: 'member.yaml', properties: { peer: ref('source') } }),
    })
    await warm(resources('first'), { files })
    await update(resources('second'), { files })
    expect(harness.store.documents.get('path/group/9/copy')).toContain('second')
  })

  test("is not skipped if it hides a value, which each revision's secrets must have", async () => {
    const { harness, update } = counting()
    const files = { 'member.yaml': member('text', { word: { type: 'string', hidden: true } }) }
    const resources = {
      source: value('a long password'),
      group: group({ type: 'member.yaml', properties: { word: { get_attr: ['source', 'value'] } } }),
    }
    const outputs = { word: { value: { get_attr: ['source', 'value'] } } }
    for (let times = 0; times < 5; times++) await update(resources, { files }, outputs)
    expect(harness.view.outputs?.get('word')).toBeInstanceOf(Secret)
    expect(reveal(harness.view.outputs!.get('word')!)).toBe('a long password')
  })

  test('counts towards the limits', async () => {
    const resources = { group: group(probe({ text: 'x'.repeat(500) })) }
    for (const [limit, more, message] of [
      [
        { resources: COUNT + 10 },
        group(probe(), { depends_on: 'group' }, { get_attr: ['size', 'value'] } as never),
        'too many members',
      ],
      [{ stackBytes: 200_000 }, group(probe({ text: 'x'.repeat(500) }), { depends_on: 'group' }), 'stackBytes'],
    ] as const) {
      const { harness, warm } = counting({ ...DEFAULT_LIMITS, ...limit })
      await warm(resources)
      const { failure } = await harness.apply({ resources: { ...resources, size: value(20), more } })
      expect(failure?.message).toContain(message)
    }
  })
})

describe('an unchanged group in the cloud', () => {
  async function skipping(resources: object, extras: Extras = {}) {
    let turn = 0
    const next = (more: object = {}): [object, Extras] => [
      { resources: { single: value(++turn), ...resources, ...more } },
      extras,
    ]
    const world = await builtFrom(next())
    const update = async (more?: object) => {
      world.cloud.log.length = 0
      return world.give(...next(more)).settle()
    }
    await update()
    return { world, update, isRemembered: () => world.documents.has('subtrees') }
  }

  test('has a marked member replaced, and a drifted one corrected', async () => {
    const { world, update, isRemembered } = await skipping({ group: group(net({ name: 'same' })) })
    expect(isRemembered()).toBe(true)
    const old = world.ids['group/3']
    await world.annotate('mark-unhealthy', 'group/3').settle()
    await update()
    expect([world.ids['group/3'] === old, world.mismatches()]).toEqual([false, []])
    await update()
    world.thing('group/4').fields.name = 'tampered'
    world.set({ policy: { drift: { mode: 'Correct', intervalMillis: 15_000 } } })
    await world.until(() => world.thing('group/4').fields.name === 'same')
  })

  test('is put back when a failed change to it is reverted', async () => {
    const { world, update } = await skipping({ group: group(net({ name: 'same' })) })
    const failing = {
      group: group(net({ name: 'changed' })),
      last: net({ name: 'forbidden' }, { depends_on: 'group' }),
    }
    expect((await update(failing)).readiness.kind).toBe('stalled')
    expect((await update()).readiness.reason).toBe('Succeeded')
    expect(new Set(world.cloud.ofKind('net').map(({ fields }) => fields.name))).toEqual(new Set(['same']))
  })

  test('takes a new deletion policy and a new dependency', async () => {
    const { world, update } = await skipping({ group: group(volume()) })
    await update({ first: net(), group: group(volume(), { depends_on: 'first' }) })
    await update({ first: net(), group: group(volume(), { depends_on: 'first' }) })
    await world
      .set({ policy: { requireApproval: 'Never' } })
      .give({ resources: {} })
      .settle()
    expect(world.cloud.log.at(-1)).toMatch(/^delete net/)

    const retained = await skipping({ group: group(volume()) })
    await retained.update({ group: group(volume(), { deletion_policy: 'Retain' }) })
    await retained.world.set({ deleting: true }).until(({ released }) => released)
    expect([retained.world.cloud.things.size, retained.isRemembered()]).toEqual([COUNT, false])
  })

  test('is not skipped if a member reads the cloud each time, or has a hook', async () => {
    const files = {
      'member.yaml': hot({
        resources: { net: net({ name: 'one' }), copy: value({ get_attr: ['net', 'show', 'name'] }) },
      }),
    }
    const { world, update } = await skipping({ group: group({ type: 'member.yaml' }, {}, COUNT / 2) }, { files })
    world.thing('group/3/net').fields.name = 'renamed'
    await update()
    expect(world.documents.get('path/group/3/copy')).toContain('renamed')

    const environments = ['resource_registry: {resources: {group: {"7": {hooks: pre-update}}}}']
    const hooked = await skipping({ group: group(net()) }, { environments })
    expect((await hooked.world.annotate('update').settle()).hooks).toEqual([{ path: 'group/7', hook: 'pre-update' }])
  })

  test('moves without a change to its objects', async () => {
    const { world } = await skipping({ group: group(net()) })
    world.set({ policy: { moved: [{ from: 'group', to: 'renamed' }] } })
    await world.give({ resources: { single: value(0), renamed: group(net()) } }).settle()
    expect([world.view.readiness.reason, world.cloud.log, world.mismatches()]).toEqual(['Succeeded', [], []])
  })
})

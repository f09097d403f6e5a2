import { describe, expect, test } from 'vitest'
import {
  readOwnership,
  CloudChanged,
  cloudNeeded,
  dryRunAdoption,
  dryRunChange,
  isNeededForOutputs,
  isNeededForSignals,
  loadStaticGraph,
  queryParameters,
  StackGraph,
  StoredStack,
  takesSignals,
  validateOffline,
} from '../../../src/engine/index.ts'
import type { Policy } from '../../../src/engine/model/desired-state.ts'
import type { StackInput } from '../../../src/hot/core/definition.ts'
import { DEFAULT_LIMITS as limits } from '../../../src/hot/core/limits.ts'
import { toPlain } from '../../../src/hot/value/plain.ts'
import { type Dict, MASK, reveal } from '../../../src/hot/value/value.ts'
import { inputOf } from '../../../testbed/engine/engine.ts'
import { builtFrom, nested, net, ref, volume } from '../../../testbed/engine/templates.ts'
import { type Line, toyCatalogue as catalogue } from '../../../testbed/engine/toy-types.ts'
import { World } from '../../../testbed/engine/world.ts'

const PASSWORD = 'correct-horse-battery'
const HIDDEN = { type: 'string', hidden: true }
const signal = new AbortController().signal

const TIER = JSON.stringify({
  heat_template_version: '2021-04-16',
  description: 'One tier.',
  parameters: { net: { type: 'string' }, label: { type: 'string', default: 'web' }, key: { type: 'string' } },
  resources: {
    port: { type: 'Toy::port', properties: { net: { get_param: 'net' }, name: { get_param: 'label' } } },
    server: { type: 'Toy::server', properties: { port: ref('port'), name: { get_param: 'key' } } },
  },
  outputs: {
    port: { value: ref('port') },
    port_name: { value: { get_attr: ['port', 'name'] } },
    server_name: { value: { get_attr: ['server', 'name'] } },
  },
})
const TEMPLATE = {
  parameters: { password: HIDDEN, size: { type: 'number', default: 2 } },
  resources: {
    net: net({ name: 'main' }),
    disk: volume({ size: { get_param: 'size' }, name: { get_attr: ['net', 'name'] } }),
    tier: { type: 'tier.yaml', properties: { net: ref('net'), key: { get_param: 'password' } } },
    token: { type: 'OS::Heat::RandomString' },
  },
  outputs: { net: { value: ref('net') }, password: { value: { get_param: 'password' } } },
}
const EXTRAS = { files: { 'tier.yaml': TIER }, parameters: { password: PASSWORD } }

const built = () => builtFrom([TEMPLATE, EXTRAS])
const plain = (values: Dict | undefined) => values && toPlain(values)

function settings({ name, documents, clock, dice }: World) {
  return { name, documents: new Map(documents), catalogue, limits, clock, random: dice, signal }
}

/** Calls to the toy cloud take virtual time. */
async function finish<T>(world: World, work: Promise<T>): Promise<T> {
  let done = false
  const result = work.finally(() => (done = true))
  result.catch(() => undefined)
  await world.clock.run(60_000, () => done)
  return result
}

describe('validate', () => {
  test('accepts a template without a cloud or parameter values, and names what is wrong with another', () => {
    const validate = (input: StackInput) => validateOffline(input, { catalogue, limits }, 0)
    expect(validate(inputOf(TEMPLATE, { files: EXTRAS.files })).needsCloud).toBe(true)
    expect(() => validate(inputOf({ resources: { a: net({ cdir: 'x' }) } }))).toThrow(/Did you mean "cidr"/)
  })

  test('gives the declared resources of an input at every depth', () => {
    const identity = { name: 's', id: 'i', projectId: 'p', region: 'r' }
    const { resources } = loadStaticGraph(inputOf(TEMPLATE, EXTRAS), identity, { catalogue, limits })!
    expect(resources.find(({ path }) => path === 'tier/server')).toMatchObject({ requires: ['tier/port'] })
  })
})

describe('plan', () => {
  const plan = (world: World, input: StackInput, policy: Partial<Policy> = {}, more: object = {}) => {
    const desired = { input, cloud: world.desired.cloud, policy: { ...world.desired.policy, ...policy } }
    return finish(world, dryRunChange<Line>({ ...settings(world), desired, isNew: false, ...more }))
  }
  const withResources = (resources: object) => ({ ...TEMPLATE, resources: { ...TEMPLATE.resources, ...resources } })

  test('has the changes that the operator then asks approval for, and writes nothing', async () => {
    const world = await built()
    const changed = withResources({ disk: volume({ zone: 'b' }), extra: net() })
    const [documents, writes] = [new Map(world.documents), world.writes]
    const { changes, needsApproval } = await plan(world, inputOf(changed, EXTRAS))
    expect([world.documents, world.writes, world.cloud.log]).toEqual([documents, writes, []])

    const { plan: published, readiness } = await world.give(changed, EXTRAS).settle()
    expect([needsApproval, readiness.reason]).toEqual([true, 'AwaitingApproval'])
    expect(changes.map(({ change }) => change)).toEqual(published!.changes)
    expect(published!.changes.map(({ action }) => action).toSorted()).toEqual(['Create', 'Replace'])
  })

  test('gives old and new values, with secrets masked on both sides', async () => {
    const world = await built()
    const { changes } = await plan(
      world,
      inputOf(TEMPLATE, { ...EXTRAS, parameters: { password: 'another-one', size: 3 } }),
    )
    expect(Object.fromEntries(changes.map(({ change, differences }) => [change.path, differences]))).toEqual({
      disk: [{ property: 'size', before: 2n, after: 3n }],
      'tier/server': [{ property: 'name', before: MASK, after: MASK }],
    })
  })

  test('refuses a misspelt adoption in the words of the operator', async () => {
    const world = await built()
    const policy = { adopt: new Map([['extar', world.cloud.create('net', 'stranger', {})]]) }
    const input = inputOf(withResources({ extra: net() }), EXTRAS)
    const error = await plan(world, input, policy).catch((thrown: Error) => thrown)
    const { failure } = await world.set({ input, policy }).settle()
    expect(failure!.message).toMatch(/spec.adopt names "extar"/)
    expect(error).toMatchObject({ message: failure!.message })
  })

  test('says that the operator would stop at the objects of a stack whose state is lost', async () => {
    const world = await built()
    const { blockedBecause } = await plan(world, world.desired.input!, {}, { documents: new Map(), isNew: true })
    expect(blockedBecause).toMatch(/This stack has no state, but the cloud has objects/)
  })

  test('needs no cloud for a change that reads nothing new from it', async () => {
    const world = await built()
    const calls = world.calls
    const unreachableCloud: Line = { call: () => Promise.reject(cloudNeeded()) }
    const input = inputOf(TEMPLATE, { ...EXTRAS, parameters: { password: PASSWORD, size: 5 } })
    const desired = { input, cloud: undefined, policy: world.desired.policy }
    const { changes, cloud } = await plan(world, input, {}, { desired, unreachableCloud })
    expect(changes.map(({ change }) => change)).toMatchObject([{ path: 'disk', action: 'Update' }])
    expect([cloud, world.calls]).toEqual([undefined, calls])
  })
})

describe('the check of an adoption', () => {
  const check = (world: World, resources: object, adopt: Map<string, string>, more: object = {}) => {
    const desired = {
      input: inputOf({ resources }),
      cloud: world.desired.cloud,
      policy: { ...world.desired.policy, adopt },
    }
    return finish(world, dryRunAdoption<Line>({ ...settings(world), desired, ...more }))
  }
  const worldWithNet = () => {
    const world = new World()
    const id = world.cloud.create('net', 'stranger', { name: 'old' })
    world.cloud.log.length = 0
    return { world, id }
  }

  test('reports drift, takes ids that are added on the way, and leaves the objects alone', async () => {
    const { world, id } = worldWithNet()
    const adopt = new Map<string, string>()
    const onResource = async ({ path }: { path: string }) => void adopt.set(path, id)
    const { problems, drift } = await check(world, { net: net({ name: 'new' }) }, adopt, { onResource })
    expect([problems.size, drift]).toMatchObject([0, [{ path: 'net', kind: 'Changed', properties: ['name'] }]])
    expect([world.cloud.log, world.cloud.things.get(id)!.marker]).toEqual([[], 'stranger'])
  })

  test('names each resource that is missing or would be created', async () => {
    const { world } = worldWithNet()
    const { problems } = await check(world, { a: net(), b: net() }, new Map([['a', 'net-9']]))
    expect(Object.fromEntries(problems)).toEqual({
      a: expect.stringContaining('this project has no Toy::net with that id'),
      b: 'applying the HeatStack would create it',
    })
  })

  test('refuses one object at two paths, as the operator does', async () => {
    const { world, id } = worldWithNet()
    const [resources, adopt] = [{ a: net(), b: net() }, new Map(Object.entries({ a: id, b: id }))]
    const { problems } = await check(world, resources, adopt)
    const { failure } = await world.set({ input: inputOf({ resources }), policy: { adopt } }).settle()
    expect(failure!.message).toMatch(/which this stack also has as/)
    expect([...problems]).toEqual([['toy', expect.stringMatching(/which this stack also has as/)]])
  })
})

describe('a query of stored documents', () => {
  test('gives the resources, events and outputs that status has', async () => {
    const world = await built()
    const stored = new StoredStack(world.documents)
    const byPath = (a: { path: string }, b: { path: string }) => a.path.localeCompare(b.path)
    expect(stored.resources().toSorted(byPath)).toEqual(world.view.resources.toSorted(byPath))
    expect(stored.events().slice(-world.view.events.length)).toEqual(world.view.events)
    expect(plain(stored.outputs())).toEqual({ net: world.ids.net, password: MASK })
    expect([stored.stackId, stored.operation]).toEqual([world.view.stackId, undefined])
  })

  test('gives the times of the stack and its resources, and the ids and types of events', async () => {
    const world = await built()
    await world.pass(60_000)
    const updatedFrom = world.clock.now()
    await world.give(TEMPLATE, { ...EXTRAS, parameters: { password: PASSWORD, size: 3 } }).settle()
    const stored = new StoredStack(world.documents)
    for (const { createdAt, updatedAt } of [stored.summary(), stored.resource('disk')!]) {
      expect(createdAt).toBeLessThan(updatedFrom)
      expect(updatedAt).toBeGreaterThanOrEqual(updatedFrom)
    }
    const last = stored.events().findLast(({ path }) => path === 'disk')
    expect(last).toMatchObject({ status: 'UPDATE_COMPLETE', type: 'Toy::volume', physicalId: world.ids.disk })
    expect(new Set(stored.events().map(({ sequence }) => sequence)).size).toBe(stored.events().length)
  })

  test('masks a secret in properties, in parameters and in an event that quotes it', async () => {
    const world = await built()
    const stored = new StoredStack(world.documents)
    expect(plain(stored.resource('tier/server')!.properties)).toMatchObject({ name: MASK })
    expect(plain(queryParameters(settings(world)))).toEqual({ password: MASK, size: 2 })

    await world.give(TEMPLATE, { ...EXTRAS, parameters: { password: `echo-${PASSWORD}` } }).settle()
    const events = JSON.stringify(new StoredStack(world.documents).events())
    expect(events).toContain(`the name ${MASK} is too long`)
    expect(events).not.toContain(PASSWORD)
  })

  test('gives the applied input, without the text of a Secret or a hidden value in an environment', async () => {
    const given = inputOf(TEMPLATE, { files: EXTRAS.files, environments: [`parameters: {password: ${PASSWORD}}`] })
    const input = { ...given, files: [...given.files, { path: 'key.pem', text: 'private text', secret: true }] }
    const world = new World().set({ input })
    await world.settle()
    const { template, files, environments } = new StoredStack(world.documents).input()!
    expect(template).toEqual(input.template)
    expect(files.map(({ text }) => text)).toEqual([MASK, TIER])
    expect(environments[0]!.text).toBe(`parameters: {password: ${MASK}}`)
  })

  test('gives the dependencies both ways, without those of the stack around a resource', async () => {
    const dependencies = new StoredStack((await built()).documents).dependencies()
    expect(dependencies.get('net')!.requiredBy.toSorted()).toEqual(['disk', 'tier'])
    expect(dependencies.get('tier')).toEqual({ requires: ['net'], requiredBy: [] })
    expect(dependencies.get('tier/port')).toEqual({ requires: [], requiredBy: ['tier/server'] })
    expect(dependencies.get('tier/server')).toEqual({ requires: ['tier/port'], requiredBy: [] })
  })

  test('leaves out of a delete what is retained, also by the nested stack around it', async () => {
    const resources = { lost: volume(), kept: { type: 'kept.yaml', deletion_policy: 'Retain' }, net: net() }
    const world = await builtFrom([{ resources }, { files: { 'kept.yaml': nested({ disk: volume() }) } }])
    expect(new StoredStack(world.documents).objectsToDelete((type) => type === 'Toy::volume')).toEqual([
      { path: 'lost', type: 'Toy::volume', physicalId: world.ids.lost },
    ])
  })

  test('tells a live stack from an abandoned and a deleted one', async () => {
    const lifecycleAfter = async (deletionPolicy: Policy['deletionPolicy']) => {
      const world = await built()
      expect(readOwnership(world.documents)).toEqual({ lifecycle: 'live', owner: world.owner })
      await world.set({ deleting: true, policy: { deletionPolicy } }).settle()
      return new StoredStack(world.documents).lifecycle
    }
    expect([await lifecycleAfter('Abandon'), await lifecycleAfter('Delete')]).toEqual(['abandoned', 'deleted'])
  })

  test('finds outputs and signal endpoints in only the documents that they need', async () => {
    const only = ({ documents }: World, isNeeded: (key: string) => boolean) =>
      new StoredStack(new Map([...documents].filter(([key]) => isNeeded(key))))
    const [quiet, world] = [
      await built(),
      await builtFrom([{ resources: { handle: { type: 'OS::Heat::WaitConditionHandle' } } }]),
    ]
    expect(toPlain(reveal(only(quiet, isNeededForOutputs).unmaskedOutputs()!))).toMatchObject({ password: PASSWORD })
    expect([quiet, world].map(({ documents }) => takesSignals(documents, catalogue))).toEqual([false, true])
    const { token } = new StoredStack(world.documents).signalAddress('handle', catalogue)!
    const router = only(world, isNeededForSignals).signalRouter({ catalogue, signalUrl: undefined })
    expect([router.open(token)?.takesSignals, router.open('another')]).toEqual([true, undefined])
  })

  test('has nothing to give for a stack that was never stored', async () => {
    const stored = new StoredStack(new Map())
    expect([stored.resources(), stored.outputs(), stored.input()]).toEqual([[], undefined, undefined])
    expect(await StackGraph.open(settings(new World()))).toBeUndefined()
  })
})

describe("a query of a stack's graph", () => {
  const open = async (world: World, access = world.desired.cloud) => {
    const connection = await access?.connect(signal)
    return (await finish(world, StackGraph.open({ ...settings(world), connection })))!
  }
  const offline = async (world: World) => (await finish(world, StackGraph.open(settings(world))))!

  test('reads attributes from the cloud with a connection, and from state without one', async () => {
    const world = await built()
    world.thing('net').fields.name = 'renamed by hand'
    const [live, stored] = [await open(world), await offline(world)]
    expect(plain((await finish(world, live.attributes('net')))!.values)).toEqual({ name: 'renamed by hand' })
    const calls = world.calls
    expect(plain((await stored.attributes('net'))!.values)).toEqual({ name: 'main' })
    expect(await stored.attributes('disk')).toEqual({
      values: new Map(),
      errors: new Map([['name', 'it is not stored, and only the cloud has it']]),
    })
    expect([world.calls, world.cloud.log]).toEqual([calls, []])
  })

  test('masks generated values, and a secret that the cloud repeats', async () => {
    const world = await built()
    const graph = await open(world)
    expect(plain((await graph.attributes('token'))!.values)).toEqual({ value: MASK })
    const { values } = (await finish(world, graph.attributes('tier/server', ['name', 'show'])))!
    expect(plain(values)).toMatchObject({ name: MASK, show: { name: MASK, port: world.ids['tier/port'] } })
  })

  test('has an error for each attribute that cannot be read, and nothing for a path that has no resource', async () => {
    const world = await built()
    world.cloud.things.delete(world.ids.disk!)
    const graph = await open(world)
    const { errors } = (await finish(world, graph.attributes('disk', ['name', 'nmae'])))!
    expect(Object.fromEntries(errors)).toEqual({
      name: expect.stringContaining('could not be found'),
      nmae: expect.stringContaining('Did you mean "name"'),
    })
    expect([await graph.attributes('absent'), graph.nestedStack('net')]).toEqual([undefined, undefined])
  })

  test("gives a nested stack's template, parameters and outputs", async () => {
    const world = await built()
    const graph = await open(world)
    const { id, template, description, parameters, resources } = graph.nestedStack('tier')!
    expect([id, template, description]).toEqual([world.ids.tier, { path: 'tier.yaml', text: TIER }, 'One tier.'])
    expect(plain(parameters)).toEqual({ net: world.ids.net, label: 'web', key: MASK })
    expect(Object.fromEntries(resources)).toEqual({ port: 'Toy::port', server: 'Toy::server' })
    const outputs = { port: world.ids['tier/port'], port_name: 'web', server_name: MASK }
    expect(plain((await finish(world, graph.outputs('tier')))!.values)).toEqual(outputs)
    expect(plain((await finish(world, graph.attributes('tier')))!.values)).toEqual(outputs)
  })

  test('gives the template of a group, with its secrets masked, and one that was given as text', async () => {
    const group = {
      type: 'OS::Heat::ResourceGroup',
      properties: { count: 1, resource_def: net({ name: { get_param: 'key' } }) },
    }
    const inline = { type: 'OS::Heat::Stack', properties: { template: nested({ net: net({ cidr: '10.7' }) }) } }
    const parameters = { key: { type: 'string', hidden: true, default: 'hunter2-hunter2' } }
    const graph = await offline(await builtFrom([{ parameters, resources: { group, inline } }]))
    expect(JSON.parse(graph.nestedStack('group')!.template.text).resources).toMatchObject({
      0: { type: 'Toy::net', properties: { name: MASK } },
    })
    expect(graph.nestedStack('inline')!.template.text).toBe(inline.properties.template)
  })

  test("gives a group's members and attributes without a connection", async () => {
    const group = { type: 'OS::Heat::ResourceGroup', properties: { count: 2, resource_def: net() } }
    const world = await builtFrom([{ resources: { group } }])
    const graph = await offline(world)
    expect([...graph.nestedStack('group')!.resources.keys()]).toEqual(['0', '1'])
    expect(plain((await graph.attributes('group'))!.values)).toMatchObject({
      refs: [world.ids['group/0'], world.ids['group/1']],
    })
  })

  test('reads what a failed first create has made, from the input that it is given', async () => {
    const resources = { good: net({ name: 'good' }), bad: net({ name: 'forbidden' }, { depends_on: 'good' }) }
    const world = new World().give({ resources })
    expect((await world.settle()).stackStatus).toBe('CREATE_FAILED')
    const options = {
      ...settings(world),
      connection: await world.access().connect(signal),
      fallbackInput: world.desired.input,
    }
    const graph = (await finish(world, StackGraph.open(options)))!
    expect(plain((await finish(world, graph.attributes('good')))!.values)).toEqual({ name: 'good' })
    expect((await finish(world, graph.attributes('bad')))!.values.size).toBe(0)
  })

  test('refuses a connection to another project', async () => {
    const world = await built()
    await expect(open(world, world.access({ projectId: 'other' }))).rejects.toThrow(CloudChanged)
  })
})

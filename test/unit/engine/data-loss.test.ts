import { describe, expect, test } from 'vitest'
import { inputOf } from '../../../testbed/engine/engine.ts'
import { site } from '../../../testbed/engine/site.ts'
import { builtFrom, nested, net, ref, UNSTATED, volume } from '../../../testbed/engine/templates.ts'
import { World } from '../../../testbed/engine/world.ts'

const withDisk = { resources: { disk: volume() } }
const group = (count: number) => ({
  resources: { disks: { type: 'OS::Heat::ResourceGroup', properties: { count, resource_def: volume() } } },
})
const approve = (world: World) => world.annotate('approve', world.view.plan!.id).settle()

describe('by default, data goes only with approval', () => {
  test.each<[string, object, object, string, string]>([
    ['renaming a volume', withDisk, { resources: { renamed: volume() } }, 'disk', 'Delete'],
    ['a property that replaces it', withDisk, { resources: { disk: volume({ zone: 'a' }) } }, 'disk', 'Replace'],
    ['changing its type', withDisk, { resources: { disk: net() } }, 'disk', 'Replace'],
    ['an emptied template', withDisk, {}, 'disk', 'Delete'],
    ['a lower count', group(3), group(2), 'disks/2', 'Delete'],
    [
      'dropping a volume that is backed up',
      { resources: { disk: volume({}, { deletion_policy: 'Snapshot' }) } },
      {},
      'disk',
      'Delete',
    ],
  ])('%s', async (_what, before, after, path, action) => {
    const world = await builtFrom([before])
    const id = world.ids[path]!
    const { readiness, plan } = await world.give(after).settle()
    expect(readiness.reason).toBe('AwaitingApproval')
    expect(readiness.message).toContain(`loses the data of ${path} (`)
    expect(readiness.message).toContain(id)
    expect(plan?.changes).toContainEqual(expect.objectContaining({ path, action, physicalId: id, losesData: true }))
    world.crash()
    await world.pass(3_600_000)
    expect(world.cloud.log).toEqual([])

    expect((await approve(world)).readiness.reason).toBe('Succeeded')
    expect(world.cloud.things.has(id)).toBe(false)
    const record = world.events.find(({ status, reason }) => status === 'DELETE_COMPLETE' && reason.startsWith(id))
    expect(record).toMatchObject({ path, notable: true, aboutData: true })
  })

  test('replacing a volume that is retained waits too, since an empty one takes its place', async () => {
    const retained = (zone: string) => ({ resources: { disk: volume({ zone }, { deletion_policy: 'Retain' }) } })
    const world = await builtFrom([retained('a')])
    const id = world.ids.disk!
    expect((await world.give(retained('b')).settle()).readiness.message).toContain(
      `takes the place of disk (Toy::volume ${id})`,
    )
    await approve(world)
    expect([world.view.readiness.reason, world.cloud.things.has(id)]).toEqual(['Succeeded', true])
  })

  test('reverting the commit ends the wait, and nothing has happened', async () => {
    const world = await builtFrom([withDisk])
    await world.give({}).settle()
    expect(await world.give(withDisk).settle()).toMatchObject({ readiness: { reason: 'Succeeded' }, plan: undefined })
    expect(world.cloud.log).toEqual([])
  })

  test('reverting a rename that was made by adoption waits', async () => {
    const world = await builtFrom([withDisk])
    const id = world.ids.disk!
    await world
      .set({ policy: { adopt: new Map([['data', id]]) }, input: undefined })
      .give({ resources: { data: volume() } })
      .settle()
    expect(world.ids).toEqual({ data: id })
    const { readiness } = await world
      .set({ policy: { adopt: new Map() }, input: undefined })
      .give(withDisk)
      .settle()
    expect([readiness.reason, [...world.cloud.things.keys()]]).toEqual(['AwaitingApproval', [id]])
  })

  test('a rollback waits if it takes back the revision that added a volume', async () => {
    const world = await builtFrom([{ resources: { net: net() } }])
    await world.give({ resources: { net: net(), disk: volume() } }).settle()
    expect((await world.annotate('rollback').settle()).readiness.reason).toBe('AwaitingApproval')
    expect(world.cloud.ofKind('volume')).toHaveLength(1)
    expect((await approve(world)).stackStatus).toBe('ROLLBACK_COMPLETE')
  })

  test('a restore waits, since it overwrites', async () => {
    const world = await builtFrom([withDisk])
    await world.annotate('snapshot', 'monday').settle()
    world.thing('disk').fields.contents = 'newer'
    const { readiness, plan } = await world.annotate('restore', 'monday').settle()
    expect([readiness.reason, world.thing('disk').fields.contents]).toEqual(['AwaitingApproval', 'newer'])
    expect(plan?.changes).toMatchObject([{ path: 'disk', losesData: true, physicalId: world.ids.disk }])
    expect((await approve(world)).stackStatus).toBe('RESTORE_COMPLETE')
  })

  test('a restore is refused while an update awaits approval, and runs once that is reverted', async () => {
    const world = await builtFrom([withDisk])
    await world.annotate('snapshot', 'monday').settle()
    const { plan } = await world.give({ resources: { renamed: volume() } }).settle()
    const { requests } = await world.annotate('restore', 'monday').settle()
    expect(requests.get('restore')).toMatchObject({ result: 'Refused', message: expect.stringContaining(plan!.id) })
    await world.give(withDisk).annotate('restore', 'monday@2').settle()
    expect((await approve(world)).stackStatus).toBe('RESTORE_COMPLETE')
  })

  test('an adopted volume counts at once, although its revision failed', async () => {
    const world = new World(UNSTATED)
    const id = world.cloud.create('volume', 'stranger', { size: 1 })
    const last = net({ name: 'forbidden' }, { depends_on: 'disk' })
    await world
      .set({ policy: { adopt: new Map([['disk', id]]) } })
      .give({ resources: { disk: volume(), last } })
      .settle()
    const { readiness } = await world.give({ resources: { disk: volume({ zone: 'b' }) } }).settle()
    expect([readiness.reason, world.ids.disk]).toEqual(['AwaitingApproval', id])
  })
})

describe('what loses no established data does not wait', () => {
  test.each<[string, object, object]>([
    ['replacing a server', site()[0], site({ flavor: 'large' })[0]],
    ['growing a volume', site()[0], site({ size: 2 })[0]],
    ['dropping a volume that is retained', { resources: { disk: volume({}, { deletion_policy: 'Retain' }) } }, {}],
  ])('%s', async (_what, before, after) => {
    const world = await builtFrom([before, site()[1]])
    const id = world.ids.disk!
    expect((await world.give(after, site()[1]).settle()).readiness.reason).toBe('Succeeded')
    expect(world.cloud.things.has(id)).toBe(true)
  })

  test('rollbackOnFailure undoes its own volume', async () => {
    const world = await builtFrom([withDisk], { rollbackOnFailure: true })
    const resources = { disk: volume(), more: volume(), last: net({ name: 'forbidden' }, { depends_on: 'more' }) }
    expect((await world.give({ resources }).settle()).stackStatus).toBe('ROLLBACK_COMPLETE')
    expect([...world.cloud.things.keys()]).toEqual([world.ids.disk])
  })

  test('anything, under Never', async () => {
    const world = await builtFrom([withDisk], { requireApproval: 'Never' })
    expect((await world.give({}).settle()).readiness.reason).toBe('Succeeded')
    expect(world.cloud.things.size).toBe(0)
  })
})

test('a loss that the plan could not see is refused, and the next plan asks for it', async () => {
  const resources = (name: string) => ({
    net: net({ name }),
    disk: volume({ zone: { get_attr: ['net', 'show', 'cidr'] } }),
  })
  const world = await builtFrom([{ resources: { ...resources('a'), slow: volume() } }])
  const id = world.ids.disk
  const slow = { type: 'Toy::server', properties: { boot: 30 } }
  const disk = { ...resources('a').disk, depends_on: 'wait' }
  world.give({ resources: { ...resources('a'), slow: volume(), wait: slow, disk } })
  await world.until(() => world.cloud.ofKind('server').length > 0)
  world.thing('net').fields.cidr = 'changed meanwhile'
  const { failure } = await world.settle()
  expect([failure?.message, world.ids.disk]).toEqual([expect.stringContaining('nobody has approved'), id])
  expect((await world.annotate('retry').settle()).readiness.reason).toBe('AwaitingApproval')
})

describe('drift', () => {
  const CORRECT = { drift: { mode: 'Correct', intervalMillis: 60_000 } } as const

  test('Correct puts no empty volume in the place of a lost one, and mends the rest', async () => {
    const world = await builtFrom(site(), CORRECT)
    const id = world.ids.disk!
    for (const path of ['link', 'disk']) world.cloud.things.delete(world.ids[path]!)
    world.thing('net').fields.name = 'tampered'
    await world.pass(300_000)
    expect(world.cloud.log).toEqual([`update ${world.ids.net}`])
    expect(world.view.readiness.reason).toBe('Succeeded')
    expect(world.view.drift).toEqual([
      { path: 'disk', kind: 'Missing', reason: expect.stringContaining(`${id} held data`) },
      { path: 'link', kind: 'Missing' },
    ])
  })

  test('an object that cannot be read hides no other drift', async () => {
    const world = await builtFrom(site(), CORRECT)
    world.cloud.unreadable.add(world.ids.port!)
    world.thing('net').fields.name = 'tampered'
    await world.pass(300_000)
    expect(world.thing('net').fields.name).toBe('one')
    expect(world.view.drift).toEqual([{ path: 'port', kind: 'Unreadable', reason: expect.stringContaining('policy') }])
  })
})

test.each([
  ['whose range a successor needs', {}],
  ['two levels down', { deep: true }],
])('a renamed nested stack that is retained keeps a network %s', async (_what, { deep }: { deep?: boolean }) => {
  const leaf = nested({ net: net({ cidr: '10.0' }) })
  const files = { 'outer.yaml': deep ? nested({ inner: { type: 'leaf.yaml' } }) : leaf, 'leaf.yaml': leaf }
  const named = (name: string) => ({ resources: { [name]: { type: 'outer.yaml', deletion_policy: 'Retain' } } })
  const world = await builtFrom([named('old'), { files }])
  const [{ id }] = world.cloud.ofKind('net') as [any]
  const { failure } = await world.give(named('new'), { files }).settle()
  expect([failure?.message, world.cloud.log]).toEqual([`cidr 10.0 is taken by ${id}`, []])
})

test('each object that is replaced or retained leaves a record with its id, and a retained one loses its marker', async () => {
  const kept = net({}, { deletion_policy: 'Retain' })
  const port = (zone: string) => ({ type: 'Toy::port', properties: { net: ref('net'), zone } })
  const world = await builtFrom([{ resources: { net: net(), port: port('a'), kept } }])
  const before = world.ids
  await world.give({ resources: { net: net(), port: port('b') } }).settle()
  expect(world.events.filter(({ notable }) => notable).map(({ reason }) => reason)).toEqual(
    expect.arrayContaining([`${before.kept} retained`, `${before.port} deleted, and replaced by ${world.ids.port}`]),
  )
  expect(world.cloud.things.get(before.kept!)?.marker).toBe('stranger')
})

test('an upgrade that reads the same spec otherwise replaces nothing unasked, even under Never', async () => {
  const world = await builtFrom(site(), { requireApproval: 'Never' })
  world.fetched = { id: 'same spec', revision: world.view.revision.applied }
  world.desired = { ...world.desired, input: inputOf(...site({ flavor: 'large' })) }
  world.crash()
  const { readiness } = await world.settle()
  expect([readiness.reason, readiness.message, world.cloud.log]).toEqual([
    'AwaitingApproval',
    expect.stringContaining('upgrade'),
    [],
  ])
  await approve(world)
  expect((await world.give(...site()).settle()).readiness.reason).toBe('Succeeded')
})

describe('a step that is refused, in a stack that holds data', () => {
  const sized = (size: number, more = {}) => ({ resources: { disk: volume({ size }), ...more } })

  test('fails the update at that resource, and loses nothing that the same commit dropped', async () => {
    const world = await builtFrom([sized(3, { other: volume() })])
    const { ids } = world
    const view = await world.give(sized(2)).settle()
    expect(view).toMatchObject({ stackStatus: 'UPDATE_FAILED', failure: { path: 'disk', category: 'Rejected' } })
    expect(world.ids).toEqual(ids)
    expect(world.cloud.log).toEqual([])
  })

  test('stalls a plan that was asked for, and does not keep other requests waiting', async () => {
    const world = await builtFrom([sized(3)])
    const view = await world
      .set({ policy: { requireApproval: 'Destructive' } })
      .give(sized(2))
      .settle()
    expect(view.readiness).toMatchObject({ kind: 'stalled', reason: 'Failed' })
    expect(world.events.at(-1)).toMatchObject({ status: 'VALIDATE_FAILED' })
    await world.annotate('snapshot', 'before').settle()
    expect(world.cloud.snapshots.size).toBe(1)
  })
})

test('a dry run says that it is one', async () => {
  const world = await builtFrom([withDisk])
  const { readiness } = await world.set({ policy: { dryRun: true } }).settle()
  expect(readiness.message).toBe('Dry run: no changes')
})

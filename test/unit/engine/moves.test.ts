import { describe, expect, test } from 'vitest'
import type { MoveEntry } from '../../../src/engine/model/moves.ts'
import { readState } from '../../../src/engine/state/state.ts'
import { checkOwners, commit } from '../../../testbed/engine/split.ts'
import { builtFrom, nested, net, ref, volume } from '../../../testbed/engine/templates.ts'
import type { World } from '../../../testbed/engine/world.ts'

const group = (count: number, member: object) => ({
  type: 'OS::Heat::ResourceGroup',
  properties: { count, resource_def: member },
})
const FAILING = { last: net({ name: 'forbidden' }) }
const built = (resources: object, files: Record<string, string> = {}, policy = {}) =>
  builtFrom([{ resources }, { files }], policy)
const actions = (world: World) =>
  world.view.plan?.changes.map(({ action, from, path }) => [action, from, path].filter(Boolean).join(' '))

async function expectUntouched(world: World, ids: World['ids']) {
  const { readiness } = await world.settle()
  expect(readiness.reason, readiness.message).toBe('Succeeded')
  expect(world.cloud.log).toEqual([])
  expect(world.ids).toMatchObject(ids)
  checkOwners([world])
}

describe('a move touches nothing but markers', () => {
  test('a rename, with what refers to it', async () => {
    const resources = (name: string, secret: string) => ({
      [name]: net(),
      [secret]: { type: 'OS::Heat::RandomString' },
      port: { type: 'Toy::port', properties: { net: ref(name), name: { get_attr: [secret, 'value'] } } },
    })
    const world = await built(resources('a', 'p'))
    const { a, p, port } = world.ids
    await expectUntouched(
      commit(world, resources('b', 'q'), [
        { from: 'a', to: 'b' },
        { from: 'p', to: 'q' },
      ]),
      { b: a, q: p, port },
    )
    expect(Object.keys(world.ids).toSorted()).toEqual(['b', 'port', 'q'])
    expect([...world.documents.keys()].filter((key) => key.startsWith('path/')).toSorted()).toEqual([
      'path/b',
      'path/port',
      'path/q',
    ])
  })

  test('into a nested template of the same name, into a group, and out again', async () => {
    const files = { 'db.yaml': nested({ volume: volume() }) }
    const world = await built({ data: volume() })
    const { data } = world.ids
    await expectUntouched(commit(world, { data: { type: 'db.yaml' } }, [{ from: 'data', to: 'data/volume' }], files), {
      'data/volume': data,
    })
    await expectUntouched(commit(world, { data: volume() }, [{ from: 'data/volume', to: 'data' }]), { data })
    await expectUntouched(commit(world, { all: group(1, volume()) }, [{ from: 'data', to: 'all/0' }]), {
      'all/0': data,
    })
    await expectUntouched(commit(world, { one: volume() }, [{ from: 'all/0', to: 'one' }]), { one: data })
    expect(Object.keys(world.ids)).toEqual(['one'])
  })

  test('a nested stack keeps its name and id, and a scaling group its members', async () => {
    const named = (parameter: string) => net({ name: { get_param: parameter } })
    const scaling = { type: 'OS::Heat::AutoScalingGroup', properties: { min_size: 2, max_size: 3, resource: volume() } }
    const files = {
      'db.yaml': nested({ a: named('OS::stack_name'), b: named('OS::stack_id'), scaling }),
      'outer.yaml': nested({ db: { type: 'db.yaml' } }),
    }
    const world = await built({ old: { type: 'db.yaml' } }, files)
    const ids = Object.fromEntries(Object.entries(world.ids).map(([path, id]) => [path.replace('old', 'outer/db'), id]))
    await expectUntouched(
      commit(world, { outer: { type: 'outer.yaml' } }, [{ from: 'old', to: 'outer/db' }], files),
      ids,
    )
  })

  test('a swap applies together, and once', async () => {
    const world = await built({ a: volume(), b: volume() })
    const { a, b } = world.ids
    const swap = [
      { from: 'a', to: 'b' },
      { from: 'b', to: 'a' },
    ]
    await expectUntouched(commit(world, { a: volume(), b: volume() }, swap), { a: b, b: a })
    await expectUntouched(world.annotate('retry'), { a: b, b: a })
    await expectUntouched(commit(world, { a: volume(), b: volume() }), { a: b, b: a })
  })

  test('a chain applies together, and is reverted together', async () => {
    const world = await built({ a: volume(), b: volume() })
    const { a, b } = world.ids
    await expectUntouched(
      commit(world, { b: volume(), c: volume() }, [
        { from: 'a', to: 'b' },
        { from: 'b', to: 'c' },
      ]),
      { b: a, c: b },
    )
    await expectUntouched(commit(world, { a: volume(), b: volume() }), { a, b })
  })

  test('a stack that missed a commit follows the chain to its end', async () => {
    const world = await built({ a: volume() })
    const { a } = world.ids
    await expectUntouched(
      commit(world, { c: volume() }, [
        { from: 'a', to: 'b' },
        { from: 'b', to: 'c' },
      ]),
      { c: a },
    )
  })

  test('entries that match nothing do nothing, also when the name is used later', async () => {
    const moved = [{ from: 'a', to: 'b' }, { stack: 'absent' }]
    const world = await built({ a: volume(), b: volume() }, {}, { moved })
    await expectUntouched(world.annotate('retry'), world.ids)
  })
})

describe('going back', () => {
  const RENAME = [{ from: 'a', to: 'db/b' }]
  const FILES = { 'db.yaml': nested({ b: volume() }) }
  const MOVED = { db: { type: 'db.yaml' } }

  test('a failed update is rolled back, and its retry moves again', async () => {
    const world = await built({ a: volume() }, {}, { rollbackOnFailure: true })
    const { a } = world.ids
    const { stackStatus } = await commit(
      world,
      { ...MOVED, a: volume(), last: net({ name: 'forbidden' }, { depends_on: ['a', 'db'] }) },
      RENAME,
      FILES,
    ).settle()
    expect([stackStatus, world.ids, world.mismatches()]).toEqual(['ROLLBACK_COMPLETE', { a }, []])
    world.cloud.log.length = 0
    await expectUntouched(commit(world, MOVED, RENAME, FILES), { 'db/b': a })
  })

  test.for(['a rollback', 'a revert', 'a revert after a failure'])('%s moves back', async (how) => {
    const world = await built({ a: volume() })
    const { a } = world.ids
    await commit(world, { ...MOVED, ...(how.endsWith('failure') && FAILING) }, RENAME, FILES).settle()
    await (how === 'a rollback' ? world.annotate('rollback') : commit(world, { a: volume() })).settle()
    expect([world.ids, world.cloud.log]).toEqual([{ a }, []])
    checkOwners([world])
  })

  test('a rollback of a revert moves forward again', async () => {
    const world = await built({ a: volume() })
    const { a } = world.ids
    await commit(world, { b: volume() }, [{ from: 'a', to: 'b' }]).settle()
    await commit(world, { a: volume() }).settle()
    await world.annotate('rollback').settle()
    expect([world.ids, world.cloud.log]).toEqual([{ b: a }, []])
  })

  test.for([
    { b: volume(), c: volume() },
    { a: volume(), b: volume() },
  ])('a snapshot is restored into the volume that it was taken from', async (after) => {
    const world = await built({ a: volume(), b: volume() }, {}, { requireApproval: 'Never' })
    const [first, second] = [world.thing('a'), world.thing('b')]
    first.fields.contents = 'first'
    second.fields.contents = 'second'
    await world.annotate('snapshot', 's').settle()
    await commit(world, after, [
      { from: 'a', to: 'b' },
      { from: 'b', to: 'c' in after ? 'c' : 'a' },
    ]).settle()
    first.fields.contents = second.fields.contents = 'later'
    expect((await world.annotate('restore', 's').settle()).stackStatus).toBe('RESTORE_COMPLETE')
    expect([first.fields.contents, second.fields.contents, world.cloud.things.size]).toEqual(['first', 'second', 2])
  })
})

test('a crash that stores a moved resource and not its new nested stack keeps the resource', async () => {
  const world = await built({ disk: volume() })
  const { disk } = world.ids
  commit(world, { db: { type: 'db.yaml' } }, [{ from: 'disk', to: 'db/disk' }], {
    'db.yaml': nested({ disk: volume() }),
  })
  await world.until(() => world.documents.has('path/db'))
  // Only this order of writes is safe, since the store may keep any part of one write.
  expect(readState(world.documents).byId(disk!)).toMatchObject({ path: 'db/disk', placement: 'moved' })
  world.crash()
  await expectUntouched(world, { 'db/disk': disk })
})

test('the marker of a moved object is written soon after a short outage', async () => {
  const world = await built({ a: volume() })
  const { a } = world.ids
  world.fault = (operation) => (operation === 'PUT' ? 'refused' : undefined)
  await commit(world, { b: volume() }, [{ from: 'a', to: 'b' }]).pass(15_000)
  world.fault = () => undefined
  await world.pass(30_000)
  await expectUntouched(world, { b: a })
  expect(world.events.filter(({ status }) => status === 'CHECK_FAILED')).toHaveLength(1)
})

test('moving back does not make a rollback keep, or ask about, what the failed update made', async () => {
  const stack = (type: string) => ({ type: `${type}.yaml` })
  const files = { 'one.yaml': nested({ a: volume() }), 'two.yaml': nested({ a: volume(), b: volume() }) }
  const world = await built({ db: stack('one') }, files)
  const { ids } = world
  const last = net({ name: 'forbidden' }, { depends_on: 'store' })
  await commit(world, { store: stack('two'), last }, [{ from: 'db', to: 'store' }], files).settle()
  const { stackStatus } = await world.annotate('rollback').settle()
  expect([stackStatus, world.ids, world.mismatches()]).toEqual(['ROLLBACK_COMPLETE', ids, []])
})

test.for<[MoveEntry[], string]>([
  [
    [
      { from: 'a', to: 'c' },
      { from: 'a', to: 'd' },
    ],
    'contradicts {from: a, to: c}',
  ],
  [
    [
      { from: 'a', to: 'c' },
      { from: 'b', to: 'c' },
    ],
    'contradicts',
  ],
  [[{ from: 'a', to: 'b' }], 'already has a resource there'],
  [[{ from: 'a', to: 'cache_' }], 'Did you mean "cache"?'],
  [[{ from: 'a' }], 'needs both from and to'],
  [[{ from: 'a', to: 'a' }], 'to where it is'],
  [[{ from: 'a/', to: 'c' }], 'empty name'],
  [[{ stack: 'toy' }], 'names this stack itself'],
])('%j is invalid, and changes nothing', async ([moved, message]) => {
  const world = await built({ a: volume(), b: volume() })
  const { ids } = world
  const { readiness } = await commit(world, { b: volume(), c: volume(), cache: volume() }, moved).settle()
  expect(readiness).toMatchObject({ reason: 'Invalid', message: expect.stringContaining(message) })
  expect([world.ids, world.cloud.log]).toEqual([ids, []])
})

describe('a plan', () => {
  test('lists a move, and what else happens to the resource, before anything has moved', async () => {
    const world = await built({ a: volume() }, {}, { dryRun: false })
    const { a } = world.ids
    await commit(world.set({ policy: { requireApproval: 'Always' } }), { b: volume({ size: 2 }) }, [
      { from: 'a', to: 'b' },
    ]).settle()
    expect([actions(world), world.ids]).toEqual([['Move a b', 'Update b'], { a }])
    await world.annotate('approve', world.view.plan!.id).settle()
    expect([world.ids, world.cloud.log]).toEqual([{ b: a }, [`update ${a}`]])
  })

  test('gives the entries that would keep what it deletes, and they do', async () => {
    const files = { 'db.yaml': nested({ x: volume(), y: volume() }) }
    const world = await built(
      { a: volume({ zone: 'a' }), other: volume({ zone: 'b' }), db: { type: 'db.yaml' } },
      files,
    )
    const after = { b: volume({ zone: 'a' }), unlike: volume({ zone: 'c' }), store: { type: 'db.yaml' } }
    const { readiness, plan } = await commit(world, after, [], files).settle()
    expect(readiness.message).toContain('add to spec.moved: {from: a, to: b}, {from: db, to: store}')
    expect(plan!.changes[0]!.reason).toContain('add {from: a, to: b} to spec.moved')
    await commit(
      world,
      after,
      plan!.changes.flatMap(({ moved }) => moved ?? []),
      files,
    ).settle()
    expect(actions(world)).toEqual([
      'Move a b',
      'Delete other',
      'Move db/x store/x',
      'Move db/y store/y',
      'Create unlike',
    ])
  })

  test('does not guess between resources that are alike', async () => {
    const world = await built({ a: volume(), b: volume() })
    const { plan } = await commit(world, { c: volume(), d: volume() }).settle()
    expect(plan!.changes.map(({ moved }) => moved)).toEqual([undefined, undefined, undefined, undefined])
  })
})

import { describe, expect, test } from 'vitest'
import { dryRunChange } from '../../../src/engine/index.ts'
import { readState } from '../../../src/engine/state/state.ts'
import { DEFAULT_LIMITS } from '../../../src/hot/core/limits.ts'
import { mask } from '../../../src/hot/value/value.ts'
import { inputOf } from '../../../testbed/engine/engine.ts'
import { beforeSplit, checkOwners, commit, settleAll, SPLIT, STAYING, storage } from '../../../testbed/engine/split.ts'
import { net, UNSTATED, volume } from '../../../testbed/engine/templates.ts'
import { toyCatalogue } from '../../../testbed/engine/toy-types.ts'
import { World } from '../../../testbed/engine/world.ts'

const TAKEN = storage('volume', 'secret')
const FAILING = { last: net({ name: 'forbidden' }) }
const ALL = { ...STAYING, ...storage() }
const prune = (world: World) => world.set({ deleting: true, deletion: { trackedBy: 'Argo CD' } })
const reasons = (...worlds: World[]) => worlds.map(({ view }) => view.readiness.reason)

async function afterSplit(policy = {}) {
  const stacks = await beforeSplit(policy)
  await settleAll(commit(stacks.data, TAKEN, SPLIT), commit(stacks.base, STAYING))
  return stacks
}

describe('a split touches nothing but markers', () => {
  type Stacks = Awaited<ReturnType<typeof beforeSplit>>
  const ORDERS: Record<string, (stacks: Stacks) => Promise<unknown>> = {
    together: ({ base, data }) => settleAll(commit(data, TAKEN, SPLIT), commit(base, STAYING)),
    async 'the taker first'({ base, data }) {
      await settleAll(commit(data, TAKEN, SPLIT), base)
      expect(reasons(base, data)).toEqual(['Succeeded', 'Succeeded'])
      expect((await base.annotate('retry').settle()).stackStatusReason).toContain('disk has moved to HeatStack data')
      await settleAll(commit(base, STAYING), data)
    },
    async 'the giver first, while the taker waits'({ base, data }) {
      await settleAll(commit(data.set({ policy: { paused: true } }), TAKEN, SPLIT), commit(base, STAYING))
      expect(reasons(base)).toEqual(['Succeeded'])
      await settleAll(data.set({ policy: { paused: false } }), base)
    },
  }

  test.for(Object.keys(ORDERS))('%s', async (order) => {
    const stacks = await beforeSplit({ requireApproval: 'Never' })
    const { base, data, ids, cloud } = stacks
    await ORDERS[order]!(stacks)
    expect([reasons(base, data), cloud.log]).toEqual([['Succeeded', 'Succeeded'], []])
    expect([base.ids, data.ids]).toEqual([
      { net: ids.net, port: ids.port },
      { volume: ids.disk, secret: ids.password, lan: ids.lan },
    ])
    checkOwners([base, data])
  })
})

test('a giver that is deleted leaves what the entries name, and its state goes once they have moved', async () => {
  const { base, data, ids, cloud } = await beforeSplit({ deletionPolicy: 'Delete' })
  await settleAll(commit(data.set({ policy: { paused: true } }), TAKEN, SPLIT), base.set({ deleting: true }))
  expect([base.view.abandoned, [...cloud.things.keys()].toSorted()]).toEqual([true, [ids.lan, ids.disk]])
  await settleAll(data.set({ policy: { paused: false } }))
  expect([data.ids.volume, base.documents.size]).toEqual([ids.disk, 0])
  checkOwners([data])
})

describe('a renamed HeatStack', () => {
  const named = (parameter: string) => net({ name: { get_param: parameter } })
  const resources = { ...ALL, a: named('OS::stack_name'), b: named('OS::stack_id') }

  test.for(['before', 'with', 'after'])(
    'keeps its name, id and snapshots if the old one is pruned %s it',
    async (when) => {
      const old = new World(UNSTATED, 1, { name: 'old' })
      const renamed = old.neighbour({ name: 'new' }, UNSTATED)
      await commit(old, resources).settle()
      const { stackId } = await old.annotate('snapshot', 's').settle()
      const { ids, cloud } = old
      cloud.log.length = 0
      if (when === 'before') await prune(old).settle()
      commit(renamed, resources, [{ stack: 'old' }])
      if (when === 'after') await settleAll(renamed, old)
      if (when !== 'before') prune(old)
      await settleAll(renamed, old)
      expect([reasons(renamed), renamed.ids, renamed.view.stackId, cloud.log]).toEqual([
        ['Succeeded'],
        ids,
        stackId,
        [],
      ])
      expect([renamed.view.snapshots.length, cloud.snapshots.size]).toEqual([1, 1])
      expect(old.documents.size === 0 || !old.view.abandoned).toBe(true)
      checkOwners([renamed])
      await renamed.annotate('retry').settle()
      expect(cloud.log).toEqual([])
    },
  )
})

describe('going back', () => {
  test.for(['live', 'abandoned'])(
    'a rollback of a first create gives everything back to a giver that is %s',
    async (giver) => {
      const { base, data, ids, cloud } = await beforeSplit({ rollbackOnFailure: true })
      if (giver === 'abandoned') await prune(base).settle()
      await settleAll(commit(data, { ...TAKEN, ...FAILING }, SPLIT), base)
      expect([data.view.stackStatus, data.ids, cloud.log]).toEqual(['ROLLBACK_COMPLETE', {}, []])
      if (giver === 'abandoned') commit(base.recreate(), ALL)
      await settleAll(base, data)
      expect(base.ids).toEqual(ids)
      checkOwners([base, data])
    },
  )

  test('a giver whose template has dropped what a rollback gave back lets it go again', async () => {
    const { base, data, ids, cloud } = await beforeSplit({ requireApproval: 'Never' })
    await settleAll(commit(data, { ...TAKEN, ...FAILING }, SPLIT), commit(base, STAYING))
    await settleAll(data.annotate('rollback'), base)
    expect(base.ids).toEqual(ids)
    await settleAll(commit(data, TAKEN, SPLIT), base)
    expect([Object.keys(base.ids).toSorted(), data.ids.volume, cloud.log]).toEqual([['net', 'port'], ids.disk, []])
    await settleAll(commit(data, {}), base)
    expect([...cloud.things.keys()].toSorted()).toEqual([ids.net, ids.port])
  })

  test('a rollback deletes the replacement that it made for a resource that it took', async () => {
    const { base, data, ids } = await beforeSplit({ rollbackOnFailure: true, requireApproval: 'Never' })
    const last = net({ name: 'forbidden' }, { depends_on: 'volume' })
    await settleAll(commit(data, { ...TAKEN, volume: volume({ zone: 'new' }), last }, SPLIT), base)
    expect([data.view.stackStatus, base.ids, base.mismatches()]).toEqual(['ROLLBACK_COMPLETE', ids, []])
  })

  test.for(['a rollback', 'a revert'])('after %s, the giver takes back what the taker changed', async (how) => {
    const { base, data, ids } = await beforeSplit()
    const { name } = base.thing('disk').fields
    const changed = { ...TAKEN, volume: volume({ name: 'changed' }) }
    if (how === 'a rollback') {
      await settleAll(commit(data, { ...changed, last: net({ name: 'forbidden' }, { depends_on: 'volume' }) }, SPLIT))
      expect(data.thing('volume').fields.name).toBe('changed')
      await settleAll(data.annotate('rollback'), base)
    } else {
      await settleAll(commit(data, changed, SPLIT), commit(base, STAYING))
      await settleAll(commit(base, ALL), data)
      await settleAll(commit(data, {}), base)
    }
    expect([reasons(base), base.ids, base.thing('disk').fields.name]).toEqual([['Succeeded'], ids, name])
  })

  test('a rollback keeps what its giver can no longer take back', async () => {
    const { base, data, ids, cloud } = await beforeSplit({ deletionPolicy: 'Delete', requireApproval: 'Never' })
    await settleAll(commit(data, { ...TAKEN, ...FAILING }, SPLIT), base)
    await base.set({ deleting: true }).settle()
    base.documents.clear()
    await data.annotate('rollback').settle()
    expect([data.view.stackStatus, [...cloud.things.keys()].toSorted()]).toEqual([
      'ROLLBACK_COMPLETE',
      [ids.lan, ids.disk],
    ])
  })

  test.for([
    ['updated', 'together'],
    ['updated', 'giver first'],
    ['updated', 'taker first'],
    ['pruned', 'together'],
    ['pruned', 'giver first'],
    ['pruned', 'taker first'],
  ])('a revert moves back, with the taker %s, %s', async ([taker, order]) => {
    const { base, data, ids, cloud } = await afterSplit()
    const steps = [() => commit(base, ALL), () => (taker === 'pruned' ? prune(data) : commit(data, {}))]
    for (const step of order === 'taker first' ? steps.toReversed() : steps) {
      step()
      if (order !== 'together') await settleAll(base, data)
    }
    await settleAll(base, data)
    expect([reasons(base), base.ids, cloud.log]).toEqual([['Succeeded'], ids, []])
    checkOwners([base, data])
    expect(base.view.resources.filter(({ reason }) => reason)).toEqual([])
  })
})

test('an entry applies once, so the giver may use the name for something else', async () => {
  const { base, data, ids } = await afterSplit()
  await settleAll(commit(base, { ...STAYING, disk: volume({ zone: 'new' }) }), data.annotate('retry'))
  expect([base.thing('disk').fields.zone, data.ids.volume]).toEqual(['new', ids.disk])
  checkOwners([base, data])
})

test('of two stacks that take one resource, one gets it and the other makes nothing', async () => {
  const { base, data, cloud } = await beforeSplit()
  const rival = base.neighbour({ name: 'rival' }, UNSTATED)
  await settleAll(commit(data, TAKEN, SPLIT), commit(rival, TAKEN, SPLIT), base)
  expect([reasons(data, rival).toSorted(), cloud.log]).toEqual([['Failed', 'Succeeded'], []])
  const loser = data.view.readiness.kind === 'done' ? rival : data
  expect((await loser.annotate('retry').settle()).readiness.message).toContain('has already moved to')
  checkOwners([base, data, rival])
})

test('a giver in another project is refused', async () => {
  const { base, data, ids } = await beforeSplit()
  const { readiness } = await commit(data.set({ cloud: data.access({ projectId: 'other' }) }), TAKEN, SPLIT).settle()
  expect(readiness).toMatchObject({
    reason: 'Invalid',
    message: expect.stringContaining('same cloud, project and region'),
  })
  expect(base.ids).toEqual(ids)
})

test('what has moved is established at once, although the taker has never completed', async () => {
  const { base, data } = await beforeSplit()
  await settleAll(commit(data, { ...TAKEN, ...FAILING }, SPLIT), commit(base, STAYING))
  expect((await commit(data, {}, SPLIT).settle()).readiness.reason).toBe('AwaitingApproval')
})

test("the giver's snapshot does not overwrite a volume that has moved", async () => {
  const { base, data, ids, cloud } = await beforeSplit({ requireApproval: 'Never' })
  await base.annotate('snapshot', 's').settle()
  await settleAll(commit(data, TAKEN, SPLIT), commit(base, STAYING))
  cloud.things.get(ids.disk!)!.fields.contents = 'newer'
  expect((await base.annotate('restore', 's').settle()).readiness.message).toContain('has moved to HeatStack data')
  expect(data.thing('volume').fields.contents).toBe('newer')
})

test("the giver's hidden parameter stays masked in the taker", async () => {
  const base = new World(UNSTATED, 1, { name: 'base' })
  const data = base.neighbour({ name: 'data' }, UNSTATED)
  const name = { list_join: ['-', ['db', { get_param: 'key' }]] }
  const template = { parameters: { key: { type: 'string', hidden: true } }, resources: { disk: volume({ name }) } }
  await base.give(template, { parameters: { key: 'hunter2hunter2' } }).settle()
  const outputs = { name: { value: { get_attr: ['disk', 'name'] } } }
  const policy = {
    moved: [{ stack: 'base', from: 'disk', to: 'disk' }],
    ignoreChanges: [{ path: 'disk', properties: ['name'] }],
  }
  await settleAll(data.set({ input: inputOf({ resources: { disk: volume() }, outputs }), policy }), base)
  data.crash()
  expect(mask(data.view.outputs!)).toEqual(new Map([['name', '******']]))
  expect(readState(data.documents).secrets.scrub('it said hunter2hunter2')).toBe('it said ******')
})

test('a dry run shows the moves of both stacks, and warns until the entries are in the cluster', async () => {
  const { base, data } = await beforeSplit()
  const run = async (world: World, resources: object, moved: typeof SPLIT, more: object = {}) => {
    const desired = {
      input: inputOf({ resources }),
      cloud: world.desired.cloud,
      policy: { ...world.desired.policy, moved },
    }
    const { name, documents, clock, dice: random } = world
    const readStack = async (other: string) => (other === 'base' ? base : data).documents
    const settings = {
      catalogue: toyCatalogue,
      limits: DEFAULT_LIMITS,
      signal: new AbortController().signal,
      isNew: false,
    }
    let done = false
    const result = dryRunChange({ name, documents, clock, random, desired, readStack, ...settings, ...more }).finally(
      () => (done = true),
    )
    await clock.run(60_000, () => done)
    const { changes, warnings, needsApproval } = await result
    return { changes: changes.map(({ change }) => change), warnings, needsApproval }
  }
  const taking = await run(data, TAKEN, SPLIT)
  expect(taking.changes).toMatchObject(
    ['lan', 'password', 'disk'].map((from) => ({ action: 'Move', from, fromStack: 'base' })),
  )
  expect(taking.warnings).toEqual([expect.stringContaining('HeatStack base is not safe yet')])
  expect((await run(data, TAKEN, SPLIT, { movedInCluster: SPLIT })).warnings).toEqual([])
  const giving = await run(base, STAYING, [], { takers: [{ name: 'data', entries: SPLIT }] })
  expect(giving).toMatchObject({ needsApproval: false, changes: Array(3).fill({ action: 'Move', toStack: 'data' }) })
  expect((await run(base, STAYING, [])).needsApproval).toBe(true)
})

import { expect, test } from 'vitest'
import type { DeletionContext, Policy } from '../../../src/engine/model/desired-state.ts'
import { site } from '../../../testbed/engine/site.ts'
import { builtFrom, net, UNSTATED, volume } from '../../../testbed/engine/templates.ts'
import { World } from '../../../testbed/engine/world.ts'

const ARGO = { trackedBy: 'Argo CD' }
const NO_DATA: Parameters<World['give']> = [{ resources: { net: net() } }]

test.each<[string, Partial<Policy>, DeletionContext, Parameters<World['give']>, string]>([
  ['dryRun', { dryRun: true, deletionPolicy: 'Delete' }, {}, NO_DATA, 'abandoned'],
  ['deletionPolicy Abandon', { deletionPolicy: 'Abandon' }, {}, NO_DATA, 'abandoned'],
  ['--cascade=orphan', { deletionPolicy: 'Delete' }, { orphan: true }, NO_DATA, 'abandoned'],
  ['deletionPolicy Delete', { deletionPolicy: 'Delete', requireApproval: 'Always' }, ARGO, site(), 'deleted'],
  ['no data', { requireApproval: 'Always' }, ARGO, NO_DATA, 'deleted'],
  [
    'a reason to go at once, even while paused',
    { deletionPolicy: 'Delete', paused: true },
    { ...ARGO, abandonBecause: 'it holds up a commit' },
    NO_DATA,
    'abandoned',
  ],
  ['data, under GitOps', { requireApproval: 'Never' }, ARGO, site(), 'abandoned'],
  ['data, and a stated approval', { requireApproval: 'DataLoss' }, {}, site(), 'held'],
  [
    'the same in a terminating namespace',
    { requireApproval: 'DataLoss' },
    { namespaceTerminating: true },
    site(),
    'abandoned',
  ],
  ['data, and Never', { requireApproval: 'Never' }, {}, site(), 'deleted'],
  ['data, and nothing stated', {}, {}, site(), 'deleted'],
])('deleting a stack with %s', async (_what, policy, deletion, given, outcome) => {
  const world = await builtFrom(given)
  const { size } = world.cloud.things
  const { released, abandoned } = await world.set({ deleting: true, deletion, policy }).settle()
  expect(abandoned ? 'abandoned' : released ? 'deleted' : 'held').toBe(outcome)
  expect(world.cloud.things.size).toBe(outcome === 'deleted' ? 0 : size)
})

test('a delete that is held names the data, outlasts a restart, and goes on when approved', async () => {
  const world = await builtFrom(site(), { requireApproval: 'DataLoss' })
  const { readiness, plan } = await world.set({ deleting: true }).settle()
  expect([readiness.reason, readiness.message]).toEqual(['AwaitingApproval', expect.stringContaining(world.ids.disk!)])
  world.crash()
  expect((await world.annotate('approve', 'another').settle()).requests.get('approve')?.result).toBe('Refused')
  await world.annotate('approve', plan!.id).until(({ released }) => released)
  expect(world.cloud.things.size).toBe(0)
})

async function abandoned(world: World) {
  await world.set({ deleting: true, deletion: ARGO }).until(({ abandoned: kept }) => kept)
  world.cloud.log.length = 0
  return world.recreate()
}

test('a new HeatStack takes an abandoned stack back, with its generated values, and changes nothing', async () => {
  const world = await builtFrom(site())
  const { ids, view } = world
  const back = await (await abandoned(world)).give(...site()).settle()
  expect(back).toMatchObject({ readiness: { reason: 'Succeeded' }, stackStatus: 'CREATE_COMPLETE', released: false })
  expect([world.ids, back.outputs, world.cloud.log]).toEqual([ids, view.outputs, []])
})

test('the first operation after that waits if it is destructive, even under Never, and the second does not', async () => {
  const world = await abandoned(await builtFrom(site(), { requireApproval: 'Never' }))
  const { readiness, plan } = await world.give(...site({ flavor: 'large' })).settle()
  expect([readiness.reason, world.cloud.log]).toEqual(['AwaitingApproval', []])
  await world.annotate('approve', plan!.id).settle()
  expect((await world.give(...site()).settle()).readiness.reason).toBe('Succeeded')
})

test('a stack that was abandoned while it was being created is finished by its successor', async () => {
  const world = new World(UNSTATED).give(...site())
  await world.until(() => world.cloud.ofKind('server').length > 0)
  await abandoned(world)
  expect((await world.give(...site()).settle()).readiness.reason).toBe('Succeeded')
  await world.pass(60_000)
  expect(world.mismatches()).toEqual([])
})

test('forgetting a stack leaves its objects without markers', async () => {
  const world = await builtFrom([{ resources: { a: net(), b: net() } }])
  const view = await world.set({ deleting: true, deletion: { forget: true } }).settle()
  expect([view.released, view.abandoned]).toEqual([true, false])
  expect(world.cloud.ofKind('net').map(({ marker }) => marker)).toEqual(['stranger', 'stranger'])
})

test('a server that the cloud deletes an existing volume with counts as data, in an update and in a prune', async () => {
  const world = await builtFrom([{ resources: { server: { type: 'Toy::server', properties: { disk: 'volume-0' } } } }])
  const { plan, readiness } = await world.give({}).settle()
  expect(readiness.message).toContain('The cloud deletes volume-0 too')
  expect(plan?.changes).toMatchObject([
    { losesData: true, reason: expect.stringContaining('deletes volume-0 with it') },
  ])
  expect((await world.set({ deleting: true, deletion: ARGO }).settle()).abandoned).toBe(true)
})

test('a delete that is held lists the snapshots that it takes, although all else is retained', async () => {
  const resources = { disk: volume({}, { deletion_policy: 'Retain' }) }
  const world = await builtFrom([{ resources }], { requireApproval: 'DataLoss' })
  await world.annotate('snapshot', 'monday').settle()
  const { plan } = await world.set({ deleting: true }).settle()
  expect([plan?.changes, world.cloud.snapshots.size]).toMatchObject([
    [{ losesData: true, reason: expect.stringContaining('monday') }],
    1,
  ])
})

test.each(['abandoned', 'restored'] as const)(
  'an operation that %s state left unfinished is planned again, and waits',
  async (state) => {
    const world = await builtFrom([{ resources: { disk: volume() } }], { requireApproval: 'Never' })
    const next = { resources: { server: { type: 'Toy::server', properties: { boot: 100 } } } }
    await world.give(next).pass(5000)
    expect((await world.recreate(state).give(next).settle()).readiness.reason).toBe('AwaitingApproval')
    expect(world.cloud.ofKind('volume')).toHaveLength(1)
  },
)

test('a backup of a stack that was abandoned half built is finished, not called Ready', async () => {
  const world = new World(UNSTATED).give(...site())
  await world.until(() => world.cloud.ofKind('server').length > 0)
  await (
    await abandoned(world)
  )
    .recreate('restored')
    .give(...site())
    .settle()
  expect([world.view.stackStatus, world.cloud.ofKind('link').length]).toEqual(['UPDATE_COMPLETE', 1])
})

test('deleting a stack whose data was all adopted waits for approval like any other', async () => {
  const world = new World(UNSTATED)
  const id = world.cloud.create('volume', 'stranger', { size: 1 })
  world.set({ policy: { adopt: new Map([['disk', id]]), requireApproval: 'DataLoss' } })
  await world.give({ resources: { disk: volume({ size: 1 }) } }).settle()
  if (world.view.plan) await world.annotate('approve', world.view.plan.id).settle()
  const { plan } = await world.set({ deleting: true }).settle()
  expect(plan?.changes).toMatchObject([{ action: 'Delete', physicalId: id, losesData: true }])
  expect(world.cloud.things.has(id)).toBe(true)
})

test('Abandon that is set during a delete holds, although a GitOps tool takes it out again', async () => {
  const world = await builtFrom(NO_DATA)
  const notReady = { reason: 'DependencyNotReady', message: 'another stack refers to this one' } as const
  await world.set({ deleting: true, notReady, policy: { deletionPolicy: 'Abandon' } }).pass(1000)
  world.set({ policy: { deletionPolicy: undefined } }).crash()
  expect((await world.set({ notReady: undefined }).settle()).abandoned).toBe(true)
  expect(world.cloud.log).toEqual([])

  await world
    .recreate()
    .set({ deleting: true })
    .until(({ released }) => released)
  expect(world.cloud.things.size).toBe(0)
})

import { describe, expect, test } from 'vitest'
import { site } from '../../../testbed/engine/site.ts'
import {
  beforeSplit,
  checkOneOwner,
  checkOwners,
  commit,
  settleAll,
  SPLIT,
  STAYING,
  storage,
} from '../../../testbed/engine/split.ts'
import { nested, net } from '../../../testbed/engine/templates.ts'
import { type Fault, FAULTS, type Operation, World } from '../../../testbed/engine/world.ts'

interface Story {
  readonly before?: (world: World) => unknown
  readonly act: (world: World) => unknown
  readonly status: string
  /** Paths whose objects must be the same afterwards. */
  readonly kept?: readonly string[]
}

const created = (world: World) => world.give(...site())
const REPLACING = { flavor: 'large', portName: 'renamed', label: 'two', count: 2 }

const STORIES: Record<string, Story> = {
  'a create': { act: created, status: 'CREATE_COMPLETE' },
  'a replacing update': {
    before: created,
    act: (world) => world.give(...site(REPLACING)),
    status: 'UPDATE_COMPLETE',
    kept: ['net', 'disk', 'password', 'last', 'workers/0/port'],
  },
  'a rollback': {
    before: created,
    act: (world) =>
      world.set({ policy: { rollbackOnFailure: true } }).give(...site({ ...REPLACING, last: 'forbidden' })),
    status: 'ROLLBACK_COMPLETE',
    kept: ['net', 'port', 'server', 'disk', 'password', 'last', 'workers/0/port', 'workers/0/server'],
  },
  'a delete': { before: created, act: (world) => world.set({ deleting: true }), status: 'DELETE_COMPLETE' },
}

/** Elsewhere these are the same as another fault. */
const ONLY_AT: Partial<Record<Fault, Operation[]>> = { 'crash during': ['POST', 'write'], late: ['POST', 'write'] }

/** Plays the story with one fault at its nth cloud call or state write, and tells whether there were that many. */
async function play({ before, act, status, kept = [] }: Story, fault: Fault, nth: number) {
  const world = new World()
  if (before?.(world)) await world.settle()
  const { ids } = world
  let count = 0
  world.fault = (operation) => ((ONLY_AT[fault]?.includes(operation) ?? true) && ++count === nth ? fault : undefined)
  act(world)
  const where = `${fault} at point ${nth}`
  const view = await world.settle().catch((cause) => Promise.reject(new Error(`${where}: ${cause.message}`)))
  const reached = count >= nth
  world.fault = () => undefined
  expect(view.stackStatus, where).toBe(status)
  await world.pass(60_000)
  expect(world.mismatches(), where).toEqual([])
  for (const path of kept) expect(world.ids[path], `${where}: ${path}`).toBe(ids[path])
  if (!view.released) expect((await world.annotate('check').settle()).drift, where).toEqual([])
  await world.set({ deleting: true }).settle()
  expect([...world.cloud.things.keys()], where).toEqual([])
  return reached
}

/** Every fault at every point takes minutes. By default the faults take turns, so that each point still meets some. */
const STEP = process.env.CRASH_EVERY_POINT ? 1 : 3

describe.each(Object.entries(STORIES))('%s finishes unaided, with one object a resource', (_name, story) => {
  test.each<Fault>(['crash before', 'crash during', 'crash after', 'refused', 'lost', 'late'])(
    `%s, at ${STEP === 1 ? 'every' : 'every third'} point`,
    async (fault) => {
      let nth = 1 + (FAULTS.indexOf(fault) % STEP)
      while (await play(story, fault, nth)) nth += STEP
      expect(nth).toBeGreaterThan(5)
    },
  )
})

type Stacks = Awaited<ReturnType<typeof beforeSplit>>

const FAILING = { last: net({ name: 'forbidden' }) }
const SWAPPED = {
  net: net({ cidr: '10.1' }),
  lan: STAYING.net,
  port: { ...STAYING.port, properties: { net: { get_resource: 'lan' } } },
  db: { type: 'db.yaml' },
}
const SWAP = [
  { from: 'net', to: 'lan' },
  { from: 'lan', to: 'net' },
  { from: 'disk', to: 'db/disk' },
  { from: 'password', to: 'db/password' },
]
const DB = { 'db.yaml': nested({ ...storage(), lan: undefined }) }

/** Each begins a move, and gives the stack and path at which the volume must end. */
const MOVES: Record<string, (stacks: Stacks) => [World, string]> = {
  'a swap and a move into a nested stack': ({ base }) => [commit(base, SWAPPED, SWAP, DB), 'db/disk'],
  'their rollback': ({ base }) => [commit(base, { ...SWAPPED, ...FAILING }, SWAP, DB), 'disk'],
  'a split': ({ base, data }) => {
    commit(data, storage('volume', 'secret'), SPLIT)
    commit(base, STAYING)
    return [data, 'volume']
  },
  'the rollback of a split': ({ base, data }) => {
    commit(data, { ...storage('volume', 'secret'), ...FAILING }, SPLIT)
    return [base, 'disk']
  },
  'a rename of a stack that is pruned': ({ base, data }) => {
    commit(data, { ...STAYING, ...storage() }, [{ stack: 'base' }])
    base.set({ deleting: true, deletion: { trackedBy: 'Argo CD' } })
    return [data, 'disk']
  },
}

describe.each(Object.entries(MOVES))('%s finishes unaided, with one owner an object', (_name, move) => {
  test.each(FAULTS.filter((fault) => fault.startsWith('crash') || fault === 'lost'))(
    '%s, at every point',
    async (fault) => {
      let nth = 1
      for (let count = Infinity; count >= nth - 1; nth++) {
        const stacks = await beforeSplit({ rollbackOnFailure: true }, nth)
        const { base, data, ids, cloud } = stacks
        count = 0
        base.fault = data.fault = (operation) => (operation !== 'GET' && ++count === nth ? fault : undefined)
        const [owner, path] = move(stacks)
        await base.pass(5000, () => checkOneOwner([base, data], [ids.disk!]))
        await settleAll(base, data)
        expect([owner.view.stackStatus, owner.ids[path], cloud.log], `point ${nth}`).toEqual([
          expect.stringMatching(/COMPLETE/),
          ids.disk,
          [],
        ])
        checkOwners([base, data])
      }
      expect(nth).toBeGreaterThan(5)
    },
  )
})

test('a deposed leader stops at its next write, and makes no second object', async () => {
  const world = new World().give(...site())
  await world.until(() => world.cloud.ofKind('server').length > 0)
  world.boot()
  expect((await world.settle()).stackStatus).toBe('CREATE_COMPLETE')
  await world.pass(60_000)
  expect(world.stops.map(String)).toEqual(['Fenced'])
  expect(world.mismatches()).toEqual([])
})

import { describe, expect, test } from 'vitest'
import { site } from '../../../testbed/engine/site.ts'
import { type Fault, type Operation, World } from '../../../testbed/engine/world.ts'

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

describe.each(Object.entries(STORIES))('%s finishes unaided, with one object a resource', (_name, story) => {
  test.each<Fault>(['crash before', 'crash during', 'crash after', 'refused', 'lost', 'late'])(
    '%s, at every point',
    async (fault) => {
      let nth = 1
      while (await play(story, fault, nth)) nth++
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

import { describe, expect, test } from 'vitest'
import { StoredStack } from '../../../src/engine/index.ts'
import { StateDamaged } from '../../../src/engine/model/state-store.ts'
import { readState } from '../../../src/engine/state/state.ts'
import { builtFrom, net, volume } from '../../../testbed/engine/templates.ts'
import { World } from '../../../testbed/engine/world.ts'

const group = (count: number, resource_def: object) => ({
  resources: { group: { type: 'OS::Heat::ResourceGroup', properties: { count, resource_def } } },
})
const values = (count: number, value = 'a') => group(count, { type: 'OS::Heat::Value', properties: { value } })

/** The documents that an action writes, with their lengths. */
async function written(world: World, act: () => unknown) {
  const before = new Map(world.documents)
  await act()
  const changed = [...world.documents].filter(([key, text]) => before.get(key) !== text)
  return Object.fromEntries(changed.map(([key, text]) => [key, text.length]))
}

describe('state records', () => {
  test('at least 1,000 events, whose ids go on after a restart', async () => {
    const world = await builtFrom([values(700)])
    world.crash()
    await world.annotate('check').settle()
    const events = new StoredStack(world.documents).events()
    const first = world.events.length - events.length + 1
    expect(events.length).toBeGreaterThanOrEqual(1000)
    expect(events.length).toBeLessThanOrEqual(1050)
    expect(events.map(({ sequence }) => sequence)).toEqual(events.map((_, index) => first + index))
    expect(world.view.events).toEqual(events.slice(-200))
  })

  test("each event's type and physical id, also of what is deleted", async () => {
    const world = await builtFrom([{ resources: { net: net() } }])
    const { net: id } = world.ids
    await world.give({ resources: {} }).settle()
    expect(new StoredStack(world.documents).events().slice(-2)).toMatchObject([
      { path: 'net', status: 'DELETE_COMPLETE', type: 'Toy::net', physicalId: id },
      { path: '', status: 'UPDATE_COMPLETE', type: 'OS::Heat::Stack', physicalId: world.view.stackId },
    ])
  })

  test('the times, tags and description of a stack, and the times of its resources', async () => {
    const world = new World()
    const template = (name: string) => ({ description: `the ${name} edition`, resources: { net: net({ name }) } })
    const after = (time: number) => expect.toSatisfy((given: number) => given >= time && given < time + 5000)
    const created = world.clock.now()
    await world
      .set({ tags: ['prod'] })
      .give(template('first'))
      .settle()
    await world.pass(60_000)
    const updated = world.clock.now()
    await world.give(template('second')).settle()
    const stored = new StoredStack(world.documents)
    const times = { createdAt: after(created), updatedAt: after(updated) }
    expect(stored.summary()).toEqual({ ...times, tags: ['prod'], description: 'the second edition' })
    expect(stored.resource('net')).toMatchObject(times)
    await world.pass(60_000)
    const deleted = world.clock.now()
    await world.set({ deleting: true }).settle()
    expect(new StoredStack(world.documents).summary()).toMatchObject({ ...times, deletedAt: after(deleted) })
  })

  test('the template of an update that failed', async () => {
    const world = await builtFrom([{ resources: { net: net() } }])
    await world.give({ resources: { net: net({ name: 'forbidden' }) } }).settle()
    await world.pass(1000)
    const state = readState(world.documents)
    expect(state.revision(state.record.latest!).template.text).toContain('forbidden')
  })

  test("a generated value whose name looks like a reference to a shared text, as the user's own", async () => {
    const adoptData = new Map([['slow', { secrets: { $text: 'abc', $json: '1' } }]])
    const slow = { type: 'Toy::server', properties: { boot: 100 } }
    const world = new World().set({ adoptData }).give({ resources: { slow } })
    await world.until(({ stackStatus }) => stackStatus === 'CREATE_IN_PROGRESS' && world.cloud.things.size > 0)
    expect(readState(world.documents).record.phase).toMatchObject({ operation: { adoptData: [...adoptData] } })
  })
})

test('answering a request writes the same few bytes whatever the plan, the snapshots and the history hold', async () => {
  const world = await builtFrom([group(120, volume())])
  await world.annotate('snapshot', 'all').settle()
  const { plan } = await world.give({ resources: {} }).settle()
  expect(plan?.changes).toHaveLength(120)
  world.crash()
  await world.settle()
  const lengths = await written(world, () => world.annotate('approve', 'another').settle())
  expect(
    Object.keys(lengths)
      .map((key) => key.split('/')[0])
      .toSorted(),
  ).toEqual(['events', 'head'])
  expect(lengths.head).toBeLessThan(2000)
  expect(world.view.plan).toEqual(plan)
})

test('a large field of the record leaves no document behind once it has gone', async () => {
  const world = await builtFrom([group(120, volume())])
  const texts = () => [...world.documents.keys()].filter((key) => key.startsWith('text/'))
  const { plan } = await world.give({ resources: {} }).settle()
  expect(texts()).toHaveLength(1)
  await world.annotate('approve', plan!.id).until(({ stackStatus }) => stackStatus === 'UPDATE_COMPLETE')
  await world.pass(1000)
  expect(texts()).toEqual([])
})

test.each([
  ['head', (text: string) => text.replace('"serial":1', '"serial":"hunter2"')],
  ['head', () => 'hunter2'],
  ['path/net', (text: string) => text.replace('"ready"', '"hunter2"')],
  ['path/net', (text: string) => text.replace('{"dict":', '{"hunter2":')],
  ['outputs', () => '{"values":"hunter2"}'],
  ['events/0', () => 'hunter2'],
  ['secrets', () => '["hunter2"]'],
])('a damaged %s document is refused, and not quoted', async (key, damage) => {
  const { documents } = await builtFrom([{ resources: { net: net() } }])
  documents.set(key, damage(documents.get(key) ?? ''))
  expect(() => readState(documents)).toThrow(
    expect.toSatisfy((error) => error instanceof StateDamaged && !error.message.includes('hunter2')),
  )
})

describe('format 1', () => {
  const HEAD = {
    stackId: 'id',
    salt: 'salt',
    serial: 2,
    completedSerial: 1,
    applied: 'r1',
    clean: false,
    power: 'Running',
    progress: { done: 0, total: 1 },
    immutable: [],
    verified: [],
    adopted: [],
    marks: [],
    snapshots: [],
    pending: { queue: [] },
    handled: {},
    answers: {},
  }
  const RUNNING = { waiting: [], cleared: [], notes: [] }
  const STALL = { reason: 'Failed', message: 'why', since: 1, retryable: true }
  const running = (operation: object) => ({ phase: { kind: 'running', operation } })
  const recordOf = (head: object) => readState(new Map([['head', JSON.stringify({ ...HEAD, ...head })]])).record
  const permit = { strict: true, changes: [['a', 'Delete']], open: [] }

  test.each([
    [{ clean: true }, { phase: { kind: 'idle' }, convergence: 'converged' }],
    [{ hold: STALL }, { phase: { kind: 'stalled', stall: STALL }, convergence: 'partial' }],
    [
      { unscaled: true, setback: STALL },
      { convergence: 'scale-failed', maintenanceStall: STALL },
    ],
    [{ released: true }, { phase: { kind: 'deleted' } }],
    [
      { marks: ['k'], pending: { mend: true, queue: [] } },
      { unhealthy: ['k'], pending: { replaceUnhealthy: true } },
    ],
    [
      { pending: { rollback: { revision: 'r1' }, queue: [] } },
      { pending: { rollback: { target: { revision: 'r1' }, automatic: false } } },
    ],
    [{ applied: undefined, rollbackTo: {} }, { rollbackTo: { kind: 'empty' } }],
    [{ plan: { id: 'p', subject: '["mend","r1"]', changes: [] } }, { plan: { subject: '["replace-unhealthy","r1"]' } }],
    [
      {
        operation: {
          ...RUNNING,
          kind: 'update',
          revision: 'r2',
          permit,
          heritage: [['a', { name: 'n' }]],
          marks: ['k'],
        },
      },
      {
        latest: 'r2',
        ...running({ revision: 'r2', approvedPlan: permit, adoptData: [['a', { name: 'n' }]], unhealthy: ['k'] }),
      },
    ],
    [{ operation: { ...RUNNING, kind: 'mend', revision: 'r1', marks: ['k'] } }, running({ kind: 'replace-unhealthy' })],
    [{ operation: { ...RUNNING, kind: 'repair', revision: 'r1', drift: [] } }, running({ kind: 'correct-drift' })],
    [
      { operation: { ...RUNNING, kind: 'restore', revision: 'r0', snapshot: 's' } },
      running({ revision: 'r0', snapshot: 's' }),
    ],
    [
      { hold: STALL, operation: { ...RUNNING, kind: 'rollback', revision: 'r1', automatic: true } },
      { phase: { stall: STALL, operation: { target: { kind: 'revision', revision: 'r1' }, automatic: true } } },
    ],
    [{ applied: undefined, operation: { ...RUNNING, kind: 'rollback' } }, running({ target: { kind: 'empty' } })],
  ])('the record %j is migrated', (old, expected) => {
    expect(recordOf(old)).toMatchObject(expected)
  })

  test('a rollback with no revision, of a stack that has a good one, is damage and not a delete', () => {
    expect(() => recordOf({ operation: { ...RUNNING, kind: 'rollback' } })).toThrow(StateDamaged)
  })

  const INSTANCE = {
    key: 'k',
    path: 'a',
    parent: '',
    kind: 'object',
    type: 'T',
    declaredType: 'T',
    physicalName: 'n',
    born: 1,
    ownership: 'own',
    id: '',
    ready: false,
    action: 'CREATE',
    status: 'FAILED',
    reason: '',
    requires: [],
    pins: [],
    deletionPolicy: 'Delete',
    hooks: [],
  }
  const doubt = { since: 1, searchedAt: 2 }

  test.each([
    [{}, { phase: 'planned', createdIn: 1 }],
    [
      { intended: true, doubt },
      { phase: 'intended', lateCreate: doubt },
    ],
    [{ intended: true, unanswered: true }, { phase: 'requested' }],
    [
      { intended: true, id: 'x', broken: true },
      { phase: 'building', failed: true },
    ],
    [{ kind: 'composite', id: 'k' }, { phase: 'planned' }],
    [
      {
        id: 'x',
        ready: true,
        left: ['size'],
        owedHook: 'post-create',
        heard: ['s'],
        timing: { serial: 1, startedAt: 7 },
      },
      { phase: 'ready', unreverted: ['size'], pendingHook: 'post-create', signalIds: ['s'], createdAt: 7 },
    ],
  ])('the instance %j is migrated', (old, expected) => {
    expect(readState(new Map([['path/a', JSON.stringify([{ ...INSTANCE, ...old }])]])).all()).toMatchObject([expected])
  })

  test('its events stay before the new ones, until 1,000 have come after them', async () => {
    const world = new World()
    world.documents.set('events', JSON.stringify([{ time: 1, path: '', status: 'CREATE_COMPLETE', reason: 'old' }]))
    world.crash()
    await world.give(values(1)).settle()
    const [old, next] = new StoredStack(world.documents).events()
    expect([old, next]).toMatchObject([{ reason: 'old', sequence: 1 }, { sequence: 201 }])
    await world.give(values(600, 'b')).settle()
    expect(world.documents.has('events')).toBe(false)
  })
})

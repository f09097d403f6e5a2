import { expect, test } from 'vitest'
import { Failure } from '../../../src/engine/model/failure.ts'
import { Secret } from '../../../src/hot/value/value.ts'
import { inputOf } from '../../../testbed/engine/engine.ts'
import { World } from '../../../testbed/engine/world.ts'

const toy =
  (kind: string) =>
  (properties = {}, more = {}) => ({ type: `Toy::${kind}`, properties, ...more })
const [volume, net, server] = [toy('volume'), toy('net'), toy('server')]

async function after(policy: object, ...revisions: object[]) {
  const world = new World(policy)
  for (const resources of revisions) await world.give({ resources }).settle()
  return world
}

test('a retry remembers that data has been deleted, and is not rolled back either', async () => {
  const world = await after({ rollbackOnFailure: true }, { disk: volume({ zone: 'a' }), net: net() })
  world.cloud.create('port', 'stranger', { net: world.ids.net })
  await world.give({ resources: { disk: volume({ zone: 'b' }) } }).settle()
  const { disk } = world.ids
  expect((await world.annotate('retry').settle()).stackStatus).toBe('UPDATE_FAILED')
  expect(world.ids.disk).toBe(disk)
})

test('rolling back from an invalid revision stops at the last good one', async () => {
  const world = await after({}, { net: net() }, { net: net(), disk: volume() }, { net: { type: 'Toy::nett' } })
  const { ids } = world
  expect((await world.annotate('rollback').settle()).stackStatus).toBe('ROLLBACK_COMPLETE')
  expect([world.ids, world.mismatches()]).toEqual([ids, []])
})

test('a snapshot is taken before an update that arrives with it', async () => {
  const world = await after({}, { disk: volume({ zone: 'a' }) })
  world.thing('disk').fields.contents = 'precious'
  await world
    .annotate('snapshot', 'before')
    .give({ resources: { disk: volume({ zone: 'b' }) } })
    .settle()
  expect([...world.cloud.snapshots.values()]).toEqual(['precious'])
})

test('replacing one resource does not rebuild another that a rollback left as it was', async () => {
  const failing = { last: net({ name: 'forbidden' }, { depends_on: 'server' }) }
  const revision = (image: string) => ({ server: server({ image }), net: net() })
  const world = await after({ rollbackOnFailure: true }, revision('cirros'), { ...revision('debian'), ...failing })
  await world.annotate('mark-unhealthy', 'net').settle()
  expect(world.thing('server').fields.image).toBe('image-2')
})

test('a retry that falls due while the stack is looking at its jobs is not lost', async () => {
  const world = await after({}, { net: net() })
  const port = world.cloud.create('port', 'stranger', { net: world.ids.net })
  await world.set({ deleting: true }).until(({ readiness }) => readiness.reason === 'ProgressingWithRetry')
  await world.pass(500)
  world.cloud.delete(port)
  // A real timer can fire a millisecond early, and the millisecond then turns between two readings.
  const now = world.clock.now.bind(world.clock)
  let early = 2
  world.clock.now = () => now() - Number(early-- > 0)
  expect((await world.settle()).released).toBe(true)
})

test('rolling back a rename by adoption gives the object its old name, and a retry the new one', async () => {
  const world = await after({}, { old: volume() })
  const id = world.ids.old!
  await world
    .set({ input: inputOf({ resources: { new: volume() } }), policy: { adopt: new Map([['new', id]]) } })
    .settle()
  await world.annotate('rollback').settle()
  expect(world.ids).toEqual({ old: id })
  await world.annotate('retry').settle()
  expect([world.ids, world.cloud.log]).toEqual([{ new: id }, [`create ${id}`]])
})

test('a mark does not undo a cancel', async () => {
  const world = await after({}, { net: net(), disk: volume() })
  await world.give({ resources: { net: net(), server: server({ boot: 100 }) } }).pass(5000)
  await world.annotate('cancel').settle()
  await world.annotate('mark-unhealthy', 'net').pass(600_000)
  expect([world.view.readiness.reason, world.cloud.ofKind('volume').length]).toEqual(['Cancelled', 1])
})

test('a failure after a requested rollback does not let retryInterval undo it', async () => {
  const world = await after(
    { retryIntervalMillis: 60_000 },
    { net: net({ name: 'good', cidr: 'a' }) },
    { net: net({ name: 'bad', cidr: 'a' }) },
  )
  await world.annotate('rollback').settle()
  const blocker = world.cloud.create('port', 'stranger', { net: world.ids.net })
  await world.annotate('mark-unhealthy', 'net').settle()
  world.cloud.delete(blocker)
  await world.pass(600_000)
  expect(world.cloud.ofKind('net').map(({ fields }) => fields.name)).toEqual(['good'])
})

test('a delete that was cancelled at its hook leaves the resource as it was', async () => {
  const extras = { environments: ['resource_registry: {resources: {disk: {hooks: [pre-delete]}}}'] }
  const world = new World()
  for (const resources of [{ disk: volume() }, {}]) await world.give({ resources }, extras).settle()
  await world.annotate('cancel').settle()
  const view = await world.give({ resources: { disk: volume() } }, extras).settle()
  expect(view.resources).toMatchObject([{ status: 'CREATE_COMPLETE', physicalId: 'volume-1' }])
})

test('a mark is acted on while a new revision waits for a name that the cloud lacks', async () => {
  const world = await after({}, { net: net() }, { net: net(), server: server({ image: 'absent' }) })
  await world.annotate('mark-unhealthy', 'net').pass(60_000)
  expect([world.ids, world.view.readiness.reason]).toEqual([{ net: 'net-2' }, 'Invalid'])
})

test('rollbackOnFailure waits while the stack is paused', async () => {
  const resources = { disk: volume(), server: server({ flavor: 'impossible', boot: 20 }) }
  const world = new World({ rollbackOnFailure: true, requireApproval: 'Destructive' }).give({ resources })
  await world.pass(5000)
  await world.set({ policy: { paused: true } }).pass(600_000)
  expect(world.cloud.things.size).toBe(2)
  expect((await world.set({ policy: { paused: false } }).settle()).stackStatus).toBe('ROLLBACK_COMPLETE')
})

test('retry works as soon as the failure shows', async () => {
  const world = new World().give({ resources: { net: net({ cidr: 'a' }), server: server({ boot: 25 }) } })
  const blocker = world.cloud.create('net', 'stranger', { cidr: 'a' })
  await world.until(({ failure }) => failure)
  world.cloud.delete(blocker)
  expect((await world.annotate('retry').settle()).readiness.reason).toBe('Succeeded')
})

test('a failed snapshot stalls, since retryInterval does not repeat it', async () => {
  const world = await after({ retryIntervalMillis: 60_000 }, { disk: volume() })
  world.cloud.snapshots.set = () => {
    throw new Failure('Quota', 'no room for backups')
  }
  expect(await world.annotate('snapshot', 'full').settle()).toMatchObject({
    stackStatus: 'SNAPSHOT_FAILED',
    readiness: { reason: 'Failed' },
  })
})

test('a cancel while the input is awaited applies to that input', async () => {
  const world = new World().set({ notReady: { reason: 'DependencyNotReady', message: 'base is not Ready' } })
  await world.pass(1000)
  const { generation } = world.annotate('cancel').desired
  world.desired = { ...world.desired, generation: generation - 1 }
  const view = await world.set({ notReady: undefined, input: inputOf({ resources: { net: net() } }) }).settle()
  expect([view.readiness.reason, world.cloud.log]).toEqual(['Cancelled', []])
})

test('cancel withdraws a mark that awaits approval', async () => {
  const world = await after({}, { disk: volume() })
  await world.annotate('mark-unhealthy', 'disk').settle()
  expect(await world.annotate('cancel').settle()).toMatchObject({
    readiness: { reason: 'Succeeded' },
    resources: [{ status: 'CREATE_COMPLETE' }],
  })
})

test('a plan reports a change that would be refused, before anything is changed', async () => {
  const world = await after(
    { requireApproval: 'Destructive' },
    { disk: volume({ size: 2 }) },
    { disk: volume({ size: 1 }), net: net() },
  )
  expect(world.view.failure).toMatchObject({ path: 'disk', message: 'Shrinking is not supported' })
  expect(world.cloud.log).toEqual(['create volume-1'])
})

test('a parameter that becomes hidden is masked in what was built from it', async () => {
  const template = (hidden: boolean) => ({
    parameters: { word: { type: 'string', hidden, default: 'hunter2xyz' } },
    resources: {
      net: net({ name: { get_param: 'word' } }),
      copy: { type: 'OS::Heat::Value', properties: { value: { get_attr: ['net', 'name'] } } },
    },
    outputs: { copy: { value: { get_attr: ['copy', 'value'] } } },
  })
  const world = new World()
  for (const hidden of [false, true]) await world.give(template(hidden)).settle()
  expect(world.view.outputs?.get('copy')).toEqual(new Secret('hunter2xyz'))
})

test('disabling drift detection forgets what it found', async () => {
  const drift = (mode: 'Detect' | 'Disabled') => ({ drift: { mode, intervalMillis: 600_000 } })
  const world = await after(drift('Detect'), { net: net({ name: 'a' }) })
  world.thing('net').fields.name = 'b'
  expect((await world.annotate('check').settle()).drift).toHaveLength(1)
  expect((await world.set({ policy: drift('Disabled') }).settle()).drift).toBeUndefined()
})

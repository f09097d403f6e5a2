import { describe, expect, test } from 'vitest'
import { site } from '../../../testbed/engine/site.ts'
import { builtFrom, nested, net, UNSTATED, volume } from '../../../testbed/engine/templates.ts'
import { World } from '../../../testbed/engine/world.ts'

const withDisk = (size = 1) => ({ resources: { disk: volume({ size }) } })
const adopting = (id: string) => ({ ...UNSTATED, adopt: new Map([['disk', id]]) })
const objectIds = (world: World) =>
  world.view.resources
    .filter(({ type }) => type.startsWith('Toy::'))
    .map(({ path, physicalId }) => [path, physicalId])
    .toSorted()

describe('adoption', () => {
  test("of a live stack's object is Invalid", async () => {
    const first = await builtFrom([withDisk()])
    const second = first.neighbour({ name: 'second' }, adopting(first.ids.disk!))
    const { readiness } = await second.give(withDisk()).settle()
    expect(readiness).toMatchObject({
      reason: 'Invalid',
      message: expect.stringContaining('belongs to the HeatStack toy'),
    })
    await second.set({ deleting: true }).settle()
    expect(first.mismatches()).toEqual([])
  })

  test('of an object that the stack keeps under another path is Invalid', async () => {
    const world = await builtFrom([withDisk()])
    world.set({ policy: { adopt: new Map([['copy', world.ids.disk!]]) }, input: undefined })
    const { readiness } = await world.give({ resources: { disk: volume({ size: 1 }), copy: volume() } }).settle()
    expect(readiness).toMatchObject({ reason: 'Invalid', message: expect.stringContaining('also has as "disk"') })
  })

  test('that a crash interrupts has marked its object by the time that it completes', async () => {
    const world = new World(UNSTATED)
    const id = world.cloud.create('volume', 'stranger', { size: 1 })
    world.fault = (operation) => (operation === 'PUT' && world.crashes === 0 ? 'crash before' : undefined)
    world.set({ policy: { adopt: new Map([['disk', id]]) } }).give(withDisk())
    await world.until(({ stackStatus }) => stackStatus === 'CREATE_COMPLETE')
    expect([world.crashes, world.thing('disk').marker]).toEqual([1, expect.stringContaining('_')])
  })

  test('ends when the former owner has put its marker back', async () => {
    const first = await builtFrom([withDisk()])
    const { id, marker } = first.thing('disk')
    const second = first.neighbour({ name: 'second', cluster: 'two' }, adopting(id))
    await second.annotate('approve', (await second.give(withDisk()).settle()).plan!.id).settle()
    first.thing('disk').marker = marker
    await second.set({ deleting: true, policy: { deletionPolicy: 'Delete' } }).settle()
    expect(first.mismatches()).toEqual([])
  })

  test("by dropping the external_id of a live stack's object is Invalid", async () => {
    const first = await builtFrom([withDisk()])
    const second = first.neighbour({ name: 'second' })
    await second.give({ resources: { disk: { type: 'Toy::volume', external_id: first.ids.disk } } }).settle()
    expect((await second.give(withDisk()).settle()).readiness.reason).toBe('Invalid')
    await second.set({ deleting: true }).settle()
    expect(first.mismatches()).toEqual([])
  })

  test.each(['one', 'two'])(
    'inside a group of unknown size takes nothing from a stack of cluster %s',
    async (cluster) => {
      const first = await builtFrom([withDisk()])
      const second = first.neighbour({ name: 'second', cluster }, { adopt: new Map([['group/1', first.ids.disk!]]) })
      const group = {
        type: 'OS::Heat::ResourceGroup',
        properties: { count: { get_attr: ['net', 'name'] }, resource_def: volume() },
      }
      expect((await second.give({ resources: { net: net({ name: '2' }), group } }).settle()).readiness.reason).toBe(
        'Failed',
      )
      await second.set({ deleting: true }).settle()
      expect(first.mismatches()).toEqual([])
    },
  )

  test('that state in format 1 made, of an object with the key of a stack that is gone, still holds', async () => {
    const world = new World()
    const id = world.cloud.create('volume', 'stranger', { size: 1 })
    await world
      .set({ policy: adopting(id) })
      .give(withDisk())
      .settle()
    const [{ marker, adoptedAt: _, ...stored }] = JSON.parse(world.documents.get('path/disk')!)
    world.documents.set('path/disk', JSON.stringify([stored]))
    world.thing('disk').marker = '0e2f4b6a-1111-4222-8333-444455556666'
    world.crash()
    await world.pass(5000)
    expect(world.thing('disk').marker).toBe(marker)
  })

  test('of all that an abandoned stack has leaves the adopter their owner, through a prune of its own', async () => {
    const first = await builtFrom(site(), { deletionPolicy: 'Abandon' })
    const adopt = new Map(objectIds(first) as [string, string][])
    await first.set({ deleting: true }).settle()
    const second = first.neighbour({ name: 'second' }, { adopt, deletionPolicy: 'Abandon' })
    await second.give(...site()).settle()
    await second.set({ deleting: true }).settle()
    await second
      .recreate()
      .set({ deleting: true, policy: { deletionPolicy: 'Delete' } })
      .until(({ released }) => released)
    expect(first.cloud.things.size).toBe(0)
  })

  test('that never completes does not give the object back to the path that lost it', async () => {
    const first = await builtFrom([withDisk()])
    const id = first.ids.disk!
    const second = first.neighbour({ name: 'second', cluster: 'two' }, adopting(id))
    const { plan } = await second.give(withDisk()).settle()
    await second.annotate('approve', plan!.id).settle()
    const { marker } = first.thing('disk')

    const failing = net({ name: 'forbidden' }, { depends_on: 'again' })
    const waiting = await first
      .set({ policy: { adopt: new Map([['again', id]]) }, input: undefined })
      .give({ resources: { again: volume(), failing } })
      .settle()
    if (waiting.plan) await first.annotate('approve', waiting.plan.id).settle()
    expect(first.view.stackStatus).toBe('UPDATE_FAILED')
    await first.set({ deleting: true, policy: { deletionPolicy: 'Delete' } }).until(({ released }) => released)
    expect(first.cloud.things.get(id)?.marker).toBe(marker)
  })

  test('by two stacks at once leaves at most one owner', async () => {
    const first = new World()
    const id = first.cloud.create('volume', 'stranger', { size: 1 })
    const second = first.neighbour({ name: 'second' }, adopting(id)).give(withDisk())
    await first
      .set({ policy: adopting(id) })
      .give(withDisk())
      .settle()
    await second.settle()
    expect([first, second].filter(({ ids }) => ids.disk === id).length).toBeLessThan(2)
  })

  test("of an unknown stack's object waits, and then that stack neither changes nor deletes it", async () => {
    const first = await builtFrom([withDisk()])
    const id = first.ids.disk!
    const second = first.neighbour({ name: 'second', cluster: 'two' }, { ...adopting(id), requireApproval: 'Never' })
    const { readiness, plan } = await second.give(withDisk()).settle()
    expect(readiness).toMatchObject({ reason: 'AwaitingApproval', message: expect.stringContaining('does not know') })
    await second.annotate('approve', plan!.id).settle()

    expect((await first.annotate('check').settle()).drift).toMatchObject([{ path: 'disk', kind: 'Taken' }])
    expect((await first.give(withDisk(2)).settle()).failure?.message).toContain(`another stack has taken ${id}`)
    await first.set({ deleting: true }).settle()
    expect(first.events.map(({ reason }) => reason)).toContain(`${id} left as it is: another stack has taken it`)
    expect(second.thing('disk').fields.size).toBe(1)
    await second.set({ deleting: true }).settle()
    expect(first.cloud.things.size).toBe(0)
  })

  test('marks the object, and a rollback takes the marker off again', async () => {
    const world = await builtFrom([{ resources: { net: net() } }])
    const id = world.cloud.create('volume', 'stranger', { size: 1 })
    await world
      .set({ policy: adopting(id), input: undefined })
      .give({ resources: { net: net(), disk: volume() } })
      .settle()
    expect(world.thing('disk').marker).toMatch(/^[\w-]{36}_\w{20}$/)
    await world.annotate('rollback').settle()
    expect(world.cloud.things.get(id)?.marker).toBe('stranger')
  })

  test("of an abandoned stack's object needs no approval, and that stack's delete then spares it", async () => {
    const first = await builtFrom([withDisk()], { deletionPolicy: 'Abandon' })
    const id = first.ids.disk!
    await first.set({ deleting: true }).settle()
    const second = first.neighbour({ name: 'second' }, adopting(id))
    expect((await second.give(withDisk()).settle()).readiness.reason).toBe('Succeeded')
    await first
      .recreate()
      .set({ deleting: true, policy: { deletionPolicy: 'Delete' } })
      .until(({ released }) => released)
    expect(second.mismatches()).toEqual([])
  })
})

describe('the same stack in a new cluster', () => {
  async function twins(given = site({ count: 2 })) {
    const old = await builtFrom(given)
    const fresh = old.neighbour({ cluster: 'two' }, { ...UNSTATED, requireApproval: 'Never' })
    return { old, fresh, view: await fresh.give(...given).settle() }
  }

  test('creates nothing, says what a claim would lose, and can be deleted without harm', async () => {
    const { old, fresh, view } = await twins()
    expect(view.readiness.reason).toBe('StateLost')
    expect(view.readiness.message).toMatch(/of password are lost.*claim=uid-2.*start-over=uid-2/)
    expect((await fresh.annotate('claim', 'uid-1').settle()).requests.get('claim')?.result).toBe('Refused')
    await fresh.set({ deleting: true }).settle()
    expect(old.cloud.log).toEqual([])
  })

  test('takes the objects back by path on a claim, and the old cluster then leaves all of them alone', async () => {
    const { old, fresh } = await twins()
    const { readiness, requests } = await fresh.annotate('claim', fresh.owner).settle()
    expect([readiness.reason, requests.get('claim')?.message]).toEqual([
      'Succeeded',
      expect.stringContaining('password'),
    ])
    expect(objectIds(fresh)).toEqual(objectIds(old))
    await old.set({ deleting: true }).settle()
    expect([old.view.released, old.cloud.log]).toEqual([true, []])

    expect((await fresh.give(...site({ count: 1 })).settle()).readiness.reason).toBe('AwaitingApproval')
    await fresh.set({ deleting: true }).settle()
    expect(old.cloud.things.size).toBe(0)
  })

  test('claims the members of a scaling group under the names that they have', async () => {
    const files = { 'member.yaml': nested({ disk: volume() }) }
    const sized = (min_size: number): Parameters<World['give']> => [
      {
        resources: {
          pool: {
            type: 'OS::Heat::AutoScalingGroup',
            properties: { min_size, max_size: 5, resource: { type: 'member.yaml' } },
          },
        },
      },
      { files },
    ]
    const old = await builtFrom(sized(3))
    const fresh = old.neighbour({ cluster: 'two' }).give(...sized(1))
    await fresh.annotate('claim', fresh.owner).settle()
    expect(objectIds(fresh)).toEqual(objectIds(old))
    await fresh.give(...sized(4)).settle()
    expect([fresh.mismatches(), old.cloud.things.size]).toEqual([[], 4])
  })

  test('builds anew on start-over, and reports the others without touching them', async () => {
    const { old, fresh } = await twins([withDisk(), { files: {} }])
    expect((await fresh.annotate('start-over', fresh.owner).settle()).readiness.reason).toBe('Succeeded')
    expect((await fresh.annotate('check').settle()).requests.get('check')?.message).toContain(old.ids.disk)
    await fresh.set({ deleting: true }).settle()
    expect([...old.cloud.things.keys()]).toEqual([old.ids.disk])
  })

  test('still holds after a rollback and a new revision', async () => {
    const { old, fresh } = await twins([withDisk(), { files: {} }])
    await fresh.annotate('rollback').settle()
    expect([(await fresh.give(withDisk(2)).settle()).readiness.reason, old.cloud.log]).toEqual(['StateLost', []])
  })

  test('finds the members of a scaling group that may be empty', async () => {
    const pool = (min_size: number) => ({
      resources: {
        pool: { type: 'OS::Heat::AutoScalingGroup', properties: { min_size, max_size: 5, resource: volume() } },
      },
    })
    const old = await builtFrom([pool(2)])
    const fresh = old.neighbour({ cluster: 'two' })
    expect((await fresh.give(pool(0)).settle()).readiness.reason).toBe('StateLost')
    await fresh.annotate('claim', fresh.owner).settle()
    expect(objectIds(fresh)).toEqual(objectIds(old))
  })

  test('leaves the old cluster no drift to correct', async () => {
    const nets = (zone: string) => ({ resources: { kept: net(), replaced: net({ zone }) } })
    const { old, fresh } = await twins([nets('a'), { files: {} }])
    await fresh.annotate('claim', fresh.owner).settle()
    await fresh.annotate('approve', (await fresh.give(nets('b')).settle()).plan!.id).settle()
    await old.set({ policy: { drift: { mode: 'Correct', intervalMillis: 60_000 } } }).pass(300_000)
    expect(fresh.mismatches()).toEqual([])
  })

  test('does not hold for objects that adopt names', async () => {
    const old = await builtFrom([withDisk()])
    const fresh = old.neighbour({ cluster: 'two' }, adopting(old.ids.disk!))
    expect((await fresh.give(withDisk()).settle()).readiness.reason).toBe('Succeeded')
    expect(fresh.ids).toEqual(old.ids)
  })

  test('takes charge from a backup, after which the original deletes nothing', async () => {
    const old = await builtFrom(site())
    await old.annotate('snapshot', 'monday').settle()
    await old.pass(1000)
    const copy = old.neighbour({ cluster: 'two' })
    for (const [key, text] of old.documents) copy.documents.set(key, text)
    await copy
      .recreate('restored')
      .give(...site())
      .pass(5000)
    await old.set({ deleting: true }).settle()
    expect([copy.view.readiness.reason, old.cloud.log, old.cloud.snapshots.size]).toEqual(['Succeeded', [], 2])
  })
})

describe('a request that lands after the last timed search', () => {
  async function withLostRequest() {
    const world = new World()
    let lost = false
    world.fault = (operation) => (operation === 'POST' && !lost && (lost = true) ? 'crash before' : undefined)
    await world.give({ resources: { net: net() } }).settle()
    const { marker } = world.thing('net')
    await world.pass(3_600_000)
    return { world, land: () => world.cloud.create('net', marker, {}) }
  }

  test('has its object removed by a drift check', async () => {
    const { world, land } = await withLostRequest()
    land()
    await world.annotate('check').settle()
    expect(world.mismatches()).toEqual([])
  })

  test('has its object removed by the delete, although the resource left the template long before', async () => {
    const { world, land } = await withLostRequest()
    await world.give({}).settle()
    await world.pass(3_600_000)
    world.left.add(land())
    await world.set({ deleting: true }).settle()
    expect(world.cloud.things.size).toBe(0)
  })

  test('is no reason to delete a copy of an object whose request was answered', async () => {
    const world = await builtFrom([{ resources: { net: net() } }])
    const copy = world.cloud.create('net', world.thing('net').marker, {})
    world.left.add(copy)
    expect((await world.annotate('check').settle()).requests.get('check')?.message).toContain(copy)
    await world.set({ deleting: true }).settle()
    expect([...world.cloud.things.keys()]).toEqual([copy])
  })
})

test('a cloud with the same ids at another Keystone is not taken for one whose objects are gone', async () => {
  const world = await builtFrom([withDisk()])
  expect(
    (
      await world
        .set({ cloud: world.access({ authURL: 'alias' }) })
        .give(withDisk(2))
        .settle()
    ).readiness.reason,
  ).toBe('Succeeded')
  const clone = new World().access({ authURL: 'clone' })
  const elsewhere = {
    ...clone,
    connect: async (signal: AbortSignal) => ({
      ...(await clone.connect(signal)),
      cloud: { call: async () => undefined as never },
    }),
  }
  expect((await world.set({ cloud: elsewhere, deleting: true }).settle()).readiness.reason).toBe('CloudChanged')
})

test('an interrupted create does not delete the volume that a claimant has since retained', async () => {
  const template = { resources: { disk: volume({}, { deletion_policy: 'Retain' }) } }
  const old = new World(UNSTATED).give(template)
  await old.until(() => old.ids.disk)
  await old.annotate('cancel').settle()
  const claimant = old.neighbour({ cluster: 'two' }, UNSTATED)
  await claimant.give(template).settle()
  await claimant.annotate('claim', claimant.owner).settle()
  const { disk } = claimant.ids
  await claimant.set({ deleting: true }).settle()
  await old.set({ deleting: true }).settle()
  expect([...old.cloud.things.keys()]).toEqual([disk])
})

test('a stack that was abandoned before a rollback could start applies its input when it is taken back', async () => {
  const world = await builtFrom([withDisk()])
  const changed = { resources: { disk: volume({ size: 1 }), net: net() } }
  world.set({ policy: { requireApproval: 'Always' } })
  await world.give(changed).settle()
  await world
    .annotate('rollback')
    .set({ deleting: true, deletion: { orphan: true }, policy: { requireApproval: undefined } })
    .settle()
  const { readiness } = await world.recreate().give(changed).settle()
  expect([readiness.reason, Object.keys(world.ids).toSorted()]).toEqual(['Succeeded', ['disk', 'net']])
})

describe('an object that its new owner has retained', () => {
  const retained = { resources: { disk: volume({ size: 1 }, { deletion_policy: 'Retain' }) } }
  const TAKERS: Record<string, (old: World) => Promise<World>> = {
    async 'a claim'(old) {
      const taker = old.neighbour({ cluster: 'two' })
      await taker.give(retained).settle()
      await taker.annotate('claim', taker.owner).settle()
      return taker
    },
    async 'an approved adoption'(old) {
      const taker = old.neighbour({ name: 'second', cluster: 'two' }, adopting(old.ids.disk!))
      await taker.annotate('approve', (await taker.give(retained).settle()).plan!.id).settle()
      return taker
    },
    async 'a restored backup'(old) {
      await old.pass(1000)
      const taker = old.neighbour({ cluster: 'two' })
      for (const [key, text] of old.documents) taker.documents.set(key, text)
      await taker.recreate('restored').give(retained).pass(5000)
      return taker
    },
  }

  test.each(Object.keys(TAKERS))(
    'after %s is not deleted by its former owner, and anyone may adopt it',
    async (how) => {
      const old = await builtFrom([withDisk()])
      const id = old.ids.disk!
      await (await TAKERS[how]!(old)).set({ deleting: true }).settle()
      await old.set({ deleting: true }).settle()
      expect([...old.cloud.things.keys()]).toEqual([id])

      const namesake = old.neighbour({ cluster: 'three' })
      expect((await namesake.give(withDisk()).settle()).readiness.reason).toBe('Succeeded')
      const heir = old.neighbour({ name: 'heir', cluster: 'three' }, adopting(id))
      expect((await heir.give(withDisk()).settle()).readiness.reason).toBe('Succeeded')
      await heir.set({ deleting: true }).settle()
      expect([...old.cloud.things.keys()]).toEqual([namesake.ids.disk])
    },
  )

  test('is reported as retained, not as taken, after a crash just as its marker went', async () => {
    const taker = await TAKERS['a claim']!(await builtFrom([withDisk()]))
    const id = taker.ids.disk
    taker.fault = (operation) => (operation === 'PUT' && taker.crashes === 0 ? 'crash after' : undefined)
    await taker.set({ deleting: true }).settle()
    expect([taker.crashes, taker.events.map(({ reason }) => reason)]).toEqual([
      1,
      expect.arrayContaining([`${id} retained`]),
    ])
  })
})

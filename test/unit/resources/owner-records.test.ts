import { expect, test } from 'vitest'
import type { Harness } from '../../../testbed/engine/engine.ts'
import { echo } from '../../lab/catalogue/rows/mistral.ts'
import { resource } from '../../lab/catalogue/shorthand.ts'
import { sharedProject } from './shared-project.ts'

const database = resource('Trove::Instance', { flavor: 'm1.tiny', size: 1, name: 'orders' })
const DATABASE = { resources: { subject: database } }
const RETAINED = { resources: { subject: { ...database, deletion_policy: 'Retain' } } }
const SCOPES = 'address-scopes'

const BASE = {
  template: resource('Magnum::ClusterTemplate', { coe: 'kubernetes', image: 'cirros', external_network: 'public' }),
  create: echo('created'),
  remove: echo('deleted'),
}

const SUBJECTS: Record<string, (base: Record<string, string>) => object> = {
  'a database': () => database,
  'a database cluster': () =>
    resource('Trove::Cluster', {
      datastore_type: 'mariadb',
      datastore_version: '10.4',
      instances: [{ flavor: 'm1.tiny', volume_size: 1 }],
    }),
  'a Kubernetes cluster': ({ template }) => resource('Magnum::Cluster', { cluster_template: template }),
  'a lease': () =>
    resource('Blazar::Lease', {
      name: 'night',
      start_date: '2130-01-31 21:00',
      end_date: '2130-02-01 06:00',
      reservations: [{ resource_type: 'physical:host', min: 1, max: 1 }],
    }),
  'a container': () => resource('Zun::Container', { image: 'nginx' }),
  'an external resource': ({ create, remove }) =>
    resource('Mistral::ExternalResource', { actions: { CREATE: { workflow: create }, DELETE: { workflow: remove } } }),
}

function project() {
  const shared = sharedProject()
  const { store, hooks } = shared.simulator
  return {
    ...shared,
    records: () => store.list('network', SCOPES),
    databases: () => store.list('database', 'instances'),
    /** Gives the way to end it. */
    refuse(answer: number, only?: string) {
      const hook = ({ method, path }: { method: string; path: string }) =>
        path.startsWith(SCOPES) && method === (only ?? method) ? { answer } : undefined
      hooks.add(hook)
      return () => hooks.delete(hook)
    },
  }
}

async function claim(stack: Harness, template: object) {
  expect((await stack.apply(template)).readiness.reason).toBe('StateLost')
  return stack.request('claim')
}

test.for(Object.keys(SUBJECTS))('a delete in the old cluster leaves %s that a new one has claimed', async (title) => {
  const { simulator, open, records } = project()
  const [base, first, second] = [open(), open('web'), open('web')]
  expect((await base.apply({ resources: BASE })).failure).toBeUndefined()
  const before = simulator.census()
  const template = { resources: { subject: SUBJECTS[title]!(base.ids) } }
  expect((await first.apply(template)).readiness.reason).toBe('Succeeded')
  expect(records()).toEqual([])

  expect((await claim(second, template)).readiness.reason).toBe('Succeeded')
  const claimed = simulator.census()
  expect(await first.drift()).toMatchObject([{ path: 'subject', kind: 'Taken' }])
  expect((await first.delete()).released).toBe(true)
  expect([simulator.census(), await second.drift()]).toEqual([claimed, []])
  expect((await second.delete()).released).toBe(true)
  expect(simulator.census()).toEqual(before)
})

test('the old cluster neither replaces a claimed database nor deletes what was claimed with it', async () => {
  const { simulator, open } = project()
  const [first, second] = [open('web'), open('web')]
  const template = { resources: { subject: database, group: resource('Nova::ServerGroup') } }
  await first.apply(template)
  await claim(second, template)
  const claimed = simulator.census()
  expect((await first.apply(DATABASE)).failure).toBeUndefined()
  const elsewhere = resource('Trove::Instance', { ...database.properties, availability_zone: 'two' })
  expect((await first.apply({ resources: { subject: elsewhere } })).failure?.message).toContain('has taken')
  expect(simulator.census()).toEqual(claimed)
})

test('a database that is claimed, retained and adopted has one record, until it is deleted', async () => {
  const { open, records, databases } = project()
  const [first, second, third, heir] = [open('web'), open('web'), open('web'), open('heir')]
  await first.apply(DATABASE)
  const adopt = new Map(Object.entries(first.ids))
  await claim(second, DATABASE)
  await claim(third, RETAINED)
  for (const stack of [third, second, first]) expect((await stack.delete()).released).toBe(true)
  expect([databases().length, records().length]).toEqual([1, 1])
  expect((await heir.apply(DATABASE, { policy: { adopt } })).readiness.reason).toBe('Succeeded')
  await heir.delete()
  expect([databases(), records()]).toEqual([[], []])
})

test('a backup that is restored takes the database from the original', async () => {
  const { open, restore, databases, records } = project()
  const first = open('web')
  await first.apply(DATABASE)
  const second = await restore('web', first)
  // A check comes after the markers are brought up to date.
  expect(await second.drift()).toEqual([])
  await first.delete()
  expect(databases()).toHaveLength(1)
  await second.delete()
  expect([databases(), records()]).toEqual([[], []])
})

test('adopting a database takes it from the stack whose generated name it has', async () => {
  const { open, databases } = project()
  const [first, second] = [open('web'), open('web')]
  const template = { resources: { subject: resource('Trove::Instance', { flavor: 'm1.tiny', size: 1 }) } }
  await first.apply(template)
  await second.apply(template, { policy: { adopt: new Map(Object.entries(first.ids)) } })
  await first.delete()
  expect(databases()).toHaveLength(1)
})

test('a delete in another cluster leaves a database that has been adopted', async () => {
  const { open, records, databases } = project()
  const [first, heir] = [open('web'), open('heir')]
  await first.apply(DATABASE)
  const adopt = new Map(Object.entries(first.ids))
  expect((await heir.apply(DATABASE, { policy: { adopt } })).readiness.reason).toBe('Succeeded')
  await first.delete()
  expect(databases()).toHaveLength(1)
  await heir.delete()
  expect([databases(), records()]).toEqual([[], []])
})

test("a database that was nobody's has no record once the stack that adopted it lets it go", async () => {
  const { open, records, databases } = project()
  const [first, heir] = [open('web'), open('heir')]
  await first.apply(RETAINED)
  const adopt = new Map(Object.entries(first.ids))
  await first.delete()
  expect((await heir.apply(RETAINED, { policy: { adopt } })).readiness.reason).toBe('Succeeded')
  await heir.delete()
  expect([databases().length, records()]).toEqual([1, []])
})

test('a claim that is rolled back gives the database back, and leaves no record', async () => {
  const { open, records, databases } = project()
  const [first, second] = [open('web'), open('web')]
  await first.apply(DATABASE)
  const broken = { ...resource('Heat::TestResource', { fail: true }), depends_on: 'subject' }
  await claim(second, { resources: { subject: database, broken } })
  expect(records()).toHaveLength(1)
  await second.delete()
  expect([databases().length, records(), await first.drift()]).toEqual([1, [], []])
})

test('a claim that cannot be recorded fails with the cause, and a retry records it', async () => {
  const { open, records, refuse } = project()
  const [first, second] = [open('web'), open('web')]
  await first.apply(DATABASE)
  const allow = refuse(403, 'POST')
  expect((await claim(second, DATABASE)).failure).toMatchObject({
    path: 'subject',
    message: expect.stringMatching(/could not be recorded.*address scope/),
  })
  allow()
  expect((await second.request('retry')).readiness.reason).toBe('Succeeded')
  expect(records()).toHaveLength(1)
})

test('a lost answer makes no second record', async () => {
  const { simulator, open, records } = project()
  const [first, second] = [open('web'), open('web')]
  await first.apply(DATABASE)
  simulator.hooks.add(({ method, path }) =>
    method === 'POST' && path === SCOPES ? { answer: 'drop', effect: 'done' } : undefined,
  )
  expect((await claim(second, DATABASE)).readiness.reason).toBe('Succeeded')
  expect(records()).toHaveLength(1)
})

test.for([403, 404])(
  'a cloud that answers %d for address scopes still checks and deletes a database',
  async (status) => {
    const { open, databases, refuse } = project()
    refuse(status)
    const stack = open('web')
    await stack.apply(DATABASE)
    expect(await stack.drift()).toEqual([])
    expect([(await stack.delete()).released, databases()]).toEqual([true, []])
  },
)

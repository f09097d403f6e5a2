import { expect, test } from 'vitest'
import { DEFAULT_LIMITS } from '../../../src/hot/core/limits.ts'
import { systemClock } from '../../../src/runtime/system-clock.ts'
import { Harness, MemoryStore } from '../../../testbed/engine/engine.ts'

const value = (of: unknown) => ({ type: 'OS::Heat::Value', properties: { value: of } })
const groupOf = (count: number, member: object) => ({
  resources: { group: { type: 'OS::Heat::ResourceGroup', properties: { count, resource_def: member } } },
})
const limits = { ...DEFAULT_LIMITS, stackBytes: 400_000 }

const PAST = 'past the limit of 400000 bytes (stackBytes'
const script = 'x'.repeat(15_000)
const nested = (resources: object) =>
  JSON.stringify({ heat_template_version: '2021-04-16', parameters: { index: { type: 'string' } }, resources })
const member = { type: 'member.yaml', properties: { index: '%index%' } }
const numbered = (text: string) => ({ list_join: ['', [{ get_param: 'index' }, text]] })
const named = <T>(count: number, each: (index: number) => T) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`n${index}`, each(index)]))

test('a group whose members would be too large together is refused before anything is made', async () => {
  const view = await new Harness({ limits }).apply(groupOf(30, value(`%index%${script}`)))
  expect(view.readiness).toMatchObject({ reason: 'Invalid', message: expect.stringContaining(PAST) })
  expect(view.resources).toEqual([])
})

test('a long text counts once, however each member comes by it', async () => {
  const joined = { list_join: ['', [script, 'y']] }
  const files = { 'member.yaml': nested({ one: value(joined) }) }
  for (const each of [value(script), member]) {
    const view = await new Harness({ limits }).apply(groupOf(30, each), { files })
    expect(view.stackStatus).toBe('CREATE_COMPLETE')
  }
})

test.each<[string, object]>([
  ['a text that differs a little', value(numbered(script))],
  ['metadata', { ...value(1), metadata: { note: numbered(script) } }],
  ['a list of many small values', value(Array.from({ length: 75 }, () => ({})))],
  [
    'what a type computes',
    { type: 'OS::Heat::CloudConfig', properties: { cloud_config: { index: { get_param: 'index' }, script } } },
  ],
])('%s counts for each member, wherever it is nested', async (_, one) => {
  const stack = new Harness({ limits })
  const files = { 'member.yaml': nested({ one }) }
  expect((await stack.apply(groupOf(10, member), { files })).failure).toBeUndefined()
  expect((await stack.apply(groupOf(30, member), { files })).failure?.message).toContain(PAST)
  expect((await stack.delete()).stackStatus).toBe('DELETE_COMPLETE')
})

test("a nested template's defaults count for each member", async () => {
  const parameters = {
    index: { type: 'string' },
    big: { type: 'json', default: JSON.stringify(named(100, () => ({}))) },
  }
  const files = { 'member.yaml': JSON.stringify({ heat_template_version: '2021-04-16', parameters }) }
  const { readiness } = await new Harness({ limits }).apply(groupOf(30, member), { files })
  expect(readiness).toMatchObject({ reason: 'Invalid', message: expect.stringContaining(PAST) })
})

test('resources count whatever their values', async () => {
  expect((await new Harness({ limits }).apply(groupOf(300, value(1)))).failure?.message).toContain(PAST)
})

test('a message or a document that a type would blow up to more than 16 MiB is refused', async () => {
  const part = { type: 'OS::Heat::SoftwareConfig', properties: { config: 'x'.repeat(1_000_000) } }
  const parts = Array.from({ length: 1000 }, () => ({ config: { get_resource: 'part' } }))
  let deep: object = Array.from({ length: 60_000 }, () => 1)
  for (let level = 0; level < 150; level++) deep = { deep }
  for (const resources of [
    { part, all: { type: 'OS::Heat::MultipartMime', properties: { parts } } },
    { all: { type: 'OS::Heat::CloudConfig', properties: { cloud_config: deep } } },
  ]) {
    const { failure } = await new Harness().apply(JSON.stringify({ heat_template_version: '2021-04-16', resources }))
    expect(failure).toMatchObject({ path: 'all', message: expect.stringContaining('past the limit of 16777216 bytes') })
  }
})

test("the dependencies that a group's members inherit count before any member is made", async () => {
  const values = named(25, () => value(1))
  const group = { ...groupOf(150, value(1)).resources.group, depends_on: Object.keys(values) }
  const view = await new Harness({ limits }).apply({ resources: { ...values, group } })
  expect(view.failure).toMatchObject({ path: 'group', message: expect.stringContaining(PAST) })
  expect(view.resources.filter(({ path }) => path.startsWith('group/'))).toEqual([])
})

test.each([
  ['known at once', { get_file: 'script' }, 'Invalid'],
  ['read from a resource', { get_attr: ['held', 'value'] }, 'Failed'],
])('outputs that are too large together are refused (%s)', async (_, output, reason) => {
  const template = { resources: { held: value({ get_file: 'script' }) }, outputs: named(30, () => ({ value: output })) }
  const stack = new Harness({ limits: { ...DEFAULT_LIMITS, valueBytes: 100_000 } })
  const { readiness } = await stack.apply(template, { files: { script } })
  expect(readiness).toMatchObject({ reason, message: expect.stringContaining('100000 bytes (valueBytes') })
})

test('a stack that is stopped at any moment stores no failure, and is finished from its state', async () => {
  const template = groupOf(3, value({ list_join: ['-', ['member', '%index%']] }))
  for (let allowed = 0, finished = false; !finished; allowed++) {
    const store = new MemoryStore()
    const due = Promise.withResolvers<void>()
    let yields = 0
    const clock = {
      ...systemClock,
      yield() {
        if (++yields > allowed) due.resolve()
        return systemClock.yield()
      },
    }
    const first = new Harness({ store, clock })
    await Promise.race([first.apply(template), due.promise])
    finished = yields <= allowed
    await first.stack.stop()
    expect([...store.documents.values()].join()).not.toMatch(/FAILED/)
    expect(await new Harness({ store }).apply(template)).toMatchObject({ stackStatus: 'CREATE_COMPLETE' })
  }
})

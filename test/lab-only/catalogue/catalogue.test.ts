import { afterAll, expect, test, vi } from 'vitest'
import type { StackView } from '../../../src/engine/view.ts'
import { catalogue } from '../../../src/resources/catalogue.ts'
import type { Cloud } from '../../../src/resources/cloud.ts'
import { testCloud } from '../../support/cloud.ts'
import { Harness, type HarnessOptions } from '../../support/engine.ts'
import { allRows, type Expected, type Resources, type Row, unique } from './row.ts'
import { isGone, losingCatalogue, type Made } from './watched-catalogue.ts'

// On a busy machine, one of Neutron's router operations can take two minutes.
const STEP_MILLIS = 600_000
vi.setConfig({ maxConcurrency: 8, testTimeout: 4 * STEP_MILLIS })

const rows = await allRows()
const bases = new Map<Resources, { stack: Promise<Harness<Cloud>>; built: Promise<Record<string, string>> }>()
const standIns = new Map<Row['standIn'], Promise<() => Promise<void>>>()
let stacks = 0

async function open(row: Row, options: HarnessOptions<Cloud> = {}) {
  return new Harness<Cloud>({
    name: unique(`rows${++stacks}`),
    cloud: (await testCloud(row.cloud)).access,
    signalUrl: 'https://signals.example',
    policy: { timeoutMillis: STEP_MILLIS },
    ...options,
  })
}

function expectDone({ situation, failure }: StackView, step: string) {
  expect(failure && `${failure.path}: ${failure.message}`, step).toBeUndefined()
  expect(situation, step).toMatchObject({ kind: 'done' })
}

async function dispose(stack: Harness<Cloud>) {
  const { failure, released } = await stack.delete().finally(() => stack.stop())
  expect(released || `${failure?.path}: ${failure?.message}`, 'delete').toBe(true)
}

async function baseOf(row: Row): Promise<Record<string, string>> {
  const { base, standIn } = row
  if (standIn && !standIns.has(standIn)) standIns.set(standIn, standIn())
  await standIns.get(standIn)
  if (!base) return {}
  if (!bases.has(base)) {
    const stack = open(row)
    const built = stack.then(async (opened) => {
      expectDone(await opened.apply({ resources: base }), 'base')
      return opened.ids
    })
    bases.set(base, { stack, built })
  }
  return bases.get(base)!.built
}

afterAll(async () => {
  // One that cannot be deleted must not end the run while the others are half gone.
  const results = await Promise.allSettled([
    ...[...bases.values()].map(async ({ stack }) => dispose(await stack)),
    ...[...standIns.values()].map(async (started) => (await started)()),
  ])
  expect(results.filter(({ status }) => status === 'rejected')).toEqual([])
}, 2 * STEP_MILLIS)

function templateOf(row: Row, properties: object, base: Record<string, string>) {
  const attributes = [...Object.keys(catalogue.types.get(row.type)!.attributes), 'show']
  return {
    parameters: Object.fromEntries(Object.entries(base).map(([name, id]) => [name, { type: 'string', default: id }])),
    resources: { ...row.around, subject: { type: row.type, depends_on: row.dependsOn, properties } },
    outputs: {
      ...Object.fromEntries(
        attributes.map((name) => [name, { value: { get_attr: ['subject', name, ...(row.paths?.[name] ?? [])] } }]),
      ),
      '(properties)': { value: properties },
    },
  }
}

/** A second stack takes the object over, finds nothing to change, and is dropped without a delete. */
async function adopt(row: Row, first: Harness<Cloud>) {
  const id = first.ids.subject!
  const second = await open(row)
  try {
    const resources = { subject: { type: row.type, properties: first.outputs['(properties)'] } }
    expectDone(await second.apply({ resources }, { policy: { adopt: new Map([['subject', id]]) } }), 'adopt')
    expect(second.ids.subject).toBe(id)
    expect(await second.drift(), 'drift after adoption').toEqual([])
  } finally {
    await second.stop()
  }
}

async function expectGone(row: Row, objects: readonly Made[], step: string) {
  if (row.without?.gone) return
  for (const object of objects) expect(await isGone(object), `${object.context.id} is gone after ${step}`).toBe(true)
}

async function expectRecovered(made: readonly Made[], ids: Record<string, string>) {
  for (const [path, attempts] of Map.groupBy(made, ({ context }) => context.path!)) {
    const { type, context } = attempts[0]!
    if (type.find) expect(attempts, `creating requests for ${path}`).toHaveLength(1)
    expect(attempts.at(-1)!.context.id, `the id of ${path}`).toBe(ids[path])
    if (!type.find && context.id !== ids[path]) expect(await isGone({ type, context }), `${path} twice`).toBe(true)
  }
}

async function live(row: Row, stack: Harness<Cloud>, made: Made[]) {
  const { cloud } = await testCloud(row.cloud)
  const { kind } = catalogue.types.get(row.type)!
  const base = await baseOf(row)
  const step = async (stage: 'created' | 'updated' | 'replaced', properties: object, expected: Expected = {}) => {
    const applied = stack.apply(templateOf(row, properties, base), { files: row.files })
    expectDone((await Promise.all([applied, row.meanwhile?.(stack)]))[0], stage)
    const ids = { ...base, ...stack.ids }
    expect(Object.fromEntries(stack.view.outputErrors), `attributes once ${stage}`).toEqual({})
    expect(stack.outputs, `attributes once ${stage}`).toMatchObject(
      typeof expected === 'function' ? expected(ids) : expected,
    )
    expect(JSON.stringify(stack.outputs), 'markers in attributes').not.toMatch(/heatstack(:|-marker)/i)
    if (stage !== 'replaced') expect(await stack.drift(), `drift once ${stage}`).toEqual([])
    await row.check?.(cloud, ids, stage)
    return stack.ids.subject
  }

  const id = await step('created', row.properties, row.attributes)
  await expectRecovered(made, stack.ids)
  if (row.update) expect(await step('updated', { ...row.properties, ...row.update }, row.updated), 'same id').toBe(id)
  if (kind === 'object' && !row.without?.adoption) await adopt(row, stack)
  if (row.replace) {
    const [old, before] = [[...made], made.length]
    const successor = await step('replaced', { ...row.properties, ...row.update, ...row.replace })
    // An object whose id is its natural key may be made again under the same one.
    if (successor === id) expect(made.length, 'replaced').toBeGreaterThan(before)
    const current = new Set(Object.values(stack.ids))
    await expectGone(
      row,
      old.filter(({ context }) => !current.has(context.id)),
      'replace',
    )
  }
  return { ...base, ...stack.ids }
}

for (const row of rows) {
  test.concurrent(`${row.type} ${row.title ?? 'lives a whole life'}`, async () => {
    expect(catalogue.types.has(row.type), `${row.type} is in the catalogue`).toBe(true)
    const made: Made[] = []
    const stack = await open(row, { catalogue: losingCatalogue(made) })
    const ids = await live(row, stack, made).catch(async (error: unknown) => {
      await dispose(stack).catch((left: unknown) => console.error(`${row.type} left objects behind: ${String(left)}`))
      throw error
    })
    await dispose(stack)
    await expectGone(row, made, 'delete')
    await row.check?.((await testCloud(row.cloud)).cloud, ids, 'deleted')
  })
}

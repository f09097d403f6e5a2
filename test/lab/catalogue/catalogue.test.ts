import { afterAll, describe, expect, test, vi } from 'vitest'
import { isRetentionNote, marksSamePath, parseMarker } from '../../../src/engine/model/marker.ts'
import type { StackView } from '../../../src/engine/model/stack-status.ts'
import { catalogue } from '../../../src/resources/catalogue.ts'
import type { Cloud } from '../../../src/resources/cloud/cloud.ts'
import { testCloud } from '../../../testbed/cloud/cloud.ts'
import { Harness, type HarnessOptions } from '../../../testbed/engine/engine.ts'
import { resource } from './shorthand.ts'
import { allRows, type Expected, type Resources, type Row, unique } from './row.ts'
import { isGone, losingCatalogue, type Made, recordingCatalogue } from './watched-catalogue.ts'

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

function expectDone({ readiness, failure }: StackView, step: string) {
  expect(failure && `${failure.path}: ${failure.message}`, step).toBeUndefined()
  expect(readiness, step).toMatchObject({ kind: 'done' })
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
    outputs: Object.fromEntries(
      attributes.map((name) => [name, { value: { get_attr: ['subject', name, ...(row.paths?.[name] ?? [])] } }]),
    ),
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

const MARKING = { timeout: 60_000, interval: 500 }

/** What a service changes by itself with each write, and with each answer. */
const BOOKKEEPING =
  /^(updated(_at)?|revision_number|serial|version|timestamp|age|date|last-modified|x-.*(-id|-timestamp))$/

/** Cinder's quotas have fields for each volume type, and other rows make and delete those meanwhile. */
const PER_VOLUME_TYPE = /^(gigabytes|snapshots|volumes)_/

function withoutBookkeeping(shown: unknown) {
  return JSON.parse(
    JSON.stringify(shown ?? null, (key, value: unknown) =>
      BOOKKEEPING.test(key) || PER_VOLUME_TYPE.test(key) ? undefined : value,
    ),
  )
}

/** The row's objects pass from their first stack to one of the same name without state, to nobody, and to a stack that adopts them. */
async function changeHands(row: Row, opened: Harness<Cloud>[]) {
  const name = unique(`rows${++stacks}`)
  const [made, again]: [Made[], Made[]] = [[], []]
  const next = async (options: HarnessOptions<Cloud>) => {
    opened.unshift(await open(row, { catalogue: recordingCatalogue(again), ...options }))
    return opened[0]!
  }
  const template = templateOf(row, row.properties, await baseOf(row))
  // Not every object shows whose it is, and a stack sees a claim only on one whose marker can change.
  const type = catalogue.types.get(row.type)!
  const unmarked = row.title?.startsWith('has no room for a marker')
  if (
    type.kind === 'object' &&
    (!type.markers?.list || !type.markers.write || 'tenant_id' in row.properties || unmarked)
  )
    Object.assign(template.resources, { listed: resource('Barbican::Secret') })

  const first = await next({ name, catalogue: recordingCatalogue(made) })
  expectDone(await first.apply(template, { files: row.files }), 'create')
  const subject = made.find(({ context }) => context.path === 'subject')!
  const { markers } = subject.type
  const marker = () => markers?.read({ ...subject.context, id: ids.subject! })
  // The id of a link may be made up.
  const objects = made.filter((each) => !each.type.link || each.type.markers).map(({ context }) => context.path!)
  const [ids, shown] = [first.ids, withoutBookkeeping(first.outputs.show)]
  const original = await marker()
  const expectTaken = async (stack: Harness<Cloud>, step: string) => {
    expectDone(stack.view, step)
    expect(
      again.map(({ context }) => context.path),
      `made again by ${step}`,
    ).toEqual([])
    expect(
      objects.map((path) => stack.ids[path]),
      `ids after ${step}`,
    ).toEqual(objects.map((path) => ids[path]))
    expect(await stack.drift(), `drift after ${step}`).toEqual([])
    expect(withoutBookkeeping(stack.outputs.show), `the object after ${step}`).toEqual(shown)
  }

  const stateless = await next({ name })
  expect((await stateless.apply(template, { files: row.files })).readiness.reason).toBe('StateLost')
  await stateless.request('claim')
  await expectTaken(stateless, 'claim')
  if (original && markers?.write) {
    await vi.waitFor(async () => expect(await marker(), 'the marker after claim').not.toBe(original), MARKING)
    expect(marksSamePath((await marker())!, original)).toBe(true)
  }
  await dispose(opened.pop()!)
  expect(await stateless.drift(), 'drift after the first stack is deleted').toEqual([])

  const retained = Object.entries(template.resources).map(([key, each]) => [
    key,
    { ...each, deletion_policy: 'Retain' },
  ])
  expectDone(
    await stateless.apply({ ...template, resources: Object.fromEntries(retained) }, { files: row.files }),
    'retain',
  )
  const adopt = new Map(made.map(({ context }) => [context.path!, stateless.ids[context.path!]!]))
  await dispose(opened.pop()!)
  const left = await marker()

  const heir = await next({})
  const { readiness, plan } = await heir.apply(template, { files: row.files, policy: { adopt } })
  // A marker that cannot be changed still names the first stack.
  const unchangeable = made.some((each) => each.type.markers && !each.type.markers.write)
  if (unchangeable && readiness.reason === 'AwaitingApproval') await heir.request('approve', plan!.id)
  await expectTaken(heir, 'adoption')
  if (original && markers?.write) {
    expect(left, 'the marker of an object that was claimed and retained').toSatisfy(isRetentionNote)
    await vi.waitFor(async () => expect(await marker(), 'the marker after adoption').not.toBe(left), MARKING)
    expect([undefined, parseMarker(original).stack]).not.toContain(parseMarker((await marker())!).stack)
  }
  await dispose(opened.pop()!)
  await expectGone(row, [subject], 'the delete of the stack that adopted it')
}

// The two tests of a row use the same names, so they must not run at once.
describe('life', () => {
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
})

describe('ownership', () => {
  for (const row of rows.filter(
    ({ type, without }) => catalogue.types.get(type)?.kind === 'object' && !without?.adoption,
  )) {
    test.concurrent(`${row.type} is claimed, retained and adopted${row.title ? `: ${row.title}` : ''}`, async () => {
      const opened: Harness<Cloud>[] = []
      await changeHands(row, opened).finally(async () => {
        for (const stack of opened)
          await dispose(stack).catch((left: unknown) =>
            console.error(`${row.type} left objects behind: ${String(left)}`),
          )
      })
    })
  }
})

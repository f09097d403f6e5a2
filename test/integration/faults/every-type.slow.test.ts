import { chai, type ExpectStatic, test } from 'vitest'
import { inputOf } from '../../../testbed/engine/engine.ts'
import type { Row } from '../../lab/catalogue/row.ts'
import { FAULT_ROWS, LATE_DUPLICATES, titleOf } from './fault-rows.ts'
import type { KillableStack } from './killable-stack.ts'
import { VirtualTimeCloud } from './virtual-time-cloud.ts'
import { atEachWrite, LATE_FAULTS, SWEEP_MILLIS, WRITE_FAULTS, type WriteFaults } from './write-faults.ts'

const EVERY_POINT = process.env.CRASH_EVERY_POINT === '1'

/** What the cloud holds after each step, beside what it held before the first. */
type Outcome = Record<string, Record<string, number>>

interface Run {
  readonly cloud: VirtualTimeCloud
  readonly row: Row
  readonly parameters: object
  readonly expect: ExpectStatic
}

async function expectDone({ cloud, expect }: Run, stack: KillableStack, step: string): Promise<void> {
  await cloud.waitUntil(() => stack.isAtRest)
  const { readiness, released } = stack.view
  expect(released || readiness.kind === 'done' || readiness.message, step).toBe(true)
}

/** Builds the stack that a row needs beside its own, and gives the parameters that name its resources. */
async function buildBase(run: Run): Promise<object> {
  if (!run.row.base) return {}
  const stack = run.cloud.openStack(run.row.cloud ?? 'demo')
  stack.set({ input: inputOf({ resources: run.row.base }) })
  await expectDone(run, stack, 'base')
  stack.stop()
  return Object.fromEntries(
    stack.view.resources.map(({ path, physicalId }) => [path, { type: 'string', default: physicalId }]),
  )
}

async function expectNoDrift({ cloud, expect }: Run, stack: KillableStack, step: string): Promise<void> {
  stack.set({ requests: new Map([['check', step]]) })
  await cloud.waitUntil(() => stack.view.requests.get('check')?.value === step && stack.isAtRest)
  expect(stack.view.requests.get('check'), `${step}: the drift check`).toMatchObject({
    value: step,
    result: 'Accepted',
  })
  expect(stack.view.drift, `${step}: drift`).toEqual([])
}

function added(before: Record<string, number>, after: Record<string, number>): Record<string, number> {
  const changes = Object.keys({ ...before, ...after }).map(
    (kind) => [kind, (after[kind] ?? 0) - (before[kind] ?? 0)] as const,
  )
  return Object.fromEntries(changes.filter(([, change]) => change !== 0))
}

/** Creates, updates, replaces and deletes the row's resource, with these faults at each write. Adds the reported duplicates to `reported`. */
async function live(
  run: Run,
  name: string,
  faults: WriteFaults,
  reported = new Map<number, string>(),
): Promise<Outcome> {
  const { cloud, row, parameters, expect } = run
  const { simulator } = cloud
  const [stack, before] = [cloud.openStack(row.cloud ?? 'demo'), simulator.census()]
  // An earlier run may have left a duplicate, which looks like this stack's own.
  if (titleOf(row) in LATE_DUPLICATES) stack.set({ requests: new Map([['start-over', 'any']]) })
  const apply = (subject: object): void =>
    stack.set({ input: inputOf({ parameters, resources: { ...row.around, ...subject } }, { files: row.files }) })
  const [outcome, writes]: [Outcome, string[]] = [{}, []]
  const step = async (action: string, properties?: object): Promise<void> => {
    const hook = atEachWrite(faults, () => stack.kill(), writes)
    simulator.hooks.add(hook)
    if (properties) apply({ subject: { type: row.type, depends_on: row.dependsOn, properties } })
    else stack.set({ deleting: true })
    await expectDone(run, stack, `${action} with ${name}`)
    simulator.hooks.delete(hook)
    await cloud.pass(SWEEP_MILLIS)
    for (const { status, sequence, reason } of stack.view.events)
      if (status === 'DUPLICATE_CHECK_FAILED') reported.set(sequence, reason)
    outcome[action] = added(before, simulator.census())
    if (properties) await expectNoDrift(run, stack, `${action} with ${name}`)
  }

  // Those that use the subject can only be built with it.
  if (row.around && !JSON.stringify(row.around).includes('"subject"')) {
    apply({})
    await expectDone(run, stack, 'the other resources')
  }
  await step('create', row.properties)
  if (row.update) await step('update', { ...row.properties, ...row.update })
  if (row.replace) await step('replace', { ...row.properties, ...row.update, ...row.replace })
  await step('delete')
  stack.stop()
  expect(writes, 'writes').not.toEqual([])
  return outcome
}

/** A retired name shares its declaration with a type that meets every fault, so one run shows that it is wired alike. */
function faultsFor({ type }: Row): [string, WriteFaults][] {
  const isRetiredName = type.startsWith('OS::Neutron::LBaaS::')
  return Object.entries(WRITE_FAULTS).slice(0, isRetiredName && !EVERY_POINT ? 1 : undefined)
}

chai.config.truncateThreshold = 0

test.concurrent.for(FAULT_ROWS.map((row) => [titleOf(row), row] as const))(
  '%s leaves no duplicate and no leak, whatever happens to its writes',
  { timeout: 240_000 },
  async ([, row], { expect }) => {
    await using cloud = new VirtualTimeCloud()
    const run = { cloud, row, expect, parameters: await buildBase({ cloud, row, expect, parameters: {} }) }
    const expected = await live(run, 'no fault', [])
    expect(expected.delete, 'left behind with no fault').toEqual({})
    for (const [index, [name, faults]] of faultsFor(row).entries()) {
      // A replacement mostly repeats the requests of a create and a delete, so by default it meets only the first fault.
      const replaces = index === 0 || EVERY_POINT || titleOf(row) in LATE_DUPLICATES
      const reported = new Map<number, string>()
      const outcome = await live(
        replaces ? run : { ...run, row: { ...row, replace: undefined } },
        name,
        faults,
        reported,
      )
      const kind = name in LATE_FAULTS ? LATE_DUPLICATES[titleOf(row)] : undefined
      if (kind) expect(outcome.delete, `left behind by ${name}, and reported`).toEqual({ [kind]: reported.size })
      else {
        expect([...reported.values()], `duplicates reported after ${name}`).toEqual([])
        expect(outcome, `the objects after ${name}`).toEqual({
          ...expected,
          replace: replaces ? expected.replace : undefined,
        })
      }
    }
  },
)

import { expect, test } from 'vitest'
import type { Action } from '../../../src/engine/machine/action.ts'
import { apply } from '../../../src/engine/machine/apply.ts'
import type { StackFacts } from '../../../src/engine/machine/facts.ts'
import { next } from '../../../src/engine/machine/next.ts'
import type { RecordEvent } from '../../../src/engine/machine/record-event.ts'
import { newStackRecord, type StackRecord } from '../../../src/engine/machine/stack-record.ts'
import type { DesiredState } from '../../../src/engine/model/desired-state.ts'
import { DEFAULT_POLICY } from '../../../testbed/engine/engine.ts'

const INPUT = { revision: 'r1', key: 'r1' }
const DESIRED: DesiredState = {
  generation: 1,
  input: undefined,
  notReady: undefined,
  cloud: undefined,
  policy: DEFAULT_POLICY,
  requests: new Map(),
  deleting: false,
}
const FACTS: StackFacts = {
  now: 0,
  inherited: false,
  credentials: 'c',
  input: INPUT,
  correctable: [],
  inputBlock: () => undefined,
  unusedAdoptData: () => [],
  hasUnfinishedMoves: () => false,
  holdsData: () => false,
  holdsCloudObjects: () => false,
  wantsScaling: () => false,
  backgroundActions: () => [],
}
const failure = { category: 'Quota', message: 'no room' } as const

function frozen<T>(value: T): T {
  if (typeof value === 'object' && value !== null) Object.values(Object.freeze(value)).forEach(frozen)
  return value
}

/** Each record is frozen, so an `apply` that changed one in place would throw. */
const after = (record: StackRecord, ...events: RecordEvent[]) =>
  events.reduce((before, event) => frozen(apply(before, event)), frozen(record))

const actionOf = (record: StackRecord, desired = {}, facts = {}) =>
  next(record, { ...DESIRED, ...desired }, { ...FACTS, ...facts }, { running: undefined, blocked: [] }).action

function started(record: StackRecord) {
  const { spec, reason, inputKey } = (actionOf(record) as Action & { kind: 'start' }).operation
  const accepted: RecordEvent[] = inputKey ? [{ kind: 'input-accepted', key: inputKey, description: undefined }] : []
  return after(record, ...accepted, { kind: 'operation-started', spec, reason, grant: {}, time: 0 })
}

const NEW = newStackRecord('id', 'salt')
const CREATING = started(NEW)
const FAILED = after(CREATING, { kind: 'operation-failed', failure, time: 0 })

test('a new stack starts a create, and then runs it', () => {
  expect(actionOf(NEW)).toMatchObject({ kind: 'start', operation: { spec: { kind: 'create', revision: 'r1' } } })
  expect([CREATING.status, actionOf(CREATING)?.kind]).toEqual(['CREATE_IN_PROGRESS', 'run'])
})

test("another process's operation is fenced before it is run", () => {
  expect(actionOf(CREATING, {}, { inherited: true })).toEqual({ kind: 'fence' })
})

test('new input takes over from a running operation', () => {
  const action = actionOf(CREATING, {}, { input: { revision: 'r2', key: 'r2' } })
  expect(action).toMatchObject({ kind: 'start', replaces: 'create', operation: { spec: { kind: 'update' } } })
})

test('a cancel ends the operation, and the stack then waits for a person', () => {
  const cancelling = after(CREATING, { kind: 'cancel-requested', input: INPUT, awaitedGeneration: undefined, time: 0 })
  expect(actionOf(cancelling)).toEqual({ kind: 'finish-cancel' })
  const cancelled = after(cancelling, { kind: 'operation-failed', failure, time: 0 })
  expect(cancelled.phase).toMatchObject({ kind: 'stalled', stall: { reason: 'Cancelled' } })
  expect(actionOf(cancelled, { policy: { ...DEFAULT_POLICY, retryIntervalMillis: 1 } }, { now: 9 })).toBeUndefined()
})

test('a failed stack tries again on a retry, or once its interval has passed', () => {
  const policy = { ...DEFAULT_POLICY, retryIntervalMillis: 10 }
  const actions = [
    actionOf(FAILED, { policy }, { now: 9 }),
    actionOf(FAILED, { policy }, { now: 10 }),
    actionOf(after(FAILED, { kind: 'retry-requested' })),
  ]
  expect(actions.map((action) => action?.kind)).toEqual([undefined, 'start', 'start'])
})

test('a stack without input does nothing, and only a deletion deletes', () => {
  expect(actionOf(FAILED, {}, { input: undefined })).toBeUndefined()
  expect(actionOf(FAILED, { deleting: true }, { input: undefined })?.kind).toBe('start-delete')
})

test('a blocked action is tried again when its time has come, or when what it depends on changes', () => {
  const block = { readiness: { kind: 'stalled', reason: 'Failed', message: 'wrong password' } } as const
  const attempts = { running: undefined, blocked: [{ action: actionOf(NEW)!, block, failures: 1, until: 10 }] }
  const decide = (facts: object) => next(NEW, DESIRED, { ...FACTS, ...facts }, attempts)
  expect(decide({})).toMatchObject({ action: undefined, block })
  expect(decide({ now: 10 })).toMatchObject({ action: { kind: 'start' }, block })
  expect(decide({ credentials: 'new' })).toMatchObject({ action: { kind: 'start' }, block: undefined })
})

test('an abandoned stack does nothing until it is taken back, and then has its status again', () => {
  const abandoned = after(FAILED, { kind: 'abandoned', reason: 'Abandoned' })
  expect(actionOf(abandoned, { deleting: true })).toBeUndefined()
  const back = after(abandoned, { kind: 'taken-back', holder: undefined })
  expect([back.status, actionOf(back)?.kind]).toEqual(['CREATE_FAILED', 'start'])
})

test('input that is cancelled together with a suspend still stalls the stack after a resume', () => {
  const begin = (kind: 'suspend' | 'resume'): RecordEvent => ({
    kind: 'operation-started',
    spec: { kind },
    reason: '',
    grant: {},
    time: 0,
  })
  const built = { ...NEW, serial: 1, applied: 'r1', attempted: 'r1', convergence: 'converged' } as const
  const resumedAfterCancelling = (input: typeof INPUT) =>
    after(
      built,
      begin('suspend'),
      { kind: 'cancel-requested', input, awaitedGeneration: undefined, time: 0 },
      { kind: 'operation-failed', failure, time: 0 },
      begin('resume'),
      { kind: 'operation-succeeded', desiredRevision: input.revision, time: 0 },
    ).phase
  expect(resumedAfterCancelling({ revision: 'r2', key: 'r2' })).toMatchObject({ stall: { reason: 'Cancelled' } })
  expect(resumedAfterCancelling(INPUT).kind).toBe('idle')
})

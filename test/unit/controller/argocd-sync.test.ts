import { afterEach, expect, test, vi } from 'vitest'
import { memberOf, parseApplication } from '../../../src/controller/argocd/application.ts'
import { StalledDelete, stallOfDelete } from '../../../src/controller/reconcile/stalled-delete.ts'
import { comesWithStack, holdsUpCommit } from '../../../src/controller/argocd/sync-rules.ts'
import { missingParts } from '../../../src/controller/argocd/missing-parts.ts'
import { SyncWait } from '../../../src/controller/reconcile/sync-wait.ts'
import { KubeError } from '../../../src/kube/client.ts'

const WEB = { group: 'heatstack.dev', kind: 'HeatStack', namespace: 'shop', name: 'web' } as const
const MAP = { kind: 'ConfigMap', namespace: 'shop', name: 'values' } as const
const APPLIED = { status: 'Synced', hookPhase: 'Running' }
const PRUNED = { status: 'Pruned', hookPhase: 'Succeeded' }

interface Sync {
  readonly web?: object
  readonly map?: object
  readonly results?: readonly object[]
  readonly phase?: string
  readonly message?: string
  readonly finishedAt?: string
  readonly newest?: string
  readonly sync?: object
}

function tracking({ web, map, results = [], phase = 'Running', newest = 'a', sync = {}, ...more }: Sync) {
  const application = parseApplication({
    operation: phase === 'Running' ? { sync } : undefined,
    status: {
      sync: { revision: newest },
      resources: [
        { ...WEB, status: 'OutOfSync', ...web },
        { ...MAP, status: 'Synced', ...map },
      ],
      operationState: { operation: { sync }, phase, ...more, syncResult: { revision: 'a', resources: results } },
    },
  })!
  return { application, stack: memberOf(application, 'shop', WEB)! }
}

afterEach(() => void vi.useRealTimers())

test('an Application has no member for a stack of the same name in another namespace', () => {
  expect(memberOf(tracking({}).application, 'other', WEB)).toBeUndefined()
})

test.each<[string, Sync, boolean]>([
  ['a running sync', {}, true],
  ['a failed sync', { phase: 'Failed' }, true],
  ['a sync that has applied it', { results: [{ ...WEB, ...APPLIED }] }, false],
  ['a sync that was refused it', { results: [{ ...WEB, status: 'SyncFailed' }], phase: 'Failed' }, true],
  ['a sync that does not change it', { web: { status: 'Synced' } }, false],
  ['a sync whose commit it was not compared with', { web: { status: 'Synced' }, newest: 'b' }, true],
  ['a sync that has passed its wave', { map: { syncWave: 1 }, results: [{ ...MAP, ...APPLIED }] }, false],
  ['a sync that has run a hook', { map: { syncWave: 1, hook: true }, results: [{ ...MAP, ...APPLIED }] }, true],
  ['a sync that prunes it', { web: { requiresPruning: true } }, false],
  ['a sync that has succeeded', { phase: 'Succeeded' }, false],
  ['a dry run', { sync: { dryRun: true } }, false],
  ['a sync of other objects', { sync: { resources: [MAP] } }, false],
  ['self-heal', { sync: { resources: [{ ...WEB, namespace: undefined }] } }, true],
])('whether a stack waits for its own spec in %s', (_what, sync, waits) => {
  const { application, stack } = tracking(sync)
  expect(comesWithStack(application, stack, stack)).toBe(waits)
})

const PRUNING: Sync = {
  web: { requiresPruning: true },
  results: [{ ...WEB, ...PRUNED }],
  message: 'waiting for deletion of heatstack.dev/HeatStack/web',
}
const CHANGED = { status: 'OutOfSync' }
const mapResult = (result: object) => [...PRUNING.results!, { ...MAP, ...result }]

test.each<[string, Sync, boolean]>([
  ['nothing else to change', {}, false],
  ['a newer commit that changes nothing', { newest: 'b' }, false],
  ['a change in a later wave', { map: CHANGED }, true],
  ['an object that stays OutOfSync although it was applied', { map: CHANGED, results: mapResult(APPLIED) }, false],
  ['a newer commit that changes an applied object', { map: CHANGED, results: mapResult(APPLIED), newest: 'b' }, true],
  [
    'another pruned object',
    { map: { ...CHANGED, requiresPruning: true }, results: mapResult(PRUNED), newest: 'b' },
    false,
  ],
  ['the stack in Git again', { web: {}, newest: 'b' }, true],
  ['a sync that waits for something else', { map: CHANGED, message: 'waiting for completion of hook /Pod/x' }, false],
  ['a sync that has ended', { map: CHANGED, phase: 'Failed' }, false],
  ['a sync that has not pruned it', { map: CHANGED, results: [] }, false],
])('whether a pruned stack holds up a commit, with %s', (_what, sync, holds) => {
  const { application, stack } = tracking({ ...PRUNING, ...sync })
  expect(holdsUpCommit(application, stack)).toBe(holds)
})

const AT_WORK = { deleting: true, halted: undefined }

test.each([
  ['Progressing', true, {}, [], false],
  ['ProgressingWithRetry', true, {}, [], false],
  ['ProgressingWithRetry', true, { failure: {} }, [], true],
  ['AwaitingHook', false, {}, [], true],
  ['DependencyNotReady', true, {}, [AT_WORK], false],
  ['DependencyNotReady', true, {}, [AT_WORK, { ...AT_WORK, deleting: false }], true],
  ['DependencyNotReady', true, {}, [{ ...AT_WORK, halted: { isStalled: false, message: '' } }], true],
])('whether a delete at %s has stalled, case %#', (reason, isReconciling, more, dependents, isStalled) => {
  const ready = { type: 'Ready', status: 'False', reason, message: 'why' }
  const conditions = isReconciling ? [ready, { ...ready, type: 'Reconciling', status: 'True' }] : [ready]
  expect(stallOfDelete({ conditions, ...more } as never, dependents)).toBe(isStalled ? `${reason}: why` : undefined)
})

const LATER = { ...CHANGED, syncWave: 1 }
/** The sync has applied the stack and seen it Healthy. Its ConfigMap is in a later wave. */
const HALF: Sync = { web: { status: 'Synced' }, map: LATER, results: [{ ...WEB, ...APPLIED, hookPhase: 'Succeeded' }] }
const WHOLE = [...HALF.results!, { ...MAP, ...APPLIED }]
const FAILED = { phase: 'Failed' }
const ENDED = { phase: 'Succeeded' }
const INCOMPLETE = { isIncomplete: true }

test.each<[string, Sync, object, string | undefined]>([
  ['a running sync', {}, {}, 'later-wave values'],
  ['a failed sync', FAILED, {}, 'left-out values'],
  ['a failed sync that has changed nothing for the stack', FAILED, { isNewInput: false }, undefined],
  ['a sync that was refused a source in the same wave', { ...FAILED, map: CHANGED }, {}, 'left-out values'],
  ['a sync that has failed after the later wave', { ...FAILED, results: WHOLE }, INCOMPLETE, undefined],
  ['a source that was applied by hand', { ...FAILED, map: { ...LATER, status: 'Synced' } }, INCOMPLETE, undefined],
  ['a sync of the stack alone', { ...ENDED, sync: { resources: [WEB] } }, {}, undefined],
  ['a sync of the stack alone that follows', { ...ENDED, sync: { resources: [WEB] } }, INCOMPLETE, 'left-out values'],
  ['a dry run that follows', { ...ENDED, sync: { dryRun: true }, results: WHOLE }, INCOMPLETE, 'left-out values'],
  [
    'a commit that follows and does not render',
    { ...FAILED, map: { ...LATER, status: 'Unknown', requiresPruning: true } },
    INCOMPLETE,
    'left-out values',
  ],
  [
    'a revert that is not synced yet',
    { ...FAILED, newest: 'b', web: CHANGED, map: { ...LATER, status: 'Synced' } },
    INCOMPLETE,
    'left-out values',
  ],
  ['a sync that failed before the stack', { ...FAILED, web: CHANGED, map: {}, results: [] }, {}, 'left-out web'],
  ['an edit by hand after that', { ...FAILED, web: CHANGED, map: {}, results: [] }, { isNewSpec: true }, undefined],
])('what a stack lacks of its commit, with %s', (_what, sync, facts, lacks) => {
  const { application, stack } = tracking({ ...HALF, ...sync })
  const missing = missingParts({
    application,
    stack: { ...WEB, member: stack },
    sources: [{ ...MAP, member: memberOf(application, 'shop', MAP)! }],
    isNewInput: true,
    isNewSpec: false,
    isIncomplete: false,
    ...facts,
  })
  expect(missing && `${missing.kind} ${missing.parts.map(({ name }) => name).join()}`).toBe(lacks)
})

/** Gives how a stack with a new input waits while its Application is as the argument says. */
function waitingStack() {
  vi.useFakeTimers()
  let found: ReturnType<typeof tracking>
  const wait = new SyncWait({ applications: { tracking: async () => found } } as never, WEB)
  const reading = { resolved: { input: {} } as never, sources: [MAP], isNewSpec: true }
  return async (sync: Sync) => {
    found = tracking({ ...HALF, ...sync })
    const verdict = await wait.judge({ metadata: WEB } as never, reading)
    if (verdict.kind !== 'wait' || verdict.meanwhile.input) throw new Error('half of the commit is applied')
    return verdict.meanwhile.notReady
  }
}

const HEALTHY = { reason: 'WaitingForSync', message: expect.stringContaining('Waiting for a later wave') }
const AWAITED: Sync = { results: [{ ...WEB, ...APPLIED }], message: 'waiting for healthy state of HeatStack/web' }

test.each([
  ['goes on waiting for its health', AWAITED, 45_000],
  ['has seen it Healthy', {}, 600_000],
])('a stack stalls without a later wave if Argo CD %s, until the sync is tried again', async (_what, sync, millis) => {
  const judge = waitingStack()
  await judge(sync)
  vi.advanceTimersByTime(millis - 1)
  expect(await judge(sync)).toEqual(HEALTHY)
  vi.advanceTimersByTime(1)
  expect(await judge(sync)).toEqual({
    reason: 'WaitingForSync',
    outlook: 'stalled',
    message: expect.stringMatching(/ConfigMap\/values \(wave 1\).*to wave 0 or earlier.*heatstack\.dev\/retry/),
  })
  expect(await judge({ finishedAt: '2026-01-01T00:00:00Z', message: 'Retrying attempt #1' })).toEqual(HEALTHY)
  expect(await judge(sync)).toEqual(HEALTHY)
})

test('a stack that waits for a later wave stays Healthy however long the waves before it take', async () => {
  const judge = waitingStack()
  await judge({ results: [] })
  vi.advanceTimersByTime(3_600_000)
  expect(await judge({ results: [] })).toEqual(HEALTHY)
})

test('a stack with no earlier input stalls if the sync does not come to it', async () => {
  const judge = waitingStack()
  const sync = { web: CHANGED, map: {}, results: [] }
  expect(await judge(sync)).toMatchObject({ reason: 'Progressing' })
  vi.advanceTimersByTime(600_000)
  expect(await judge(sync)).toMatchObject({ reason: 'WaitingForSync', outlook: 'stalled' })
})

const TERMINATING = new KubeError(403, {
  kind: 'Status',
  code: 403,
  details: { causes: [{ reason: 'NamespaceTerminating' }] },
})
const STALLED_DELETE = { found: undefined, isGuess: undefined, refusal: undefined, reason: 'ProgressingWithRetry' }

test.each([
  ['whose Application cannot be read', {}, true],
  ['whose Application shows that no sync waits', { found: tracking(ENDED) }, false],
  ['that has only the label of a chart', { isGuess: true }, false],
  ['whose delete is at work', { reason: 'Progressing' }, false],
  ['whose state would go with its namespace', { refusal: TERMINATING }, false],
] as const)('whether a deleted stack %s is abandoned after 10 minutes', async (_what, given, isAbandoned) => {
  vi.useFakeTimers()
  const { found, isGuess, refusal, reason } = { ...STALLED_DELETE, ...given }
  const conditions = [
    { type: 'Ready', status: 'False', reason, message: 'Deleting failed' },
    { type: 'Reconciling', status: 'True', reason },
  ]
  const client = { create: async () => refusal && Promise.reject(refusal) }
  const wake = vi.fn()
  const stalled = new StalledDelete(
    { applications: { tracking: async () => found }, client } as never,
    () => ({ observedGeneration: 2, conditions, failure: {} }) as never,
    wake,
  )
  const metadata = { ...WEB, generation: 2, deletionTimestamp: '2026-01-01T00:00:00Z' }
  stalled.notice({ metadata, application: { name: 'shop', isGuess } } as never)
  await vi.advanceTimersByTimeAsync(599_000)
  expect(stalled.abandonBecause).toBeUndefined()
  await vi.advanceTimersByTimeAsync(10_000)
  stalled.close()
  expect([stalled.abandonBecause, wake.mock.calls.length]).toEqual(
    isAbandoned ? [expect.stringMatching(/stalled for 10 minutes.*Deleting failed/), 1] : [undefined, 0],
  )
})

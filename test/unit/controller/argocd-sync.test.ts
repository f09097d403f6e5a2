import { afterEach, expect, test, vi } from 'vitest'
import { memberOf, parseApplication } from '../../../src/controller/argocd/application.ts'
import { stallOfDelete } from '../../../src/controller/reconcile/stalled-delete.ts'
import { comesWithStack, holdsUpCommit } from '../../../src/controller/argocd/sync-rules.ts'
import { SyncWait } from '../../../src/controller/reconcile/sync-wait.ts'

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
  readonly newest?: string
  readonly sync?: object
}

function tracking({ web, map, results = [], phase = 'Running', message, newest = 'a', sync = {} }: Sync) {
  const application = parseApplication({
    operation: phase === 'Running' ? { sync } : undefined,
    status: {
      sync: { revision: newest },
      resources: [
        { ...WEB, status: 'OutOfSync', ...web },
        { ...MAP, status: 'Synced', ...map },
      ],
      operationState: { operation: { sync }, phase, message, syncResult: { revision: 'a', resources: results } },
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

test.each([
  ['goes on waiting for its health', 'Running', 45_000],
  ['has seen it Healthy', 'Succeeded', 600_000],
])('the wait for a later wave ends although Argo CD %s', async (_what, hookPhase, millis) => {
  vi.useFakeTimers()
  const found = tracking({
    map: { ...CHANGED, syncWave: 1 },
    results: [{ ...WEB, ...APPLIED, hookPhase }],
    message: 'waiting for healthy state of apps/Deployment/shop',
  })
  const wait = new SyncWait({ applications: { tracking: async () => found } } as never)
  const judge = () =>
    wait.judge({ metadata: WEB } as never, { sources: [MAP], isNewInput: false, hasEarlierInput: false })
  await judge()
  vi.advanceTimersByTime(millis - 1)
  expect(await judge()).toMatchObject({ notReady: { reason: 'WaitingForSync' } })
  vi.advanceTimersByTime(1)
  expect(await judge()).toEqual({ kind: 'go' })
})

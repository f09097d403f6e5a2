import { expect, test } from 'vitest'
import type { Status } from '../../../src/api/status.ts'
import { Metrics } from '../../../src/controller/metrics/metrics.ts'
import { OperationTimer } from '../../../src/controller/metrics/operation-timer.ts'
import { WorkQueue } from '../../../src/controller/watch/work-queue.ts'
import { Scrape } from '../../e2e/scrape.ts'
import { outputOf } from '../../../testbed/process/process.ts'

const metrics = new Metrics('lease')
const IDLE = { running: 0, retrying: 0, scheduled: 0 }
const HOUR_AGO = new Date(Date.now() - 3_600_000).toISOString()

async function scrapeOf(...stacks: { status?: unknown; deletionTimestamp?: string }[]) {
  const identity = { namespace: 'shop', name: 'web', uid: '1', resourceVersion: '1', generation: 2 }
  const objects = stacks.map(({ status, ...metadata }) => ({ metadata: { ...identity, ...metadata }, status }))
  metrics.workload = () => ({ stacks: objects, queue: IDLE })
  return new Scrape(await metrics.scrape())
}

function statusWith(type: string, reason: string, observedGeneration = 2) {
  return { observedGeneration, conditions: [{ type, reason, lastTransitionTime: HOUR_AGO }] }
}

test('a status that someone else wrote adds no label', async () => {
  const forged = { ...statusWith('Ready', 'forged'), failure: { category: 'forged' }, drift: [{ kind: 'forged' }] }
  const scrape = await scrapeOf({ status: forged }, { status: statusWith('Ready', 'constructor') }, { status: 'x' }, {})
  expect(scrape.text).not.toMatch(/forged|constructor/)
  expect(scrape.sum('heatstack_stacks', { reason: 'Progressing' })).toBe(4)
})

test('a stack is not ready on the word of an earlier generation', async () => {
  const scrape = await scrapeOf({ status: statusWith('Ready', 'Succeeded', 1) })
  expect(scrape.sum('heatstack_stacks', { state: 'ready' })).toBe(0)
})

test('the longest waits are those of the oldest stacks, and zero without any', async () => {
  const recent = { deletionTimestamp: new Date().toISOString() }
  const busy = await scrapeOf({ status: statusWith('Reconciling', 'Progressing'), deletionTimestamp: HOUR_AGO }, recent)
  const quiet = await scrapeOf({ status: statusWith('Ready', 'Succeeded') })
  for (const name of ['heatstack_longest_reconciling_seconds', 'heatstack_longest_deleting_seconds']) {
    expect(busy.sum(name)).toBeGreaterThanOrEqual(3600)
    expect(quiet.sum(name)).toBe(0)
  }
})

test('unassigned status codes share one series', async () => {
  for (const outcome of [287, 799, 503, 'timeout'] as const) metrics.sink.requestEnded('Nova', outcome, 1)
  const { samples } = await scrapeOf()
  const requests = samples.filter(({ name }) => name === 'heatstack_cloud_requests_total')
  expect(Object.fromEntries(requests.map(({ labels, value }) => [labels.code, value]))).toEqual({
    other: 2,
    503: 1,
    timeout: 1,
  })
})

test('the queue tells work under way from work that failed and work that is due later', async ({ expect }) => {
  const slow = Promise.withResolvers<undefined>()
  const work = async (key: string) =>
    key === 'slow' ? slow.promise : key === 'later' ? 60_000 : Promise.reject(new Error(key))
  const queue = new WorkQueue(work, () => {})
  for (const key of ['slow', 'later', 'broken']) queue.add(key)
  await expect.poll(() => queue.depth).toEqual({ running: 1, retrying: 1, scheduled: 1 })
  slow.resolve(undefined)
  await queue.stop()
})

function timed(status: Partial<Status>, ...events: [seconds: number, status: string, path?: string][]) {
  const ended: unknown[] = []
  const timer = new OperationTimer(
    { operationEnded: (...args) => ended.push(args) },
    { observedGeneration: 1, ...status },
  )
  for (const [seconds, status, path = ''] of events) timer.notice({ time: seconds * 1000, status, path })
  return ended
}

test('an operation is timed from its first start to its own end', () => {
  expect(
    timed(
      {},
      [1, 'UPDATE_IN_PROGRESS'],
      [2, 'UPDATE_COMPLETE', 'net'],
      [3, 'UPDATE_IN_PROGRESS'],
      [4, 'SNAPSHOT_FAILED'],
      [6, 'UPDATE_FAILED'],
      [7, 'ROLLBACK_IN_PROGRESS'],
      [8, 'DELETE_IN_PROGRESS'],
      [9, 'DELETE_COMPLETE'],
    ),
  ).toEqual([
    ['update', 'failed', 5000],
    ['delete', 'complete', 1000],
  ])
})

test('an operation that another process began is timed from that beginning', () => {
  const stackStatus = 'CREATE_IN_PROGRESS'
  const events = [{ time: '1970-01-01T00:00:10Z', status: stackStatus }]
  expect(timed({ stackStatus, events }, [70, 'CREATE_COMPLETE'])).toEqual([['create', 'complete', 60_000]])
})

test('no module of the kubectl plugin loads prom-client', async () => {
  const script = `
    import { globSync } from 'node:fs'
    import { createRequire } from 'node:module'
    const loaded = () => Object.keys(createRequire(import.meta.url).cache).some((path) => path.includes('prom-client'))
    // A worker's entry point runs only on its thread.
    for (const path of globSync('src/cli/**/*.ts', { exclude: ['**/worker.ts'] })) await import('./' + path)
    const byPlugin = loaded()
    await import('./src/controller/metrics/metrics.ts')
    console.log(byPlugin, loaded())`
  expect(await outputOf(process.execPath, ['--input-type=module'], { input: script, env: { NO_COLOR: '1' } })).toBe(
    'false true\n',
  )
})

test("the heap in use includes the workers'", async () => {
  metrics.workload = () => ({ stacks: [], queue: IDLE, workerHeapBytes: 2 ** 40 })
  expect(new Scrape(await metrics.scrape()).sum('nodejs_heap_size_used_bytes')).toBeGreaterThan(2 ** 40)
})

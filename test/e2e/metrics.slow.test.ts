import { readFileSync } from 'node:fs'
import { expect } from 'vitest'
import { ALERTS, DASHBOARD_QUERIES } from '../packaging/monitoring/manifests.ts'
import { echo, endToEnd, heatStack, hot, PATIENCE } from './harness.ts'
import { Scrape } from './scrape.ts'

const test = endToEnd({ sites: 2, shareOperator: false })

/** Prometheus adds these. */
const TARGET_LABELS = ['job', 'namespace', 'pod']

/** What a query names that is not served. A `code` is served only once it has been met. */
function unserved(query: string, { samples }: Scrape): string[] {
  const grouped = [...query.matchAll(/by \((.*?)\)/g)].flatMap(([, labels]) => labels!.split(', '))
  const selectors = [...query.matchAll(/\b((?:heatstack|process|nodejs)_\w+)(?:\{(.*?)\})?/g)]
  if (selectors.length === 0) return [query]
  return selectors.flatMap(([, name, matchers = '']) => {
    const series = samples.filter((sample) => sample.name === name).map(({ labels }) => labels)
    if (series.length === 0) return name!
    const words = [...matchers.matchAll(/(\w+)[=!~]+"(.*?)"/g)].flatMap(([, label, values]) =>
      values!.split('|').map((value) => [label!, label === 'code' ? undefined : value] as const),
    )
    return [...words, ...grouped.map((label) => [label, undefined] as const)]
      .filter(([label]) => !TARGET_LABELS.includes(label))
      .filter(
        ([label, value]) => !series.some((labels) => label in labels && (value ?? labels[label]) === labels[label]),
      )
      .map(([label, value]) => `${name}{${label}=${value}}`)
  })
}

const OPERATIONS = 'heatstack_operation_duration_seconds_count'

test('metrics follow stacks, operations, the cloud and drift, and hold no word of a tenant', async ({
  site,
  suite,
}) => {
  const operator = await suite.start([site])
  const sum = async (name: string, labels?: Record<string, string>) => (await Scrape.of(operator)).sum(name, labels)
  const failing = hot({
    resources: { 'tenant-resource': { type: 'OS::Heat::TestResource', properties: { fail: true } } },
  })
  await site.apply(
    heatStack('tenant-failing', { template: { inline: failing } }),
    heatStack('tenant-paused', { template: { inline: echo() }, parameters: { value: 'tenant-text' }, paused: true }),
  )
  await site.buildNetwork()
  await Promise.all([site.until('tenant-failing', 'Failed'), site.until('tenant-paused', 'Paused')])
  await site.deleteNetworks()
  await site.request('net', 'check')
  await expect.poll(() => sum('heatstack_drifted_stacks'), PATIENCE).toBe(1)

  const scrape = await Scrape.of(operator)
  expect(scrape.samples.filter(({ name, value }) => name === 'heatstack_stacks' && value > 0)).toMatchObject([
    { labels: { state: 'ready', reason: 'Succeeded' }, value: 1 },
    { labels: { state: 'waiting', reason: 'Paused' }, value: 1 },
    { labels: { state: 'stalled', reason: 'Failed' }, value: 1 },
  ])
  expect(scrape.sum('heatstack_failed_stacks')).toBe(1)
  expect(scrape.sum('heatstack_drifted_resources', { kind: 'Missing' })).toBe(1)
  expect(scrape.sum(OPERATIONS, { action: 'create', result: 'complete' })).toBe(1)
  expect(scrape.sum(OPERATIONS, { action: 'create', result: 'failed' })).toBe(1)
  expect(scrape.sum(OPERATIONS)).toBe(2)
  expect(scrape.sum('heatstack_cloud_requests_total', { service: 'keystone', code: '201' })).toBe(1)
  expect(scrape.sum('heatstack_cloud_requests_total', { service: 'neutron', code: '201' })).toBe(1)
  expect(scrape.sum('heatstack_cloud_requests_pending')).toBe(0)
  expect(scrape.sum('heatstack_state_writes_total')).toBeGreaterThan(3)
  expect(scrape.sum('heatstack_state_written_bytes_total')).toBeGreaterThan(1000)
  expect(scrape.sum('heatstack_event_loop_lag_seconds_count')).toBeGreaterThan(0)
  expect(scrape.text).not.toMatch(new RegExp(`tenant-|${site.name}|127\\.0\\.0\\.1`))

  // The series of kube-state-metrics are checked in test/packaging/monitoring.
  const alerts = ALERTS.map(({ expr }) => expr).filter((expr) => !expr.includes('kube_heatstack_'))
  const queries = [...alerts, ...DASHBOARD_QUERIES]
  expect(queries.flatMap((query) => unserved(query, scrape))).toEqual([])
  expect(unserved('sum by (a) (heatstack_stacks{state="b"}) + heatstack_c', scrape)).toHaveLength(3)
  const documented = readFileSync('docs/monitoring.md', 'utf8').match(/(?<=^\| `)heatstack_(?!api_)\w+/gm)
  expect(new Set(scrape.text.match(/(?<=^# TYPE )heatstack_\w+/gm))).toEqual(new Set(documented))

  await site.kubectl(['delete', 'hs', 'net', 'tenant-failing'])
  await expect.poll(() => sum('heatstack_stacks'), PATIENCE).toBe(1)
  expect(await sum(OPERATIONS, { action: 'delete', result: 'complete' })).toBe(2)
  expect(await sum('heatstack_drifted_stacks')).toBe(0)
})

test('only the leader counts stacks, so that replicas can be summed', async ({ site, suite }) => {
  await site.apply(heatStack('one', { template: { inline: echo() }, parameters: { value: 'a' } }))
  const first = await suite.start([site], '--leader-elect')
  await site.until('one', 'Succeeded')
  const second = await suite.start([site], '--leader-elect')
  const standing = async (operator: typeof first) => {
    const scrape = await Scrape.of(operator)
    return { leader: scrape.sum('heatstack_leader'), stacks: scrape.sum('heatstack_stacks') }
  }
  expect(await standing(first)).toEqual({ leader: 1, stacks: 1 })
  expect(await standing(second)).toEqual({ leader: 0, stacks: 0 })
  await first.stop()
  await expect.poll(() => standing(second), PATIENCE).toEqual({ leader: 1, stacks: 1 })
})

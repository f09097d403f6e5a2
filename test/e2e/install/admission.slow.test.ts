import { describe } from 'vitest'
import { startOperator } from '../../../testbed/operator/operator.ts'
import { echo, endToEnd, heatStack, hot, PATIENCE, ready } from '../harness.ts'
import { Scrape } from '../scrape.ts'

const test = endToEnd({ sites: 5, shareOperator: false })

const small = (name: string, metadata = {}) =>
  heatStack(name, { template: { inline: echo() }, parameters: { value: 'a' } }, metadata)

describe.concurrent('which stacks are run', () => {
  test('one over the cap waits, with the name of the limit, until another is deleted', async ({
    site,
    suite,
    expect,
  }) => {
    await suite.start([site], '--max-stacks-per-namespace=1')
    await site.apply(small('old'))
    await site.untilOutput('old', 'a')
    await site.apply(small('new'))
    expect(ready(await site.until('new', 'Invalid')).message).toContain('--max-stacks-per-namespace')
    expect(await site.state()).toHaveLength(1)
    await site.kubectl(['delete', 'hs', 'old'])
    await site.untilOutput('new', 'a')
  })

  test('one that two shards match has one leader, and one that none matches is counted', async ({
    site,
    suite,
    expect,
  }) => {
    const first = await suite.start([site], '--leader-elect', '--selector=size=large')
    await site.apply(small('both', { labels: { size: 'large', tier: 'web' } }), small('neither'))
    await site.untilOutput('both', 'a')
    const second = await suite.start([site], '--leader-elect', '--selector=tier=web')
    await site.apply(small('web', { labels: { tier: 'web' } }))
    await site.untilOutput('web', 'a')
    const counts = async (operator: typeof first) => {
      const scrape = await Scrape.of(operator)
      return { run: scrape.sum('heatstack_stacks'), unmatched: scrape.sum('heatstack_unmatched_stacks') }
    }
    await expect.poll(() => counts(first), PATIENCE).toEqual({ run: 1, unmatched: 1 })
    expect(await counts(second)).toEqual({ run: 1, unmatched: 1 })
    await first.stop()
    await site.patch('both', { spec: { parameters: { value: 'b' } } })
    await site.untilOutput('both', 'b')
  })

  test('state that has no HeatStack is counted as abandoned', async ({ site, suite, expect }) => {
    const operator = await suite.start([site])
    const abandoned = async () => (await Scrape.of(operator)).sum('heatstack_abandoned_stacks')
    await site.apply(small('web'))
    await site.untilOutput('web', 'a')
    expect(await abandoned()).toBe(0)
    await site.patch('web', { spec: { deletionPolicy: 'Abandon' } })
    await site.kubectl(['delete', 'hs', 'web'])
    await expect.poll(abandoned, PATIENCE).toBe(1)
    await site.apply(small('web'))
    await expect.poll(abandoned, PATIENCE).toBe(0)
  })

  test('one that was at work in several crashes waits, while others run, until its spec changes', async ({
    site,
    suite,
    expect,
  }) => {
    const resources = { slow: { type: 'OS::Heat::TestResource', properties: { action_wait_secs: { create: 3600 } } } }
    const attempts = async () => (await site.get('hs', 'slow')).metadata.annotations['heatstack.dev/attempts']
    const restart = async (signal: NodeJS.Signals) => {
      await operator.kill(signal)
      operator = await suite.start([site])
    }
    let operator = await suite.start([site])
    await site.apply(heatStack('slow', { template: { inline: hot({ resources }) } }))
    await site.until('slow', 'Progressing', ({ status }) => status.progress === '0/1')
    for (const [signal, count] of [
      ['SIGKILL', 1],
      ['SIGTERM', 1],
      ['SIGKILL', 2],
      ['SIGKILL', 3],
    ] as const) {
      await restart(signal)
      await expect.poll(attempts, PATIENCE).toContain(`"count":${count}`)
    }
    await restart('SIGKILL')
    expect(ready(await site.until('slow', 'ProgressingWithRetry')).message).toContain('crashed 3 times in a row')
    await site.apply(small('other'))
    await site.untilOutput('other', 'a')
    await site.apply(small('slow'))
    await site.untilOutput('slow', 'a')
    await operator.stop()
    expect(await attempts()).toBeUndefined()
  })

  test('one that keeps killing its worker is stalled', async ({ site, expect, onTestFinished }) => {
    const fatal = `import { workerData } from 'node:worker_threads'; if (workerData?.flags && workerData.kind !== 'light') throw new Error('fatal')`
    const env = { NODE_OPTIONS: `--import=data:text/javascript;base64,${btoa(fatal)}` }
    const operator = await startOperator({ cluster: site, namespaces: [site], env })
    onTestFinished(async () => void (await operator.kill()))
    const group = {
      type: 'OS::Heat::ResourceGroup',
      properties: { count: 2000, resource_def: { type: 'OS::Heat::None' } },
    }
    await site.apply(heatStack('large', { template: { inline: hot({ resources: { group } }) } }), small('other'))
    expect(ready(await site.until('large', 'Failed')).message).toContain('killed its worker thread twice')
    await site.untilOutput('other', 'a')
  })
})

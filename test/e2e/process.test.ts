import { describe, expect } from 'vitest'
import { configMap, credentials, echo, endToEnd, heatStack, hot, PATIENCE, ready } from './harness.ts'

const test = endToEnd({ sites: 4, shareOperator: false })

describe.concurrent('the operator process', () => {
  test('hands the lease over on SIGTERM, and its successor finishes the operation', async ({ expect, site, suite }) => {
    const args = ['--leader-elect', '--lease-duration=30s']
    const leader = await suite.start([site], ...args)
    await expect.poll(() => leader.logs(), PATIENCE).toContain('"leading"')
    const standby = await suite.start([site], ...args)
    const inline = hot({
      resources: {
        net: { type: 'OS::Neutron::Net', properties: { name: site.name } },
        slow: { type: 'OS::Heat::TestResource', properties: { wait_secs: 5 }, depends_on: 'net' },
      },
    })
    await site.apply(credentials(), site.networkStack({ template: { inline } }))
    await site.until('net', 'Progressing', ({ status }) => status.progress === '1/2')
    expect(standby.logs()).not.toContain('"leading"')
    expect(await leader.stop()).toEqual({ code: 0, signal: null })
    await site.until('net', 'Succeeded')
    expect(await site.networks()).toHaveLength(1)
    expect(await standby.stop()).toEqual({ code: 0, signal: null })
    const lines = (leader.logs() + standby.logs()).trim().split('\n')
    expect(lines.map((line) => JSON.parse(line).level).filter((level) => level !== 'info')).toEqual([])
  })

  test('rewrites nothing after a restart', async ({ site, suite }) => {
    const first = await suite.start([site])
    await site.buildNetwork({ outputsTo: { configMap: 'out', secret: 'out' } })
    await first.stop()
    const versions = async () =>
      (await site.list('hs,secrets,configmaps'))
        .filter(({ metadata }) => !/marker/.test(metadata.name))
        .map(({ metadata }) => `${metadata.name}@${metadata.resourceVersion}`)
    const before = await versions()
    const second = await suite.start([site])
    expect((await fetch(`${second.url}/healthz`)).status).toBe(200)
    const parametersFrom = [{ name: 'value', stackOutputRef: { name: 'net', key: 'value' } }]
    await site.apply(heatStack('marker', { template: { inline: echo() }, parametersFrom }))
    await site.until('marker', 'Succeeded')
    expect(await versions()).toEqual(before)
  })

  test('lets a changed ConfigMap wait for the spec that goes with it', async ({ site, suite }) => {
    await suite.start([site], '--settle-time=1h')
    const template = (name: string) => {
      const body = { parameters: { [name]: { type: 'string' } }, outputs: { value: { value: { get_param: name } } } }
      return configMap('web', { main: hot(body) })
    }
    const stack = (name: string) =>
      heatStack('web', { template: { configMapKeyRef: { name: 'web', key: 'main' } }, parameters: { [name]: name } })
    await site.apply(template('one'), stack('one'))
    await site.untilOutput('web', 'one')
    await site.apply(template('two'))
    await site.request('web', 'check')
    await site.until('web', 'Succeeded', ({ status }) => status.requests?.check)
    await site.apply(stack('two'))
    // The new spec waits in its turn, for an hour under this operator, and a retry ends that wait.
    await site.until('web', 'Progressing', (each) => ready(each).message.startsWith('Waiting briefly'))
    await site.request('web', 'retry')
    await site.untilOutput('web', 'two')
    expect(JSON.stringify(site.history)).not.toContain('Invalid')
  })

  test('runs only what its selector matches, and reads outputs across shards', async ({ site, suite }) => {
    const shard = (name: string) => ({ labels: { shard: name } })
    const parametersFrom = [{ name: 'value', stackOutputRef: { name: 'base', key: 'value' } }]
    await site.apply(
      heatStack('base', { template: { inline: echo() }, parameters: { value: 'across' } }, shard('a')),
      heatStack('app', { template: { inline: echo() }, parametersFrom }, shard('b')),
    )
    await suite.start([site], '--selector=shard=b')
    await site.until('app', 'DependencyNotReady')
    expect((await site.get('hs', 'base')).status).toEqual({ observedGeneration: -1 })
    await suite.start([site], '--selector=shard=a')
    await site.untilOutput('app', 'across')
  })
})

import { describe, vi } from 'vitest'
import type { KubeObject } from '../../testbed/cluster/kubernetes.ts'
import type { Operator } from '../../testbed/operator/operator.ts'
import { freePort } from '../../testbed/process/process.ts'
import { configMap, echo, endToEnd, heatStack, hot, PATIENCE, ready, type Site } from './harness.ts'

const ADDRESS = `127.0.0.1:${await freePort()}`
const test = endToEnd({
  sites: 8,
  args: ['--unload-after=0s', `--signal-address=${ADDRESS}`, `--signal-url=http://${ADDRESS}`],
})

const echoing = (name: string, value: string, spec: object = {}) =>
  heatStack(name, { template: { inline: echo() }, parameters: { value }, ...spec })
const fromConfigMap = (name: string) =>
  heatStack(name, {
    template: { inline: echo() },
    parametersFrom: [{ name: 'value', configMapKeyRef: { name: 'input', key: 'value' } }],
  })
const isDrifted = ({ status }: KubeObject) => status.drift !== undefined

/** Until the last that the operator has said of the stack is that it has unloaded it. */
async function untilUnloaded(operator: Operator, site: Site, name: string) {
  const about = `"namespace":"${site.name}","stack":"${name}"`
  const isUnloaded = () =>
    operator
      .logs()
      .split('\n')
      .findLast((line) => line.includes(about))
      ?.includes('unloaded the idle stack')
  await vi.waitUntil(isUnloaded, PATIENCE)
}

describe.concurrent('a stack that has been unloaded', () => {
  test('follows its ConfigMap, and so does a stack that reads its output', async ({ site, suite }) => {
    const reader = heatStack('reader', {
      template: { inline: echo() },
      parametersFrom: [{ name: 'value', stackOutputRef: { name: 'base', key: 'value' } }],
    })
    await site.apply(configMap('input', { value: 'one' }), fromConfigMap('base'))
    await site.untilOutput('base', 'one')
    await untilUnloaded(suite.operator, site, 'base')
    await site.apply(reader)
    await site.untilOutput('reader', 'one')
    await untilUnloaded(suite.operator, site, 'reader')
    await site.apply(configMap('input', { value: 'two' }))
    await site.untilOutput('reader', 'two')
  })

  test('puts its deleted outputs back, and is deleted without a trace', async ({ expect, site, suite }) => {
    await site.apply(echoing('app', 'one', { outputsTo: { configMap: 'out' } }))
    await site.untilOutput('app', 'one')
    await untilUnloaded(suite.operator, site, 'app')
    await site.kubectl(['delete', 'configmap', 'out'])
    await site.waitFor('configmap', 'out', ({ data }) => data.value === 'one')
    await untilUnloaded(suite.operator, site, 'app')
    await site.kubectl(['delete', 'hs', 'app'])
    expect([await site.state(), await site.get('configmap', 'out')]).toEqual([[], undefined])
  })

  test('finds drift when its check is due', async ({ site, suite }) => {
    await site.buildNetwork({ drift: { interval: '6s' } })
    await untilUnloaded(suite.operator, site, 'net')
    await site.deleteNetworks()
    await site.until('net', 'Succeeded', isDrifted)
  })

  test('answers a request, and forgets its drift when checks are turned off', async ({ site, suite }) => {
    await site.buildNetwork()
    await untilUnloaded(suite.operator, site, 'net')
    await site.deleteNetworks()
    await site.request('net', 'check')
    await site.until('net', 'Succeeded', isDrifted)
    await untilUnloaded(suite.operator, site, 'net')
    await site.patch('net', { spec: { drift: { mode: 'Disabled' } } })
    await site.until('net', 'Succeeded', (stack) => !isDrifted(stack))
  })

  test('still owns its objects, and gives them to a stack that moves them', async ({ expect, site, suite }) => {
    const id = await site.buildNetwork()
    await untilUnloaded(suite.operator, site, 'net')
    const { spec } = site.networkStack()
    await site.apply(heatStack('adopter', { ...spec, adopt: { resources: { net: id } } }))
    expect(ready(await site.until('adopter', 'Invalid')).message).toContain(`belongs to the HeatStack ${site.name}/net`)
    await site.apply(heatStack('taker', { ...spec, moved: [{ stack: 'net', from: 'net', to: 'net' }] }))
    await site.patch('net', { spec: { template: { inline: hot({}) } } })
    await site.untilOutput('taker', id)
    expect(await site.networks()).toEqual([id])
  })

  test('acts on a signal', async ({ expect, site, suite }) => {
    const resource = { type: 'OS::Heat::Value', properties: { value: 1 } }
    const policy = { auto_scaling_group_id: { get_resource: 'group' }, adjustment_type: 'change_in_capacity' }
    const inline = hot({
      resources: {
        group: { type: 'OS::Heat::AutoScalingGroup', properties: { min_size: 1, max_size: 2, resource } },
        up: { type: 'OS::Heat::ScalingPolicy', properties: { ...policy, scaling_adjustment: 1 } },
      },
      outputs: {
        url: { value: { get_attr: ['up', 'signal_url'] } },
        value: { value: { get_attr: ['group', 'current_size'] } },
      },
    })
    await site.apply(heatStack('app', { template: { inline }, outputsTo: { secret: 'out' } }))
    await site.untilOutput('app', 1)
    await untilUnloaded(suite.operator, site, 'app')
    const url = atob((await site.get('secret', 'out')).data.url)
    expect((await fetch(url, { method: 'POST' })).status).toBe(200)
    await site.untilOutput('app', 2)
  })

  test('is tried again after its retryInterval', async ({ site, suite }) => {
    const inline = hot({ resources: { broken: { type: 'OS::Heat::TestResource', properties: { fail: true } } } })
    await site.apply(heatStack('app', { template: { inline }, retryInterval: '6s' }))
    const failures = ({ status }: KubeObject) =>
      status.events.filter((event: KubeObject) => !event.path && event.status.endsWith('_FAILED')).length
    await site.until('app', 'ProgressingWithRetry')
    await untilUnloaded(suite.operator, site, 'app')
    const before = failures(await site.get('hs', 'app'))
    await site.until('app', 'ProgressingWithRetry', (stack) => failures(stack) > before)
  })

  test('says that its state is lost', async ({ site, suite }) => {
    await site.apply(echoing('app', 'one'))
    await site.untilOutput('app', 'one')
    await untilUnloaded(suite.operator, site, 'app')
    const [{ metadata }] = (await site.state()) as [KubeObject]
    await site.kubectl(['patch', 'secret', metadata.name, '--type=merge', '-p', '{"metadata":{"finalizers":null}}'])
    await site.kubectl(['delete', 'secret', metadata.name])
    await site.until('app', 'StateLost')
  })
})

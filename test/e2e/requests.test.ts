import { describe, expect } from 'vitest'
import { api, testCloud } from '../../testbed/cloud/cloud.ts'
import type { KubeObject } from '../../testbed/cluster/kubernetes.ts'
import { echo, endToEnd, heatStack, hot } from './harness.ts'

const test = endToEnd({ sites: 6 })

const echoing = (value: string, spec: object = {}) =>
  heatStack('web', { template: { inline: echo() }, parameters: { value }, ...spec })
const testResource = (properties: object) => ({
  template: { inline: hot({ resources: { test: { type: 'OS::Heat::TestResource', properties } } }) },
})

describe.concurrent('the annotation', () => {
  test('cancel ends an operation, and is acted on once for a value', async ({ site }) => {
    await site.apply(heatStack('web', testResource({ action_wait_secs: { create: 600 } })))
    await site.until('web', 'Progressing', ({ status }) => status.resources?.[0].status === 'CREATE_IN_PROGRESS')
    await site.request('web', 'cancel', '1')
    const { status } = await site.until('web', 'Cancelled')
    expect(status).toMatchObject({
      stackStatus: 'CREATE_FAILED',
      requests: { cancel: { value: '1', result: 'Accepted' } },
    })
    await site.patch('web', { spec: testResource({}) })
    await site.until('web', 'Succeeded')
  })

  test('rollback returns to the revision before, and retry leaves it', async ({ site }) => {
    await site.apply(echoing('one'))
    await site.untilOutput('web', 'one')
    await site.apply(echoing('two'))
    await site.untilOutput('web', 'two')
    await site.request('web', 'rollback')
    const { status } = await site.until('web', 'RolledBack')
    expect(status).toMatchObject({ stackStatus: 'ROLLBACK_COMPLETE', outputs: { value: 'one' } })
    await site.request('web', 'retry')
    await site.untilOutput('web', 'two')
  })

  test('approve applies the published plan and no other', async ({ site }) => {
    await site.apply(echoing('one', { requireApproval: 'Always' }))
    const { plan } = (await site.until('web', 'AwaitingApproval')).status
    expect(plan.changes).toMatchObject([{ path: 'held', type: 'OS::Heat::Value', action: 'Create' }])
    await site.request('web', 'approve', 'another-plan')
    await site.until('web', 'AwaitingApproval', ({ status }) => status.requests?.approve.result === 'Refused')
    await site.request('web', 'approve', plan.id)
    await site.untilOutput('web', 'one')
  })

  test('check finds drift, and mark-unhealthy replaces', async ({ site }) => {
    const id = await site.buildNetwork()
    await api((await testCloud()).cloud, 'network').put(['networks', id], { network: { name: `${site.name}-by-hand` } })
    await site.request('net', 'check')
    const { status } = await site.until('net', 'Succeeded', (stack) => stack.status.drift)
    const values = [{ property: 'name', wanted: site.name, actual: `${site.name}-by-hand` }]
    expect(status.drift).toEqual([{ path: 'net', kind: 'Changed', properties: ['name'], values }])
    expect(status.conditions.find(({ type }: KubeObject) => type === 'Drifted').status).toBe('True')
    await site.request('net', 'mark-unhealthy', 'net')
    const replaced = await site.until('net', 'Succeeded', (stack) => stack.status.outputs.value !== id)
    expect(await site.networks()).toEqual([replaced.status.outputs.value])
  })

  test('clear-hook passes a hook', async ({ site }) => {
    const inline = 'resource_registry: {resources: {held: {hooks: pre-create}}}'
    await site.apply(echoing('one', { environments: [{ inline }] }))
    expect((await site.until('web', 'AwaitingHook')).status.hooks).toEqual([{ path: 'held', hook: 'pre-create' }])
    await site.request('web', 'clear-hook', 'held')
    await site.untilOutput('web', 'one')
  })
})

test.concurrent('a paused stack is not even deleted, and Abandon leaves its resources and its state', async ({
  site,
}) => {
  const id = await site.buildNetwork()
  await site.patch('net', { spec: { paused: true } })
  await site.kubectl(['delete', 'hs', 'net', '--wait=false'])
  await site.until('net', 'Paused')
  await site.patch('net', { spec: { paused: false, deletionPolicy: 'Abandon' } })
  await site.waitForGone('hs', 'net')
  expect([await site.networks(), await site.state()]).toMatchObject([
    [id],
    [{ metadata: { labels: { 'heatstack.dev/abandoned': 'true' } } }],
  ])
})

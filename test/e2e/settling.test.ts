import { describe, expect } from 'vitest'
import { webServer } from '../../testbed/cloud/web-server.ts'
import { configMap, endToEnd, heatStack, hot, type Site, type Suite } from './harness.ts'

const test = endToEnd({ sites: 3, shareOperator: false })

const says = (value: unknown) => hot({ outputs: { value: { value } } })

/** Under this operator a changed source never settles by itself. */
async function running(site: Site, suite: Suite) {
  await suite.start([site], '--settle-time=1h')
  const template = { configMapKeyRef: { name: 'web', key: 'main.yaml' } }
  await site.apply(configMap('web', { 'main.yaml': says('old') }), heatStack('web', { template }))
  await site.untilOutput('web', 'old')
}

/** The status once the new input has arrived and been held back. */
async function cancelled(site: Site) {
  const { status } = await site.until(
    'web',
    'Cancelled',
    ({ status: { requests, revision } }) => requests?.cancel && revision.desired !== revision.applied,
  )
  return status
}

describe.concurrent('a change that has not started', () => {
  test('is stopped by cancel, and by rollback, while it settles', async ({ site, suite }) => {
    await running(site, suite)
    await site.apply(configMap('web', { 'main.yaml': says('new') }))
    await site.request('web', 'cancel')
    const status = await cancelled(site)
    expect([status.requests.cancel.result, status.outputs.value]).toEqual(['Accepted', 'old'])
    await site.request('web', 'retry')
    await site.untilOutput('web', 'new')

    await site.apply(configMap('web', { 'main.yaml': says('newer') }))
    await site.request('web', 'rollback')
    expect((await site.until('web', 'RolledBack')).status.outputs.value).toBe('new')
  })

  test('is stopped by cancel while it is downloaded', async ({ site, suite, onTestFinished }) => {
    await running(site, suite)
    const [asked, released] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()]
    const origin = await webServer((_request, response) => {
      asked.resolve()
      void released.promise.then(() => response.end(says('new')))
    }, onTestFinished)
    await site.patch('web', { spec: { template: { configMapKeyRef: null, url: `${origin}/main.yaml` } } })
    await asked.promise
    await site.request('web', 'cancel')
    await site.waitFor('hs', 'web', ({ status }) => status.requests?.cancel.result === 'Accepted')
    released.resolve()
    const status = await cancelled(site)
    expect(status.outputs.value).toBe('old')
  })
})

test.concurrent('a new spec waits for the ConfigMap of the same commit', async ({ site, suite }) => {
  await suite.start([site], '--settle-time=8s')
  const greeting = (word: string) => ({
    'main.yaml': hot({
      parameters: { name: { type: 'string' } },
      outputs: { value: { value: { list_join: [' ', [word, { get_param: 'name' }]] } } },
    }),
  })
  const template = { configMapKeyRef: { name: 'web', key: 'main.yaml' } }
  await site.apply(configMap('web', greeting('hello')), heatStack('web', { template, parameters: { name: 'old' } }))
  await site.untilOutput('web', 'hello old')
  await site.patch('web', { spec: { parameters: { name: 'new' } } })
  await site.waitFor('hs', 'web', ({ status }) => status.observedGeneration === 2)
  await site.apply(configMap('web', greeting('goodbye')))
  await site.untilOutput('web', 'goodbye new')
  expect(site.history.map(({ status }) => status?.outputs?.value)).not.toContain('hello new')
})

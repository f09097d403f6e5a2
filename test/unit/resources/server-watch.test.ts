import { setTimeout } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { bareServer, expectStatus } from './nova/on-cloud.ts'
import { onSimulator } from './on-simulator.ts'

const resources = { one: bareServer(), two: bareServer() }

test('a server is not shown while it builds or is being deleted', async () => {
  const { simulator, stack } = await onSimulator({ bootMillis: 1000, transitionMillis: 1000 })
  const shows = () => simulator.requests.filter(({ method, path }) => method === 'GET' && path.startsWith('servers/'))
  expectStatus(await stack.apply({ resources }), 'CREATE_COMPLETE')
  const whileBuilding = shows().length
  expect(shows().filter(({ path }) => path !== 'servers/detail').length).toBeLessThanOrEqual(2)
  expectStatus(await stack.delete(), 'DELETE_COMPLETE')
  // A list for the markers, a list for the wait, and then a GET for each, since only a GET is believed that a server is gone.
  const whileDeleting = shows().slice(whileBuilding)
  expect(whileDeleting.length).toBeLessThanOrEqual(4)
  expect(whileDeleting.filter(({ path }) => path !== 'servers/detail').length).toBeLessThanOrEqual(2)
  expect(simulator.census()).toEqual([])
})

test('servers are followed one by one where their list is forbidden', async () => {
  const { simulator, stack } = await onSimulator({ bootMillis: 300 })
  simulator.intercept(({ method, path }) => (method === 'GET' && path === 'servers' ? { answer: 403 } : undefined))
  expectStatus(await stack.apply({ resources }), 'CREATE_COMPLETE')
  expectStatus(await stack.delete(), 'DELETE_COMPLETE')
  expect(simulator.census()).toEqual([])
})

test('a build is seen to end on a cloud that ignores the filter', async () => {
  let skipped = 0
  const clock = {
    now: () => Date.now() + skipped,
    yield: async () => {},
    sleep: (millis: number, signal: AbortSignal) => setTimeout(millis, undefined, { signal }),
  }
  const { simulator, stack } = await onSimulator({}, { clock })
  simulator.intercept(({ url }) => {
    if (!url.searchParams.has('status')) return
    url.searchParams.delete('status')
    skipped += 25_000
  })
  expectStatus(await stack.apply({ resources: { one: bareServer() } }), 'CREATE_COMPLETE')
  expect(skipped).toBe(75_000)
})

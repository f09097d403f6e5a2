import { expect, test } from 'vitest'
import { systemClock } from '../../../src/runtime/system-clock.ts'
import { bareServer, resource } from './nova/on-cloud.ts'
import { onSimulator } from './on-simulator.ts'

const server = bareServer({ flavor: 'impossible' })
const volume = resource('Cinder::Volume', { size: 2_000_000_000 })

test.for([
  ['Nova', server, 'No valid host'],
  ['Cinder', volume, 'Could not find any available weighted backend'],
] as const)('a reason that %s records after the failure shows is still reported', async ([, doomed, words]) => {
  const { stack } = await onSimulator({ reasonMillis: 700 })
  const { failure } = await stack.apply({ resources: { doomed } })
  expect(failure).toMatchObject({ category: 'Capacity', message: expect.stringContaining(words) })
})

test('the reason of a failed build is awaited for longer', async () => {
  const { stack } = await onSimulator({ reasonMillis: 5000 })
  expect((await stack.apply({ resources: { server } })).failure?.message).toContain('No valid host')
})

test('a failure that never gets a reason is reported without one', async () => {
  const sleep = (millis: number, signal: AbortSignal) =>
    systemClock.sleep(millis <= 30_000 ? millis / 100 : millis, signal)
  const { stack } = await onSimulator({ reasonMillis: 3_600_000 }, { clock: { ...systemClock, sleep } })
  const { failure } = await stack.apply({ resources: { server } })
  expect(failure).toMatchObject({
    category: 'Rejected',
    message: expect.stringContaining('Nova gave no reason, and its status is ERROR'),
    requestId: expect.stringMatching(/^req-/),
  })
})

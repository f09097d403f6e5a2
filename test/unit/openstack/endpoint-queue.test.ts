import { setImmediate } from 'node:timers/promises'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { EndpointQueue } from '../../../src/openstack/http/endpoint-queue.ts'
import { OpenStackError } from '../../../src/openstack/http/error.ts'
import { NEVER } from '../../../testbed/cloud/cloud.ts'

beforeEach(() => void vi.useFakeTimers({ toFake: ['performance'] }))
afterEach(() => void vi.useRealTimers())

/** One stack with many requests waiting. `answerAll` ends those in flight, and gives how many are in flight next. */
function busyQueue() {
  const queue = new EndpointQueue({ concurrency: 4, peakConcurrency: 16 }, () => undefined)
  const flying: PromiseWithResolvers<void>[] = []
  const request = () => flying[flying.push(Promise.withResolvers()) - 1]!.promise
  void Promise.allSettled(Array.from({ length: 100 }, () => queue.run('stack', NEVER, request, () => 0)))
  return async function answerAll(millis: number, status?: number) {
    await setImmediate()
    vi.advanceTimersByTime(millis)
    for (const { resolve, reject } of flying.splice(0)) {
      if (status) reject(new OpenStackError('status', 'Refused', { status }))
      else resolve()
    }
    await setImmediate()
    return flying.length
  }
}

test('a service that answers quickly gets more requests at once, up to a bound', async () => {
  const answerAll = busyQueue()
  expect([await answerAll(100), await answerAll(100), await answerAll(100), await answerAll(100)]).toEqual([
    6, 10, 12, 12,
  ])
})

test.for([
  ['a slow answer', 500, undefined, 3],
  ['a rate limit', 100, 429, 3],
  ['a fault', 100, 503, 3],
  ['an object that is gone', 100, 404, 10],
] as const)('after %s (%d ms, status %s), a stack has %d in flight', async ([, millis, status, expected]) => {
  const answerAll = busyQueue()
  for (let round = 0; round < 2; round++) await answerAll(100)
  expect(await answerAll(millis, status)).toBe(expected)
})

import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest'
import { WorkQueue } from '../../../src/controller/watch/work-queue.ts'

const wait = (millis: number) => new Promise<undefined>((resolve) => setTimeout(() => resolve(undefined), millis))

describe('the work queue', () => {
  beforeEach(() => void vi.useFakeTimers())
  afterEach(() => void vi.useRealTimers())

  test('runs a key once more for any number of calls during a run, and holds no other key back', async () => {
    const work = vi.fn((_key: string) => wait(1000))
    const queue = new WorkQueue(work, () => {})
    queue.add('slow')
    await vi.advanceTimersByTimeAsync(1)
    for (const key of ['slow', 'slow', 'slow', 'other']) queue.add(key)
    await vi.advanceTimersByTimeAsync(1)
    expect(work.mock.calls.flat()).toEqual(['slow', 'other'])
    await vi.runAllTimersAsync()
    expect(work.mock.calls.flat()).toEqual(['slow', 'other', 'slow'])
  })

  test('retries with longer and longer pauses until the work succeeds', async () => {
    const times: number[] = []
    const onError = vi.fn()
    const queue = new WorkQueue(async () => {
      if (times.push(Date.now()) < 6) throw new Error('not yet')
      return undefined
    }, onError)
    queue.add('key')
    await vi.runAllTimersAsync()
    const pauses = times.slice(1).map((time, index) => time - times[index]!)
    expect(onError).toHaveBeenCalledTimes(5)
    expect(pauses).toEqual([...new Set(pauses)].toSorted((a, b) => a - b))
  })

  test('runs again when asked to, until it is stopped', async () => {
    const work = vi.fn(async () => 1000)
    const queue = new WorkQueue(work, () => {})
    queue.add('key')
    await vi.advanceTimersByTimeAsync(2500)
    await queue.stop()
    queue.add('key')
    await vi.runAllTimersAsync()
    expect(work).toHaveBeenCalledTimes(3)
  })
})

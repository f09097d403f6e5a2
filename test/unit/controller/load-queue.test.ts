import { setImmediate } from 'node:timers/promises'
import { expect, onTestFinished, test, vi } from 'vitest'
import { type Lane, LoadQueue } from '../../../src/controller/scheduling/load-queue.ts'

function crowded(lane: Lane) {
  const turns: string[] = []
  const queue = new LoadQueue((key) => void turns.push(key))
  const keys = Array.from({ length: 100 }, (_, index) => `busy/${index}`)
  const admitted = keys.filter((key) => queue.enter(key, lane))
  onTestFinished(() => [...keys, 'busy/new', 'other/new'].forEach((key) => queue.leave(key)))
  return { queue, turns, admitted, waiting: keys.slice(admitted.length) }
}

test('a stack that waits keeps its place, and is told when its turn has come', async () => {
  const { queue, turns, admitted, waiting } = crowded('work')
  expect(queue.waiting).toBe(100 - admitted.length)
  expect(queue.enter(waiting[1]!, 'work')).toBe(false)
  queue.leave(waiting[0]!)
  queue.leave(admitted[0]!)
  await setImmediate()
  expect(turns).toEqual([waiting[1]])
  expect(queue.enter(waiting[1]!, 'work')).toBe(true)
})

test('every stack gets one turn, in order', async () => {
  const { queue, turns, admitted, waiting } = crowded('routine')
  for (const key of [...admitted, ...waiting]) {
    expect(queue.enter(key, 'routine')).toBe(true)
    queue.leave(key)
    await setImmediate()
  }
  expect([turns, queue.waiting]).toEqual([waiting, 0])
})

test('a slot that comes for stacks that have all left is free again', async () => {
  const { queue, turns, admitted, waiting } = crowded('routine')
  for (const key of [...waiting, admitted[0]!]) queue.leave(key)
  await setImmediate()
  expect([turns, queue.enter('busy/new', 'routine')]).toEqual([[], true])
})

test('stacks whose routine load finds work are loaded only as fast as they finish', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
  onTestFinished(() => void vi.useRealTimers())
  const { queue, turns, admitted, waiting } = crowded('routine')
  const loaded = () => [...admitted, ...turns]
  for (let index = 0; index < loaded().length; index++) {
    queue.stay(loaded()[index]!)
    await setImmediate()
  }
  expect(loaded()).toHaveLength(48 + 4)
  expect(queue.enter('busy/new', 'work')).toBe(true)
  queue.leave(admitted[0]!)
  await setImmediate()
  expect(turns).toEqual(waiting.slice(0, 49))
})

test.each(['work', 'routine'] as const)('a namespace leaves room for another in the %s lane', (lane) => {
  expect(crowded(lane).queue.enter('other/new', lane)).toBe(true)
})

test('a stack with work waits for no routine load, even if it was waiting for one itself', () => {
  const { queue, waiting } = crowded('routine')
  expect([queue.enter('busy/new', 'work'), queue.enter(waiting.at(-1)!, 'work')]).toEqual([true, true])
  expect(queue.waiting).toBe(waiting.length - 1)
})

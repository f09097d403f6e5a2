import { setImmediate } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { KeyedLock } from '../../../src/resources/common/keyed-lock.ts'

const NEVER = new AbortController().signal

test('a key is held by one caller at a time, in order, and other keys are free', async () => {
  const locks = new KeyedLock()
  const order: string[] = []
  const take = async (key: string, name: string) => {
    const release = await locks.acquire(key, NEVER)
    order.push(name)
    release()
  }
  const release = await locks.acquire('a', NEVER)
  const waiting = [take('a', 'second'), take('a', 'third')]
  await take('b', 'other')
  expect(order).toEqual(['other'])
  release()
  await Promise.all(waiting)
  expect(order).toEqual(['other', 'second', 'third'])
})

test('an aborted wait neither lets the next caller past the holder nor blocks it afterwards', async () => {
  const locks = new KeyedLock()
  const release = await locks.acquire('a', NEVER)
  const controller = new AbortController()
  const aborted = locks.acquire('a', controller.signal)
  const next = locks.acquire('a', NEVER).then(() => 'acquired')
  controller.abort(new Error('cancelled'))
  await expect(aborted).rejects.toThrow('cancelled')
  expect(await Promise.race([next, setImmediate('waiting')])).toBe('waiting')
  release()
  expect(await next).toBe('acquired')
})

import { setImmediate as nextTurn } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { WriteBatcher } from '../../../src/engine/state/write-batcher.ts'
import { type Changes, StoreFull } from '../../../src/engine/model/state-store.ts'
import { systemClock } from '../../../src/runtime/system-clock.ts'

test('a fence that is asked for just after a flush does not overlap its write', async () => {
  const calls: string[] = []
  const slowly = (name: string) => async () => {
    calls.push(`${name} begins`)
    for (let turn = 0; turn < 5; turn++) await nextTurn()
    calls.push(`${name} ends`)
  }
  const writer = new WriteBatcher({ write: slowly('write'), fence: slowly('fence') }, [], systemClock, () => {})
  writer.touch('head', () => 'one')
  await Promise.all([writer.flush(), writer.fence()])
  expect(calls).toEqual(['write begins', 'write ends', 'fence begins', 'fence ends'])
})

test('a full store holds a flush up until a delete, which writes what was stored before and still fits', async () => {
  const written = new Map<string, string | undefined>()
  const write = async (changes: Changes) => {
    if (changes.has('path/new') || changes.has('path/grown')) throw new StoreFull('no room')
    for (const [key, text] of changes) written.set(key, text)
  }
  const troubled = Promise.withResolvers<void>()
  const stored = ['head', 'path/grown', 'path/answered']
  const writer = new WriteBatcher({ write, fence: async () => {} }, stored, systemClock, troubled.resolve)
  for (const key of [...stored, 'path/new']) writer.touch(key, () => 'changed')
  const flushed = writer.flush()
  await troubled.promise
  expect([writer.writeError, written.size]).toEqual(['no room', 0])
  writer.expectDeletion()
  await flushed
  expect([writer.writeError, [...written.keys()]]).toEqual([undefined, ['head', 'path/answered']])
})

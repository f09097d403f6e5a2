import { setImmediate as nextTurn } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { Journal } from '../../../src/engine/state/write-batcher.ts'
import { type Changes, StoreFull } from '../../../src/engine/model/state-store.ts'
import { systemClock } from '../../../src/runtime/system-clock.ts'

test('a fence that is asked for just after a flush does not overlap its write', async () => {
  const calls: string[] = []
  const slowly = (name: string) => async () => {
    calls.push(`${name} begins`)
    for (let turn = 0; turn < 5; turn++) await nextTurn()
    calls.push(`${name} ends`)
  }
  const journal = new Journal({ write: slowly('write'), fence: slowly('fence') }, [], systemClock, () => {})
  journal.touch('head', () => 'one')
  await Promise.all([journal.flush(), journal.fence()])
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
  const journal = new Journal({ write, fence: async () => {} }, stored, systemClock, troubled.resolve)
  for (const key of [...stored, 'path/new']) journal.touch(key, () => 'changed')
  const flushed = journal.flush()
  await troubled.promise
  expect([journal.trouble, written.size]).toEqual(['no room', 0])
  journal.expectDeletion()
  await flushed
  expect([journal.trouble, [...written.keys()]]).toEqual([undefined, ['head', 'path/answered']])
})

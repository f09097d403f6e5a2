import { expect, test } from 'vitest'
import { SEEDS } from '../../../../testbed/engine/seeds.ts'
import { playSequence } from '../../../../testbed/engine/sequence.ts'

test('a plan that is withdrawn while it is being stored fails nothing', async () => {
  expect(await playSequence(511)).toBeUndefined()
})

test('a duplicate that landed late is swept before the next revision needs what it holds', async () => {
  expect(await playSequence(13_332)).toBeUndefined()
})

test.each(SEEDS)('a random sequence loses, leaks and duplicates nothing: seed %i', async (seed) => {
  expect(await playSequence(seed)).toBeUndefined()
})

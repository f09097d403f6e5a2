import { expect, test } from 'vitest'
import { playOwners } from '../../../testbed/engine/owners.ts'
import { playRefactoring } from '../../../testbed/engine/refactoring.ts'
import { playSequence } from '../../../testbed/engine/sequence.ts'

const SEQUENCES = Number(process.env.MODEL_SEQUENCES ?? 100)
const FIRST = Number(process.env.MODEL_FIRST_SEED ?? 0)
const PER_TEST = 25

const batches = Array.from({ length: Math.ceil(SEQUENCES / PER_TEST) }, (_, index) => FIRST + index * PER_TEST)

test('a plan that is withdrawn while it is being stored fails nothing', async () => {
  expect(await playSequence(511)).toBeUndefined()
})

test('a duplicate that landed late is swept before the next revision needs what it holds', async () => {
  expect(await playSequence(13_332)).toBeUndefined()
})

test.each(batches)('random sequences from seed %i lose, leak and duplicate nothing', async (first) => {
  const end = Math.min(first + PER_TEST, FIRST + SEQUENCES)
  for (let seed = first; seed < end; seed++) expect(await playSequence(seed)).toBeUndefined()
})

test.each(batches)(
  'three stacks in one project, from seed %i, destroy only their own, and no data unasked',
  async (first) => {
    const end = Math.min(first + PER_TEST, FIRST + SEQUENCES)
    for (let seed = first; seed < end; seed++) expect(await playOwners(seed)).toBeUndefined()
  },
)

test.each(batches)(
  'moves within and between two stacks, from seed %i, keep every object and one owner',
  async (first) => {
    const end = Math.min(first + PER_TEST, FIRST + SEQUENCES)
    for (let seed = first; seed < end; seed++) expect.soft(await playRefactoring(seed)).toBeUndefined()
  },
)

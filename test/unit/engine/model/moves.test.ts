import { expect, test } from 'vitest'
import { playRefactoring } from '../../../../testbed/engine/refactoring.ts'
import { SEEDS } from '../../../../testbed/engine/seeds.ts'

test.each(SEEDS)('moves within and between two stacks keep every object and one owner: seed %i', async (seed) => {
  expect(await playRefactoring(seed)).toBeUndefined()
})

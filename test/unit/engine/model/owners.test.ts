import { expect, test } from 'vitest'
import { playOwners } from '../../../../testbed/engine/owners.ts'
import { SEEDS } from '../../../../testbed/engine/seeds.ts'

test.each(SEEDS)('three stacks in one project destroy only their own, and no data unasked: seed %i', async (seed) => {
  expect(await playOwners(seed)).toBeUndefined()
})

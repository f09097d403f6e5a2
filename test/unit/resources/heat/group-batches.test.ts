import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { rollingBatches } from '../../../../src/resources/heat/groups/group-batches.ts'

const upTo = (count: number) => Array.from({ length: count }, (_, index) => String(index))

test('a rolling update reaches every member once, within the batch size, and keeps enough in service', async () => {
  const small = fc.nat(12)
  await fc.assert(
    fc.property(small, small, small, fc.integer({ min: 1, max: 12 }), (before, after, minimum, size) => {
      let spares = 0
      const serving = new Set(upTo(before))
      const policy = { max_batch_size: size, min_in_service: minimum, pause_time: 0 }
      const { batches, temporary } = rollingBatches(upTo(after), new Set(serving), policy, () => `spare${spares++}`)
      for (const { members } of batches) {
        const disturbed = members.filter((name) => serving.has(name)).length
        expect(members.length).toBeLessThanOrEqual(size)
        expect(serving.size - disturbed).toBeGreaterThanOrEqual(disturbed > 0 ? Math.min(minimum, after) : 0)
        for (const name of members) serving.add(name)
      }
      expect(batches.flatMap(({ members }) => members).toSorted()).toEqual([...upTo(after), ...temporary].toSorted())
    }),
    { seed: 1, numRuns: 1000 },
  )
})

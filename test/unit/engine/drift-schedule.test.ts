import { expect, test } from 'vitest'
import { stackDigest } from '../../../src/engine/model/marker.ts'
import { nextCheckTime } from '../../../src/engine/stack/drift-schedule.ts'

const [MINUTE, INTERVAL, NOW] = [60_000, 600_000, 1_800_000_000_000]
const DIGESTS = Array.from({ length: 1000 }, (_, index) => stackDigest('', 'default', `stack-${index}`))

test("a project's stacks are checked in ten batches of like size, a minute apart, whenever each was loaded", () => {
  const times = DIGESTS.map((digest, index) => nextCheckTime({ digest, projectId: 'p' }, INTERVAL, NOW + index * 777))
  const batches = Map.groupBy(times, (time) => time % INTERVAL)
  const points = [...batches.keys()].toSorted((a, b) => a - b)
  expect(points.map((point) => (point - points[0]!) / MINUTE)).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9])
  expect(Math.max(...[...batches.values()].map(({ length }) => length))).toBeLessThan(130)
})

test('the stacks of different projects, and those without a cloud, are not checked together', () => {
  for (const stacks of [DIGESTS.map((digest) => ({ digest })), DIGESTS.map((id) => ({ digest: 'd', projectId: id }))])
    expect(new Set(stacks.map((stack) => nextCheckTime(stack, INTERVAL, NOW))).size).toBeGreaterThan(990)
})

test.for([1000, 90_000, INTERVAL, 86_400_000])('checks are %d ms apart, although each takes time', (interval) => {
  for (const digest of DIGESTS.slice(0, 50)) {
    const first = nextCheckTime({ digest, projectId: 'p' }, interval, NOW)
    expect(Math.abs(first - NOW - interval)).toBeLessThanOrEqual(interval / 2)
    expect(nextCheckTime({ digest, projectId: 'p' }, interval, first + interval / 4)).toBe(first + interval)
  }
})

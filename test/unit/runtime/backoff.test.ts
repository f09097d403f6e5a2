import { expect, test } from 'vitest'
import { backoff } from '../../../src/runtime/backoff.ts'

test('the wait doubles with each failure, up to the longest', () => {
  expect([1, 2, 3, 4].map((failures) => backoff(failures, 100, 500))).toEqual([100, 200, 400, 500])
})

test('jitter takes up to a quarter off', () => {
  expect(backoff(9, 100, 1000, { below: () => 0 })).toBe(1000)
  expect(backoff(9, 100, 1000, { below: (bound) => bound - 1 })).toBeCloseTo(750, 0)
})

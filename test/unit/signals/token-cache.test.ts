import { expect, test } from 'vitest'
import { TokenCache } from '../../../src/signals/token-cache.ts'

test('wrong tokens do not have a changing stack read again and again without a pause', async () => {
  const reads: number[] = []
  let version = 0
  const cache = new TokenCache({
    version: () => String(++version),
    read: async () => void reads.push(performance.now()),
  })
  const guess = () => cache.open({ stack: { namespace: 'shop', name: 'web' }, token: 'wrong' })
  const first = guess()
  await new Promise((resolve) => setTimeout(resolve, 10))
  await Promise.all([first, guess()])
  // A slow machine only lengthens the pause.
  expect(reads[1]! - reads[0]!).toBeGreaterThan(90)
})

import { expect, test } from 'vitest'
import { poll } from '../../../src/engine/resource/poll.ts'

/** How often it asks while it waits ten seconds for a service that takes this long to answer. */
async function questions(answerMillis: number) {
  let [now, asked] = [0, 0]
  const clock = { now: () => now, yield: async () => {}, sleep: async (millis: number) => void (now += millis) }
  await poll({ clock, signal: new AbortController().signal, waitingFor() {} }, 'a server', async () => {
    asked++
    now += answerMillis
    return now >= 10_000
  })
  return { asked, now }
}

test('a service that is slow to answer is asked less often, and the end is still seen soon', async () => {
  const [quick, slow] = [await questions(5), await questions(400)]
  expect(slow.asked).toBeLessThan(quick.asked * 0.6)
  expect(slow.now).toBeLessThan(12_000)
})

test.for([
  [undefined, 0],
  [5, 100],
  [200, 800],
  [60_000, 1600],
])('after a request that took %s ms, the first question waits %s ms', async ([requestMillis, expected]) => {
  let now = 0
  const clock = { now: () => now, yield: async () => {}, sleep: async (millis: number) => void (now += millis) }
  const context = { clock, signal: new AbortController().signal, waitingFor() {} }
  expect(await poll(context, 'a server', async () => now, requestMillis)).toBe(expected)
})

test.for([
  [30_000, 5, 400],
  [30_000, 400, 1600],
  [600_000, 5, 1600],
])('after %d ms, a cheap question that takes %d ms is asked every %d ms', async ([waited, answerMillis, expected]) => {
  let now = 0
  const asked: number[] = []
  const clock = { now: () => now, yield: async () => {}, sleep: async (millis: number) => void (now += millis) }
  const probe = async () => (asked.push(now), (now += answerMillis!) >= waited!)
  await poll({ clock, signal: new AbortController().signal, waitingFor() {} }, 'a server', probe, 0, { cheap: true })
  expect(asked.at(-1)! - asked.at(-2)!).toBe(expected)
})

test('brief work is first asked about once as much time has passed as its request took', async () => {
  let now = 0
  const clock = { now: () => now, yield: async () => {}, sleep: async (millis: number) => void (now += millis) }
  const context = { clock, signal: new AbortController().signal, waitingFor() {} }
  expect(await poll(context, 'a volume', async () => now, 200, { brief: true })).toBe(200)
})

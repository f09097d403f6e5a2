import { expect, test } from 'vitest'
import { FairScheduler } from '../../../src/controller/scheduling/fair-scheduler.ts'

function burn(millis: number) {
  for (const end = performance.now() + millis; performance.now() < end;);
}

test('namespaces take turns, however many one of them is waiting for', async () => {
  const turns = new FairScheduler()
  const order: string[] = []
  const take = (namespace: string) => turns.take(namespace).then(() => void order.push(namespace))
  await Promise.all([...Array.from({ length: 50 }, () => take('busy')), take('quiet')])
  expect(order.indexOf('quiet')).toBe(1)
})

test('a namespace rests after a long turn while another is at work', async () => {
  const turns = new FairScheduler()
  await turns.take('quiet')
  const times = await Promise.all(
    [0, 1].map(async () => {
      await turns.take('busy')
      const began = performance.now()
      burn(20)
      return { began, ended: performance.now() }
    }),
  )
  expect(times[1]!.began - times[0]!.ended).toBeGreaterThanOrEqual(20)
})

test("a clock's yield waits for its namespace's turn", async () => {
  const scheduler = new FairScheduler()
  const order: string[] = []
  const giveWay = (namespace: string) =>
    scheduler
      .clock(namespace)
      .yield()
      .then(() => void order.push(namespace))
  await Promise.all(['busy', 'busy', 'busy', 'quiet'].map(giveWay))
  expect(order).toEqual(['busy', 'quiet', 'busy', 'busy'])
})

test('a burst of new stacks does not delay the running ones of their namespace', async () => {
  const scheduler = new FairScheduler()
  const order: string[] = []
  const arrivals = Array.from({ length: 20 }, () => scheduler.admit('busy').then(() => order.push('new')))
  await Promise.all([...arrivals, scheduler.take('busy').then(() => order.push('running'))])
  expect(order.indexOf('running')).toBe(1)
  expect(order).toHaveLength(21)
})

import { expect, test } from 'vitest'
import { Allowances, CpuBudget, TooCostly } from '../../../src/controller/workers/cpu-budget.ts'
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

test('sleeping for no time ends with the reason of an aborted signal', async () => {
  await expect(new FairScheduler().clock('any').sleep(0, AbortSignal.abort('stopped'))).rejects.toBe('stopped')
})

test('a stint counts each pass of the event loop afresh, and never recovers from an overrun', async () => {
  let overruns = 0
  const stint = new CpuBudget(
    () => true,
    () => overruns++,
  )
  const nextPass = () => new Promise((resolve) => setImmediate(resolve))
  for (let pass = 0; pass < 3; pass++) {
    stint.toll(150_000)
    await nextPass()
  }
  stint.toll(150_000)
  expect(() => stint.toll(150_000)).toThrow(TooCostly)
  await nextPass()
  expect(() => stint.toll(1)).toThrow(TooCostly)
  expect(overruns).toBe(1)
})

test("middling stacks use up their namespace's allowance, and light ones and other namespaces do not notice", () => {
  const allowances = new Allowances()
  const overruns = (namespace: string, steps: number) => {
    const stint = new CpuBudget(
      (amount) => allowances.draw(namespace, amount),
      () => undefined,
    )
    try {
      stint.toll(steps)
    } catch {}
    return stint.overrun
  }
  expect([1, 2, 3].map(() => overruns('busy', 180_000))).toEqual([false, false, true])
  expect(Array.from({ length: 100 }, () => overruns('busy', 20_000))).not.toContain(true)
  expect(overruns('quiet', 180_000)).toBe(false)
})

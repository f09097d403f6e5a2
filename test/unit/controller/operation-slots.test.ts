import { expect, onTestFinished, test, vi } from 'vitest'
import { OperationLimiter } from '../../../src/controller/scheduling/operation-slots.ts'
import { Harness } from '../../../testbed/engine/engine.ts'

function crowded() {
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
  const seats = new OperationLimiter()
  const seated: string[] = []
  const ask = (namespace: string) => {
    const seat = seats.ask(namespace)
    void seat.given?.then(() => seated.push(namespace))
    return seat
  }
  return { ask, seated, first: Array.from({ length: 48 }, () => ask('busy')) }
}

test('a namespace has a few seats however many another has taken', () => {
  const { ask, first } = crowded()
  expect(first.filter(({ given }) => given !== undefined)).toEqual([])
  expect(ask('busy').given).toBeDefined()
  expect(Array.from({ length: 5 }, () => ask('quiet').given === undefined)).toEqual([true, true, true, true, false])
})

test('a seat that is left goes to the next who still wants it, once', async () => {
  const { ask, seated, first } = crowded()
  ask('busy').leave()
  ask('busy')
  ask('busy')
  first[0]!.leave()
  first[0]!.leave()
  await vi.advanceTimersByTimeAsync(0)
  expect(seated).toEqual(['busy'])
})

test('a stack that waits long for its cloud gives up its seat', async () => {
  const { ask, seated } = crowded()
  ask('busy')
  await vi.advanceTimersByTimeAsync(10_000)
  expect(seated).toEqual(['busy'])
})

test('a stack starts nothing without a seat, can be cancelled meanwhile, and leaves it when idle', async () => {
  const asked: { resolve(): void; leave: () => void }[] = []
  const acquireSlot = () => {
    const { promise, resolve } = Promise.withResolvers<void>()
    const leave = vi.fn()
    asked.push({ resolve, leave })
    return { given: promise, leave }
  }
  const stack = new Harness({ acquireSlot })
  const applying = stack.apply({ resources: { one: { type: 'OS::Heat::None' } } })
  await vi.waitFor(() => expect(asked).toHaveLength(1))
  await stack.ask('cancel')
  expect(await applying).toMatchObject({ readiness: { reason: 'Cancelled' }, resources: [] })
  await vi.waitFor(() => expect(asked[0]!.leave).toHaveBeenCalled())

  const retrying = stack.request('retry')
  await vi.waitFor(() => expect(asked).toHaveLength(2))
  asked[1]!.resolve()
  expect((await retrying).stackStatus).toBe('CREATE_COMPLETE')
  expect(asked[1]!.leave).toHaveBeenCalled()
})

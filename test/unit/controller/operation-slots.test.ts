import { expect, onTestFinished, test, vi } from 'vitest'
import { acquireSlot, createOperationQueue } from '../../../src/controller/scheduling/operation-slots.ts'
import { Harness } from '../../../testbed/engine/engine.ts'

function crowded() {
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
  const queue = createOperationQueue('light')
  const admitted: string[] = []
  const ask = (namespace: string) => {
    const slot = acquireSlot(queue, namespace)
    void slot.given?.then(() => admitted.push(namespace))
    return slot
  }
  return { ask, admitted, first: Array.from({ length: 48 }, () => ask('busy')) }
}

test('a namespace has a few slots however many another has taken', () => {
  const { ask, first } = crowded()
  expect(first.filter(({ given }) => given !== undefined)).toEqual([])
  expect(ask('busy').given).toBeDefined()
  expect(Array.from({ length: 5 }, () => ask('quiet').given === undefined)).toEqual([true, true, true, true, false])
})

test('a slot that is left goes to the next who still wants it, once', async () => {
  const { ask, admitted, first } = crowded()
  ask('busy').leave()
  ask('busy')
  ask('busy')
  first[0]!.leave()
  first[0]!.leave()
  await vi.advanceTimersByTimeAsync(0)
  expect(admitted).toEqual(['busy'])
})

test('a stack that waits long for its cloud gives up its slot', async () => {
  const { ask, admitted } = crowded()
  ask('busy')
  await vi.advanceTimersByTimeAsync(10_000)
  expect(admitted).toEqual(['busy'])
})

test('a stack starts nothing without a slot, can be cancelled meanwhile, and leaves it when idle', async () => {
  const asked: { resolve(): void; leave: () => void }[] = []
  const acquire = () => {
    const { promise, resolve } = Promise.withResolvers<void>()
    const leave = vi.fn()
    asked.push({ resolve, leave })
    return { given: promise, leave }
  }
  const stack = new Harness({ acquireSlot: acquire })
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

test('a namespace begins only four heavy operations at once', () => {
  const queue = createOperationQueue('heavy')
  const slots = Array.from({ length: 5 }, () => acquireSlot(queue, 'busy'))
  expect(slots.map(({ given }) => given === undefined)).toEqual([true, true, true, true, false])
  for (const slot of slots) slot.leave()
})

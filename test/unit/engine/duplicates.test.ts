import { expect, test } from 'vitest'
import type { Clock } from '../../../src/runtime/clock.ts'
import { Failure } from '../../../src/engine/model/failure.ts'
import type { ObjectType } from '../../../src/engine/resource/resource-type.ts'
import { systemClock } from '../../../src/runtime/system-clock.ts'
import { Harness } from '../../../testbed/engine/engine.ts'

const clock: Clock = {
  ...systemClock,
  now: () => performance.now() * 50,
  sleep: (millis, signal) => systemClock.sleep(millis / 50, signal),
}

/** The first request gets no answer, and lands just before the second. */
async function createTwice(failing: string[]) {
  const objects = new Set<string>()
  let requests = 0
  const type: ObjectType<unknown> = {
    kind: 'object',
    name: 'Test::Server',
    summary: 'Builds in the background.',
    cloudless: true,
    properties: {},
    attributes: {},
    async create() {
      if (++requests === 1) throw new Failure('Transport', 'no answer', { uncertain: true })
      objects.add('late').add('repeated')
      return 'repeated'
    },
    find: async () => [...objects],
    async completeCreate({ id }) {
      if (failing.includes(id)) throw new Failure('Rejected', `${id} failed to build`)
    },
    delete: async ({ id }) => void objects.delete(id),
    read: async () => new Map(),
  }
  const stack = new Harness({ clock, catalogue: { types: new Map([[type.name, type]]), missing: new Map() } })
  const view = await stack.apply({ resources: { server: { type: type.name } } })
  return { stack, view, objects }
}

test('an object that fails to build beside its late twin gives way to it, and is deleted', async () => {
  const { stack, view, objects } = await createTwice(['repeated'])
  expect(view.stackStatus).toBe('CREATE_COMPLETE')
  expect([stack.ids, [...objects]]).toEqual([{ server: 'late' }, ['late']])
})

test('twins that both fail to build fail the resource, and neither is left behind', async () => {
  const { stack, view, objects } = await createTwice(['repeated', 'late'])
  expect(view.failure).toMatchObject({ path: 'server', message: expect.stringContaining('failed to build') })
  stack.set({ deleting: true })
  await stack.until(({ released }) => released)
  expect([...objects]).toEqual([])
})

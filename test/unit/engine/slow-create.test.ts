import { expect, test } from 'vitest'
import { Failure } from '../../../src/engine/model/failure.ts'
import type { ResourceType } from '../../../src/engine/resource/resource-type.ts'
import { systemClock } from '../../../src/runtime/system-clock.ts'
import { Harness } from '../../../testbed/engine/engine.ts'

test('an object that a timed-out request takes back and makes again is not leaked', async () => {
  let skipped = 0
  const objects = new Set<string>()
  const router: ResourceType<unknown> = {
    kind: 'object',
    name: 'OS::Toy::Router',
    summary: 'Slow to make.',
    cloudless: true,
    properties: {},
    attributes: {},
    async create() {
      objects.add('half-made')
      skipped += 120_000
      throw new Failure('Transport', 'no answer', { uncertain: true })
    },
    find: async () => [...objects],
    read: async () => new Map(),
    delete: async ({ id }) => void objects.delete(id),
  }
  const stack = new Harness({
    catalogue: { types: new Map([[router.name, router]]), missing: new Map() },
    clock: { ...systemClock, now: () => Date.now() + skipped },
  })
  await stack.apply({ resources: { router: { type: router.name } } })
  expect(stack.ids.router).toBe('half-made')

  objects.delete('half-made')
  objects.add('second try')
  skipped += 30_000
  await stack.delete()
  expect([...objects]).toEqual([])
})

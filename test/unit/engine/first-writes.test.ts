import { expect, test } from 'vitest'
import { Harness } from '../../../testbed/engine/engine.ts'

test('a new stack of values writes its start, its resources and its end, and nothing else', async () => {
  const stack = new Harness()
  await stack.apply({ resources: { one: { type: 'OS::Heat::Value', properties: { value: 1 } } } })
  expect(stack.stack.view().stackStatus).toBe('CREATE_COMPLETE')
  expect(stack.store.writes).toBe(3)
})

import { expect, test } from 'vitest'
import { inputOf } from '../../../testbed/engine/engine.ts'
import { VirtualTimeCloud } from './virtual-time-cloud.ts'

test('no virtual time passes while a key is generated, however long that takes', async () => {
  await using cloud = new VirtualTimeCloud()
  const stack = cloud.openStack('demo')
  stack.set({ input: inputOf({ resources: { key: { type: 'OS::Nova::KeyPair', properties: { name: 'key' } } } }) })
  await cloud.pass(1000, () => stack.isAtRest)
  expect(stack.view.stackStatus).toBe('CREATE_COMPLETE')
})

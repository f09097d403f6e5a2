import { expect, test } from 'vitest'
import { builtFrom } from '../../../testbed/engine/templates.ts'

const net = (more = {}) => ({ resources: { net: { type: 'Toy::net', ...more } } })

test("an external_id that is not the resource's own deletes nothing, and its own keeps the object", async () => {
  const world = await builtFrom([net()])
  const { net: id } = world.ids
  const { failure } = await world.give(net({ external_id: 'net-99' })).settle()
  expect(failure?.message).toContain(`another object than this resource's own, which is ${id}`)
  expect((await world.give(net({ external_id: id })).settle()).readiness.kind).toBe('done')
  await world.set({ deleting: true }).settle()
  expect(world.cloud.log.filter((line) => line.startsWith('delete'))).toEqual([])
})

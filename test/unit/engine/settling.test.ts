import { expect, test } from 'vitest'
import { builtFrom, net } from '../../../testbed/engine/templates.ts'

const single = (properties: object) => ({ resources: { net: net(properties) } })

async function settling() {
  const world = await builtFrom([single({ zone: 'a', name: 'a' })])
  return world.set({ settlesAt: world.clock.now() + 30_000 })
}

test('input that may be half of a commit replaces nothing, and the other half calls the replacement off', async () => {
  const world = await settling()
  const { ids } = world
  await world.give(single({ zone: 'b', name: 'a' })).pass(20_000)
  expect(world.view.readiness).toMatchObject({
    kind: 'working',
    message: expect.stringContaining('rest of the commit'),
  })
  await world.give(single({ zone: 'a', name: 'b' })).settle()
  expect(world.ids).toEqual(ids)
})

test('a replacement goes ahead once its input has settled', async () => {
  const world = await settling()
  await world.give(single({ zone: 'b' })).pass(35_000)
  expect([world.view.readiness.reason, world.thing('net').fields.zone]).toEqual(['Succeeded', 'b'])
})

test('an update in place does not wait', async () => {
  const world = await settling()
  await world.give(single({ zone: 'a', name: 'b' })).pass(5000)
  expect(world.thing('net').fields.name).toBe('b')
})

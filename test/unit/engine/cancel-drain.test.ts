import { expect, test } from 'vitest'
import { World } from '../../../testbed/engine/world.ts'

test.each([
  [10, 'CREATE_COMPLETE'],
  [3000, 'CREATE_FAILED'],
])('a cancel that drains leaves a server that boots in %i s %s, and starts nothing more', async (boot, status) => {
  const server = { type: 'Toy::server', properties: { boot } }
  const world = new World().give({ resources: { server, after: { type: 'Toy::net', depends_on: 'server' } } })
  await world.until(() => world.ids.server)
  const view = await world
    .annotate('cancel', 'drain@1')
    .until(({ readiness }) => readiness.reason === 'Cancelled', 31_000)
  expect(view).toMatchObject({ stackStatus: 'CREATE_FAILED', resources: [{ path: 'server', status }] })
  expect(world.cloud.log).toEqual(['create server-1'])
})

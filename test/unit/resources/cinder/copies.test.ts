import { expect, test } from 'vitest'
import { systemClock } from '../../../../src/runtime/system-clock.ts'
import { api, NEVER, testClouds } from '../../../../testbed/cloud/cloud.ts'
import { type Answer, expectStatus, resource } from '../nova/on-cloud.ts'
import { onSimulator } from '../on-simulator.ts'

test("the search for a lost request's volume leaves a user's restored copy, which has the same name and marker", async () => {
  let ahead = 0
  const clock = {
    now: () => Date.now() + ahead,
    yield: async () => {},
    sleep: (millis: number, signal: AbortSignal) => systemClock.sleep(millis, signal),
  }
  const { simulator, stack } = await onSimulator({ transitionMillis: 5 }, { clock })
  const keys = new Map([['clouds.yaml', simulator.cloudsYaml]])
  const cinder = api((await testClouds.access({ keys, name: 'demo' }, 'test').connect(NEVER)).cloud, 'volume')
  const stop = simulator.intercept(({ method, path }) =>
    method === 'POST' && path === 'volumes' ? (stop(), { answer: 504, effect: 'none' }) : undefined,
  )
  expectStatus(await stack.apply({ resources: { data: resource('Cinder::Volume', { size: 1 }) } }), 'CREATE_COMPLETE')
  const { backup }: Answer = await cinder.post(['backups'], { backup: { volume_id: stack.ids.data } })
  await simulator.settled()
  const { restore }: Answer = await cinder.post(['backups', backup.id, 'restore'], { restore: {} })
  await simulator.settled()

  ahead = 60_000
  expect((await stack.delete()).released).toBe(true)
  const volumes = simulator.census().filter(({ collection }) => collection === 'volumes')
  expect(volumes).toMatchObject([{ id: restore.volume_id }])
})

import { expect, test } from 'vitest'
import { onSimulator } from '../on-simulator.ts'
import { bareServer, expectStatus } from './on-cloud.ts'

async function tagged() {
  const { simulator, stack, service } = await onSimulator({ transitionMillis: 1, bootMillis: 1 })
  const nova = await service('compute')
  const apply = (tags?: string[], more = {}) => stack.apply({ resources: { server: bareServer({ tags, ...more }) } })
  const live = async () => (await nova.read('servers', stack.ids.server)).tags
  expectStatus(await apply(['a', 'old']), 'CREATE_COMPLETE')
  await nova.put(['servers', stack.ids.server, 'tags'], { tags: ['a', 'old', 'scanned'] })
  return { simulator, stack, apply, live }
}

test('tags that others put on a server are not drift, and outlive updates', async () => {
  const { stack, apply, live } = await tagged()
  expect(await stack.drift()).toEqual([])
  await apply(['a', 'new'])
  expect(await live()).toEqual(['a', 'new', 'scanned'])
  await apply()
  expect(await live()).toEqual(['scanned'])
})

test('the tags of an update that failed go when it is taken back', async () => {
  const { simulator, apply, live } = await tagged()
  simulator.intercept(({ path }) => (path.endsWith('/metadata') ? { answer: 400 } : undefined))
  expectStatus(await apply(['new'], { metadata: { role: 'db' } }), 'UPDATE_FAILED')
  expect(await live()).toEqual(['new', 'scanned'])
  await apply(['a', 'old'])
  expect(await live()).toEqual(['a', 'old', 'scanned'])
})

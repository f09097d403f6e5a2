import { expect, test } from 'vitest'
import { bareServer, expectStatus, ref, resource } from './nova/on-cloud.ts'
import { onSimulator } from './on-simulator.ts'

async function built(resources: object) {
  const { simulator, stack } = await onSimulator()
  expectStatus(await stack.apply({ resources }), 'CREATE_COMPLETE')
  const deletes = () =>
    simulator.requests.flatMap(({ method, path }) => (method === 'DELETE' ? [path.split('/').at(-2)] : []))
  return { simulator, stack, deletes }
}

const attached = (volume: object = {}, more: object = {}) => ({
  server: bareServer(),
  data: { ...resource('Cinder::Volume', { size: 1 }), ...volume },
  attachment: resource('Cinder::VolumeAttachment', { instance_uuid: ref('server'), volume_id: ref('data') }),
  ...more,
})

test('a volume that goes with its server is not detached first, and what needed it attached goes before both', async () => {
  const user = { ...resource('Neutron::Net'), depends_on: 'attachment' }
  const { simulator, stack, deletes } = await built(attached({}, { user }))
  expectStatus(await stack.delete(), 'DELETE_COMPLETE')
  expect(deletes()).toEqual(['networks', 'servers', 'volumes'])
  expect(simulator.census()).toEqual([])
})

test.for([
  ['is retained', { deletion_policy: 'Retain' }, ['os-volume_attachments', 'servers']],
  ['must go before the server', { depends_on: 'server' }, ['os-volume_attachments', 'volumes', 'servers']],
] as const)('a volume that %s is detached first', async ([, volume, order]) => {
  const { stack, deletes } = await built(attached(volume))
  expectStatus(await stack.delete(), 'DELETE_COMPLETE')
  expect(deletes()).toEqual(order)
})

test('a server that cannot be deleted keeps its volume, until it can', async () => {
  const { simulator, stack } = await built(attached())
  const stopIntercepting = simulator.intercept(({ method }) => (method === 'DELETE' ? { answer: 403 } : undefined))
  const failed = await stack.delete()
  expect(failed.failure?.path).toBe('server')
  expect(failed.resources.map(({ path }) => path).toSorted()).toEqual(['attachment', 'data', 'server'])
  stopIntercepting()
  expectStatus(await stack.delete(), 'DELETE_COMPLETE')
  expect(simulator.census()).toEqual([])
})

test('a retry is not answered with the failure of a try that was already under way', async () => {
  const { simulator, stack } = await built({ net: resource('Neutron::Net') })
  const [asked, retried] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()]
  const stopIntercepting = simulator.intercept(async ({ method }) => {
    if (method !== 'DELETE') return undefined
    stopIntercepting()
    asked.resolve()
    await retried.promise
    return { answer: 403 }
  })
  stack.set({ deleting: true })
  await asked.promise
  await stack.ask('retry')
  retried.resolve()
  expectStatus(await stack.settled(), 'DELETE_COMPLETE')
})

import { expect, test } from 'vitest'
import { bareServer, expectStatus, ref, resource } from './nova/on-cloud.ts'
import { onSimulator } from './on-simulator.ts'

test('an attachment whose first request lands just before its repeat is taken as made', async () => {
  const { simulator, stack } = await onSimulator()
  const attachTo = (server: string) => {
    const mount = resource('Cinder::VolumeAttachment', { instance_uuid: ref(server), volume_id: ref('data') })
    const data = resource('Cinder::Volume', { size: 1 })
    return stack.apply({ resources: { one: bareServer(), two: bareServer(), data, mount } })
  }
  await attachTo('one')
  const repeated = Promise.withResolvers<void>()
  let requests = 0
  simulator.intercept(async ({ method, path }) => {
    if (method !== 'POST' || !path.endsWith('os-volume_attachments')) return undefined
    if (++requests === 1) return { answer: 504, effect: { after: repeated.promise } }
    repeated.resolve()
    await repeated.promise
    return undefined
  })
  expectStatus(await attachTo('two'), 'UPDATE_COMPLETE')
  expect(requests).toBe(2)
  expect(await stack.drift()).toEqual([])
})

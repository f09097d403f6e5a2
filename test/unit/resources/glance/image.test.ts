import { expect, test } from 'vitest'
import { fastClock } from '../fast-clock.ts'
import { bareServer, expectStatus, ref, resource } from '../nova/on-cloud.ts'
import { onSimulator } from '../on-simulator.ts'

test('an image that Glance converts has not drifted, and names the clones that keep it', async () => {
  const { stack, service } = await onSimulator({ newer: true, transitionMillis: 1 }, { clock: fastClock() })
  const source = { location: 'https://images.example/disk', disk_format: 'qcow2', container_format: 'ovf' }
  const image = resource('Glance::WebImage', source)
  const retained = (each: object) => ({ ...each, deletion_policy: 'Retain' })
  const server = retained(bareServer({ image: ref('image') }))
  const data = retained(resource('Cinder::Volume', { size: 1, image: ref('image') }))
  expectStatus(await stack.apply({ resources: { image, server, data } }), 'CREATE_COMPLETE')
  const { ids } = stack
  expect(await (await service('image')).read('images', ids.image)).toMatchObject({ disk_format: 'raw' })
  expect(await stack.drift()).toEqual([])
  expect((await stack.delete()).failure?.blockedBy).toEqual([
    { type: 'server', id: ids.server },
    { type: 'volume', id: ids.data },
  ])
})

test('tags that others put on an image are not drift, and outlive updates', async () => {
  const { stack, service } = await onSimulator({ transitionMillis: 1 })
  const glance = await service('image')
  const apply = async (tags?: string[]) => {
    const source = { location: 'https://images.example/disk', disk_format: 'raw', container_format: 'bare' }
    await stack.apply({ resources: { image: resource('Glance::WebImage', { ...source, tags }) } })
    return (await glance.read('images', stack.ids.image)).tags
  }
  expect(await apply(['a/b', 'old'])).toEqual(['a/b', 'old'])
  const scan = [{ op: 'replace', path: '/tags', value: ['a/b', 'old', 'scanned'] }]
  await glance.patch(['images', stack.ids.image], scan)
  expect(await stack.drift()).toEqual([])
  expect(await apply(['a/b', 'new'])).toEqual(['a/b', 'scanned', 'new'])
  expect(await apply()).toEqual(['scanned'])
})

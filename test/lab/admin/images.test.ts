import { test } from 'vitest'
import { Failure } from '../../../src/engine/model/failure.ts'
import type { Json } from '../../../src/hot/value/plain.ts'
import type { Cloud } from '../../../src/resources/cloud/cloud.ts'
import { api, testCloud } from '../../../testbed/cloud/cloud.ts'
import type { Harness } from '../../../testbed/engine/engine.ts'
import { unique } from '../catalogue/row.ts'
import { ref, resource } from '../catalogue/shorthand.ts'
import { expectDone, type Variation, withStack } from './stacks.ts'

const glance = api((await testCloud('admin')).cloud, 'image')
const source = { location: 'https://images.example/disk.raw', disk_format: 'raw', container_format: 'bare' }

/**
 * The lab's Glance downloads nothing, so the import request is noted and the data is uploaded in its place. The answer
 * to the first create is lost.
 */
function uploading(requests: Json[]): Variation {
  return (real, service) =>
    service !== 'image'
      ? {}
      : {
          find: async (path) =>
            path[0] === 'info' ? { 'import-methods': { value: ['web-download'] } } : real.find(path),
          async post(path, body) {
            if (path.length === 1) {
              requests.push((await real.post(path, body)).id!)
              throw new Failure('Transport', 'The answer was lost.', { uncertain: true })
            }
            if (path[2] !== 'import') return real.post(path, body)
            requests.push(body)
            const headers = { 'content-type': 'application/octet-stream' }
            return real.put(['images', path[1]!, 'file'], 'a disk', { headers })
          },
        }
}

test.concurrent('a cloud without web-download is named as such', ({ expect }) =>
  withStack(async (stack) => {
    const { failure } = await stack.apply({ resources: { image: resource('Glance::WebImage', source) } })
    expect(failure?.message).toContain('"web-download"; this cloud has glance-direct')
  }))

test.concurrent('a web image is made once, and changes in place', async ({ expect }) => {
  const requests: Json[] = []
  await withStack(async (stack) => {
    const apply = async (properties: object) => {
      const image = resource('Glance::WebImage', { ...source, visibility: 'shared', ...properties })
      const outputs = { show: { value: { get_attr: ['image', 'show'] } } }
      expectDone(await stack.apply({ resources: { project: resource('Keystone::Project'), image }, outputs }))
      expect(await stack.drift()).toEqual([])
      return stack.outputs.show
    }
    const memberList = () => glance.list(['images', stack.ids.image!, 'members'], 'members')

    const first = await apply({
      tags: ['a'],
      os_distro: 'debian',
      extra_properties: { 'a/b': 1, hw_disk_bus: 'scsi' },
      members: [ref('project')],
      protected: true,
      active: false,
    })
    const members = await memberList()
    await glance.raw('PUT', ['images', stack.ids.image!, 'tags', 'scanned'])
    await apply({ visibility: 'private', os_distro: 'debian', extra_properties: { 'a/b': 1 } })
    const second = await apply({ os_version: '12', extra_properties: { hw_disk_bus: 'virtio' } })

    expect(requests).toEqual([stack.ids.image, { method: { name: 'web-download', uri: source.location } }])
    expect(first).toMatchObject({
      tags: ['a'],
      os_distro: 'debian',
      'a/b': '1',
      protected: true,
      status: 'deactivated',
    })
    expect(members).toMatchObject([{ member_id: stack.ids.project }])
    expect(second).toMatchObject({
      id: first.id,
      tags: ['scanned'],
      os_version: '12',
      hw_disk_bus: 'virtio',
      status: 'active',
    })
    expect(Object.keys(second).filter((key) => /a\/b|os_distro|heatstack/.test(key))).toEqual([])
    expect(await memberList()).toEqual([])
  }, uploading(requests))
  expect(await glance.read('images', requests[0] as string)).toBeUndefined()
})

test.concurrent('the retired type is served in the same way, and replaced for a new location', ({ expect }) =>
  withStack(async (stack) => {
    const image = (location: string) => resource('Glance::Image', { ...source, location, min_ram: 64 })
    expectDone(await stack.apply({ resources: { image: image('https://images.example/1') } }))
    const old = stack.ids.image!
    expectDone(await stack.apply({ resources: { image: image('https://images.example/2') } }))
    expect(await glance.read('images', old)).toBeUndefined()
    expect(await glance.read('images', stack.ids.image!)).toMatchObject({ visibility: 'private', min_ram: 64 })
  }, uploading([])))

test.concurrent("a claim takes back an image and never a server's snapshot, and a retained image loses its marker", async ({
  expect,
  onTestFinished,
}) => {
  const nova = api((await testCloud('admin')).cloud, 'compute')
  const image = { ...resource('Glance::WebImage', source), deletion_policy: 'Retain' }
  const server = resource('Nova::Server', {
    image: ref('image'),
    flavor: 'm1.tiny',
    networks: [{ allocate_network: 'none' }],
  })
  const template = { resources: { image, server } }
  const name = unique('claimed-image')
  let [original, snapshot] = ['', '']
  onTestFinished(
    async () =>
      void (await Promise.all([original, snapshot].filter(Boolean).map((id) => glance.delete(['images', id])))),
  )
  const claiming = async (second: Harness<Cloud>) => {
    expect((await second.apply(template)).readiness.message).not.toContain(snapshot)
    expectDone(await second.request('claim'))
    expect(second.ids.image).toBe(original)
  }
  const first = async (stack: Harness<Cloud>) => {
    expectDone(await stack.apply(template))
    original = stack.ids.image!
    const createImage = { name: (await glance.read('images', original))?.name }
    snapshot = (await nova.post(['servers', stack.ids.server!, 'action'], { createImage })).image_id as string
    await expect
      .poll(() => glance.read('images', snapshot), { timeout: 120_000 })
      .toMatchObject({
        status: 'active',
        'heatstack:marker': expect.any(String),
      })
    await withStack(claiming, uploading([]), name)
  }
  await withStack(first, uploading([]), name)
  expect(await glance.read('images', original)).toHaveProperty('heatstack:marker', expect.stringMatching(/^retained-/))
  await withStack(
    async (third) => expectDone(await third.apply({ resources: { image: resource('Glance::WebImage', source) } })),
    uploading([]),
    name,
  )
})

import { test } from 'vitest'
import { unique } from '../catalogue/row.ts'
import { ref, resource } from '../catalogue/shorthand.ts'
import { expectDone, withStack } from './stacks.ts'

test("a claim takes back an administrator's compute and storage types, which mostly have no marker", async ({
  expect,
}) => {
  const name = unique('claimed-admin')
  const resources = {
    flavor: resource('Nova::Flavor', { ram: 64, vcpus: 1, is_public: false, extra_specs: { a: 'b' } }),
    aggregate: resource('Nova::HostAggregate', { name, metadata: { a: 'b' } }),
    type: resource('Cinder::VolumeType', { name, is_public: false }),
    encryption: resource('Cinder::EncryptedVolumeType', { volume_type: ref('type'), provider: 'luks' }),
    specs: resource('Cinder::QoSSpecs', { specs: { read_iops_sec: 100 } }),
  }
  await withStack(
    async (first) => {
      expectDone(await first.apply({ resources }))
      await withStack(
        async (second) => {
          expect((await second.apply({ resources })).readiness.reason).toBe('StateLost')
          expectDone(await second.request('claim'))
          expect(second.ids).toEqual(first.ids)
          expect(await second.drift()).toEqual([])
        },
        undefined,
        name,
      )
    },
    undefined,
    name,
  )
})

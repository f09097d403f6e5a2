import { expect, test } from 'vitest'
import { api, NEVER, testClouds } from '../../../../testbed/cloud/cloud.ts'
import { attr, bareServer, expectStatus, ref, resource } from '../nova/on-cloud.ts'
import { onSimulator } from '../on-simulator.ts'

test('an attached volume on NFS is detached to grow, and goes back as it was', async () => {
  const { simulator, stack } = await onSimulator({ transitionMillis: 5 })
  const keys = new Map([['clouds.yaml', simulator.cloudsYaml]])
  const { cloud } = await testClouds.access({ keys, name: 'admin' }, 'test').connect(NEVER)
  await api(cloud, 'volume').post(['types'], { volume_type: { name: 'nfs', extra_specs: { storage_protocol: 'nfs' } } })
  const mapping = { volume_id: ref('data'), boot_index: -1, device_name: 'vdc', delete_on_termination: true }
  const apply = (size: number) =>
    stack.apply({
      resources: {
        data: resource('Cinder::Volume', { size, volume_type: 'nfs' }),
        server: bareServer({ block_device_mapping_v2: [mapping] }),
      },
      outputs: { data: attr('data', 'show'), server: attr('server', 'show') },
    })
  expectStatus(await apply(1), 'CREATE_COMPLETE')
  expectStatus(await apply(2), 'UPDATE_COMPLETE')
  const { data, server } = stack.outputs
  expect(data).toMatchObject({ size: 2, status: 'in-use', attachments: [{ server_id: server.id, device: '/dev/vdc' }] })
  expect(server['os-extended-volumes:volumes_attached']).toEqual([{ id: data.id, delete_on_termination: true }])
})

import { expect, test, type TestContext } from 'vitest'
import { api, testCloud } from '../../testbed/cloud/cloud.ts'
import type { Service } from '../../src/resources/cloud/cloud.ts'
import { type Answer, expectStatus, onCloud, resource } from '../unit/resources/nova/on-cloud.ts'

/** Makes the resource, lets `block` put an object in the way of its delete, and expects that object to be named. */
async function expectBlocker(
  context: TestContext,
  { project = 'demo', service, subject }: { project?: string; service: Service; subject: object },
  block: (client: Answer, id: string, name: string) => Promise<{ type: string; collection: string; id: string }>,
) {
  const { stack, name } = await onCloud(context, project)
  const client = api((await testCloud(project)).cloud, service)
  expectStatus(await stack.apply({ resources: { subject } }), 'CREATE_COMPLETE')
  const { type, collection, id } = await block(client, stack.ids.subject!, name)
  try {
    expect((await stack.delete()).failure).toMatchObject({ category: 'InUse', blockedBy: [{ type, id }] })
  } finally {
    await client.delete([...collection.split('/'), id])
  }
  await stack.until(({ released }) => released)
}

test.concurrent('a transfer is named when it blocks the delete of a volume', (context) =>
  expectBlocker(
    context,
    { service: 'volume', subject: resource('Cinder::Volume', { size: 1 }) },
    async (cinder, volume_id) => {
      const { transfer } = await cinder.post(['os-volume-transfer'], { transfer: { volume_id } })
      return { type: 'volume_transfer', collection: 'os-volume-transfer', id: transfer.id }
    },
  ))

test.concurrent('an added subnet is named when it blocks the delete of a share network', (context) =>
  expectBlocker(context, { service: 'share', subject: resource('Manila::ShareNetwork') }, async (manila, id) => {
    const [zone] = await manila.list(['availability-zones'], 'availability_zones')
    const collection = `share-networks/${id}/subnets`
    const made = await manila.post(collection.split('/'), { 'share-network-subnet': { availability_zone: zone.name } })
    return { type: 'share_network_subnet', collection, id: made.share_network_subnet.id }
  }))

test.concurrent('a group type is named when it blocks the delete of a share type', (context) => {
  const subject = resource('Manila::ShareType', { name: `blocked-${Date.now()}`, driver_handles_share_servers: false })
  return expectBlocker(context, { project: 'admin', service: 'share', subject }, async (manila, id, name) => {
    const made = await manila.post(['share-group-types'], { share_group_type: { name, share_types: [id] } })
    return { type: 'share_group_type', collection: 'share-group-types', id: made.share_group_type.id }
  })
})

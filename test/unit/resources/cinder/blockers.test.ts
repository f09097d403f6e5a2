import { expect, test } from 'vitest'
import { fault, PROJECT, scriptedCloud } from '../../../../testbed/cloud/scripted-cloud.ts'
import { expectStatus, resource } from '../nova/on-cloud.ts'
import { onSimulator } from '../on-simulator.ts'
import { scriptedStack } from '../scripted-stack.ts'

const CINDER = `/cinder/v3/${PROJECT}`
const resources = { data: resource('Cinder::Volume', { size: 1 }) }

test.for([
  [{ group_id: 'group' }, { type: 'volume_group', id: 'group' }],
  [{ status: 'awaiting-transfer' }, { type: 'volume_transfer', id: 'transfer' }],
])('a volume with %j names what blocks its delete', async ([state, blocker]) => {
  const cloud = await scriptedCloud()
  const volume = { id: 'one', status: 'available', size: 1, attachments: [] }
  for (const route of [`POST ${CINDER}/volumes`, `GET ${CINDER}/volumes/one`]) cloud.on(route, { body: { volume } })
  for (const key of ['volumes', 'snapshots']) cloud.on(`GET ${CINDER}/${key}/detail`, { body: { [key]: [] } })
  const transfers = [
    { id: 'transfer', volume_id: 'one' },
    { id: 'other', volume_id: 'two' },
  ]
  cloud.on(`GET ${CINDER}/os-volume-transfer`, { body: { transfers } })
  cloud.on(`DELETE ${CINDER}/volumes/one`, fault(400, 'Volume must not belong to a group or be awaiting a transfer.'))
  const stack = scriptedStack(cloud)
  expectStatus(await stack.apply({ resources }), 'CREATE_COMPLETE')
  Object.assign(volume, state)
  expect((await stack.delete()).failure).toMatchObject({ category: 'InUse', blockedBy: [blocker] })
})

test("a snapshot's backup names the incremental backups that build on it", async () => {
  const { simulator, stack, service } = await onSimulator({ transitionMillis: 2 })
  const cinder = await service('volume')
  await stack.apply({ resources })
  await stack.request('snapshot', 'first')
  const backUp = async (incremental: boolean) => {
    const { backup } = await cinder.post(['backups'], { backup: { volume_id: stack.ids.data, incremental } })
    await simulator.settled()
    return backup.id
  }
  const dependent = await backUp(true)
  await backUp(false)
  await backUp(true)
  expect((await stack.delete()).failure?.blockedBy).toEqual([{ type: 'backup', id: dependent }])
})

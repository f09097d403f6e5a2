import { expect, test } from 'vitest'
import { builtFrom, nested, volume } from '../../../testbed/engine/templates.ts'
import type { World } from '../../../testbed/engine/world.ts'

const member = JSON.stringify({
  ...JSON.parse(nested({ disk: volume({ zone: { get_param: ['zones', { get_param: 'index' }] } }) })),
  parameters: { zones: { type: 'json' }, index: { type: 'number' } },
})

function group(zones: string[]): Parameters<World['give']> {
  const resource_def = { type: 'member.yaml', properties: { zones, index: '%index%' } }
  const disks = { type: 'OS::Heat::ResourceGroup', properties: { count: zones.length, resource_def } }
  return [{ resources: { disks } }, { files: { 'member.yaml': member } }]
}

test('dropping the middle item of a list that feeds a group waits, and names each volume that would go', async () => {
  const world = await builtFrom(group(['a', 'b', 'c']))
  const { ids } = world
  const { readiness, plan } = await world.give(...group(['a', 'c'])).settle()
  expect([readiness.reason, world.cloud.log]).toEqual(['AwaitingApproval', []])
  expect(plan?.changes.filter(({ losesData }) => losesData)).toMatchObject([
    { action: 'Replace', physicalId: ids['disks/1/disk'] },
    { action: 'Delete', physicalId: ids['disks/2/disk'] },
  ])
})

import { expect, test } from 'vitest'
import type { Service } from '../../src/resources/cloud/cloud.ts'
import { api, testCloud } from '../../testbed/cloud/cloud.ts'

const id = '11111111-2222-4333-8444-555555555555'

test.for<[Service, string]>([
  ['identity', 'users'],
  ['identity', `projects/${id}/users/${id}/roles`],
  ['compute', 'servers'],
  ['compute', 'flavors'],
  ['compute', 'os-keypairs'],
  ['compute', 'os-server-groups'],
  ['compute', `servers/${id}/os-interface`],
  ['compute', `servers/${id}/os-volume_attachments`],
  ['network', 'ports'],
  ['network', 'quotas/default/absent'],
  ['network', `qos/policies/${id}/bandwidth_limit_rules`],
  ['network', `floatingips/${id}/port_forwardings`],
  ['volume', 'volumes'],
  ['volume', 'backups'],
  ['volume', 'types'],
  ['image', 'images'],
  ['image', `images/${id}/members`],
  ['load-balancer', 'lbaas/loadbalancers'],
  ['load-balancer', `lbaas/pools/${id}/members`],
  ['load-balancer', `lbaas/l7policies/${id}/rules`],
  ['dns', 'zones'],
  ['dns', `zones/${id}/recordsets`],
  ['key-manager', 'secrets'],
  ['key-manager', 'orders'],
  ['key-manager', 'containers'],
  ['object-store', ''],
  ['object-store', id],
  ['alarming', 'alarms'],
  ['share', 'shares'],
  ['share', 'share-networks'],
  ['share', 'types'],
  ['orchestration', 'stacks'],
  ['workflow', 'workflows'],
  ['workflow', 'cron_triggers'],
  ['workflow', 'executions'],
  ['container-infra', 'clusters'],
  ['container-infra', 'clustertemplates'],
  ['database', 'instances'],
  ['database', 'clusters'],
  ['baremetal', 'ports'],
])('the 404 of %s under %s means that the object is gone', async ([service, collection]) => {
  const client = api((await testCloud(service === 'object-store' ? 'demo' : 'admin')).cloud, service)
  const path = [...collection.split('/').filter(Boolean), id]
  expect([await client.find(path), await client.delete(path)]).toEqual([undefined, false])
  if (['identity', 'object-store'].includes(service)) expect(await client.head(path)).toBeUndefined()
})

import { expect, test } from 'vitest'
import { endpoint, fault, PROJECT, scriptedCloud } from '../../../../testbed/cloud/scripted-cloud.ts'
import { onSimulator } from '../on-simulator.ts'
import { scriptedStack } from '../scripted-stack.ts'
import { bareServer, expectStatus, resource } from './on-cloud.ts'

const NOVA = '/nova/v2.1'

test('a unified limit that is reached is told as a full quota', async () => {
  const { simulator, stack } = await onSimulator({ newer: true })
  simulator.setQuota('demo', 'instances', 0)
  const { failure } = await stack.apply({ resources: { server: bareServer() } })
  expect(failure).toMatchObject({ category: 'Quota', message: expect.stringContaining('is over a limit') })
})

test('a quota that Nova ignores for its unified limits fails, and can be deleted', async () => {
  const cloud = await scriptedCloud()
  cloud.token.catalog = [endpoint('compute', cloud.url + NOVA), endpoint('identity', `${cloud.url}/v3`)]
  const path = `${NOVA}/os-quota-sets/${PROJECT}`
  for (const route of [`GET ${path}`, `GET ${path}/defaults`, `PUT ${path}`, `DELETE ${path}`])
    cloud.on(route, { body: { quota_set: { cores: 20, instances: 10 } } })
  const stack = scriptedStack(cloud)
  const quota = resource('Nova::Quota', { project: 'mine', cores: 40, instances: 10 })
  const { failure } = await stack.apply({ resources: { quota } })
  expect(failure).toMatchObject({
    message: expect.stringContaining('did not change cores.'),
    hint: expect.stringContaining('unified limits'),
  })
  expectStatus(await stack.delete(), 'DELETE_COMPLETE')
})

test("an aggregate takes a host by its own name or its hypervisor's, and names the servers that keep it there", async () => {
  const cloud = await scriptedCloud()
  const aggregate = { id: 1, name: 'rack', availability_zone: 'east', hosts: [] as string[], metadata: {} }
  const hypervisors = ['cmp1', 'cmp2'].map((host) => ({
    hypervisor_hostname: `${host}.example.com`,
    service: { host },
  }))
  cloud.on(`GET ${NOVA}/os-hypervisors/detail`, { body: { hypervisors } })
  cloud.on(`GET ${NOVA}/os-aggregates`, { body: { aggregates: [] } })
  cloud.on(`POST ${NOVA}/os-aggregates`, { body: { aggregate } })
  cloud.on(`GET ${NOVA}/os-aggregates/1`, { body: { aggregate } })
  cloud.on(`GET ${NOVA}/servers`, ({ query }) => ({
    body: { servers: query.get('host') === 'cmp1' ? [{ id: 'guest' }] : [] },
  }))
  cloud.on(`POST ${NOVA}/os-aggregates/1/action`, ({ body }) => {
    const added = JSON.parse(body).add_host
    if (!added) return fault(409, 'The host already has 1 instance(s).')
    aggregate.hosts.push(added.host)
    return { body: { aggregate } }
  })
  const stack = scriptedStack(cloud)
  const rack = resource('Nova::HostAggregate', {
    name: 'rack',
    availability_zone: 'east',
    hosts: ['cmp1', 'cmp2.example.com'],
  })
  expectStatus(await stack.apply({ resources: { rack } }), 'CREATE_COMPLETE')
  expect(aggregate.hosts).toEqual(['cmp1', 'cmp2'])
  expect(await stack.drift()).toEqual([])
  expect((await stack.delete()).failure?.blockedBy).toEqual([{ type: 'server', id: 'guest' }])
})

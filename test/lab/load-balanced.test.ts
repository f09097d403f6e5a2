import { fileURLToPath } from 'node:url'
import { expect, onTestFinished, test } from 'vitest'
import type { Status } from '../../src/api/status.ts'
import { kubectlHeat } from '../unit/cli/plugin.ts'
import { CloudObjects } from '../conformance/lifecycle/cloud-objects.ts'
import { servedNamespace } from '../conformance/lifecycle/served-namespace.ts'
import { api, testCloud } from '../../testbed/cloud/cloud.ts'

const EXAMPLE = fileURLToPath(new URL('../../examples/load-balanced', import.meta.url))
const PATIENCE = '--timeout=4m'

const ENVIRONMENTS = {
  dev: { servers: 1, size: 1, clients: '192.0.2.0/24', monitor: null },
  prod: { servers: 3, size: 10, clients: '0.0.0.0/0', monitor: expect.any(String) },
}

test('the load-balanced example is built for dev and for prod, and leaves nothing behind', async () => {
  const { namespace, operator } = await servedNamespace()
  onTestFinished(async () => {
    await namespace.kubectl(['delete', 'hs', '--all', PATIENCE]).finally(() => operator.stop())
  })
  const { cloud } = await testCloud()
  const octavia = api(cloud, 'load-balancer')
  const objects = new CloudObjects(cloud)

  const lives = Object.entries(ENVIRONMENTS).map(async ([environment, expected]) => {
    const name = `site-${environment}`
    const flags = ['-t', 'template.yaml', '-e', `${environment}.yaml`, '--cloud-secret', 'openstack', '--cloud', 'demo']
    await namespace.apply((await kubectlHeat(EXAMPLE, 'manifest', name, ...flags)).stdout)
    const settled = ({ status }: { status?: Status }) => /COMPLETE|FAILED/.test(status?.stackStatus ?? '')
    await namespace.waitFor('hs', name, settled, { timeoutMillis: 300_000 })
    const status: Status = (await namespace.get('hs', name)).status
    expect(status.stackStatus, status.stackStatusReason).toBe('CREATE_COMPLETE')
    const made = (status.resources ?? []).map(({ path, type, physicalId = '' }) => ({ path, type, id: physicalId }))
    const ids = Object.fromEntries(made.map(({ path, id }) => [path, id]))

    const balancer = await octavia.read('lbaas/loadbalancers', ids.load_balancer!)
    const address = await api(cloud, 'network').read('floatingips', ids.public_address!)
    expect(address).toMatchObject({ port_id: balancer?.vip_port_id })
    expect(status.outputs?.url).toBe(`http://${address?.floating_ip_address as string}`)
    expect(await octavia.read('lbaas/listeners', ids.listener!)).toMatchObject({ allowed_cidrs: [expected.clients] })
    expect((await octavia.read('lbaas/pools', ids.pool!))?.healthmonitor_id ?? null).toEqual(expected.monitor)
    const members = await octavia.list(['lbaas', 'pools', ids.pool!, 'members'], 'members')
    expect(members).toHaveLength(expected.servers)
    expect(status.outputs?.web_addresses).toEqual(expect.arrayContaining(members.map((member) => member.address)))
    expect(await api(cloud, 'volume').read('volumes', ids.database_volume!)).toMatchObject({
      size: expected.size,
      attachments: [{ server_id: ids.database }],
    })

    await namespace.kubectl(['delete', 'hs', name, PATIENCE])
    expect(await objects.existing(made)).toEqual([])
    expect(await octavia.read('lbaas/loadbalancers', ids.load_balancer!)).toBeUndefined()
  })
  await Promise.all(lives)
})

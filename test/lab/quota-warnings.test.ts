import { randomUUID } from 'node:crypto'
import { expect, onTestFinished, test } from 'vitest'
import { runPlugin } from '../unit/cli/built.ts'
import { folderOf } from '../unit/cli/plugin.ts'
import { hot, secret } from '../e2e/harness.ts'
import { api, testCloud } from '../../testbed/cloud/cloud.ts'
import { sharedCluster } from '../../testbed/cluster/kubernetes.ts'
import { emptyProject } from './empty-project.ts'

const ref = (name: string) => ({ get_resource: name })
const of = (type: string, properties: object = {}) => ({ type: `OS::${type}`, properties })
const member = (more: object) =>
  of('Nova::Server', { flavor: 'm1.tiny', scheduler_hints: { group: ref('group') }, ...more })

const resources = {
  net: of('Neutron::Net'),
  subnet: of('Neutron::Subnet', { network: ref('net'), cidr: '10.0.0.0/24' }),
  port: of('Neutron::Port', { network: ref('net') }),
  router: of('Neutron::Router'),
  joint: of('Neutron::RouterInterface', { router: ref('router'), subnet: ref('subnet') }),
  address: of('Neutron::FloatingIP', { floating_network: 'public' }),
  firewall: of('Neutron::SecurityGroup', { rules: [{ protocol: 'icmp' }] }),
  key: of('Nova::KeyPair', { name: 'key' }),
  group: of('Nova::ServerGroup'),
  one: member({ image: 'cirros', networks: [{ port: ref('port') }], metadata: { a: 1, b: 2 } }),
  two: member({ networks: [{ network: ref('net') }], block_device_mapping_v2: [{ image: 'cirros', volume_size: 3 }] }),
  disk: of('Cinder::Volume', { size: 2 }),
}

const NEEDS = {
  network: { network: 1, subnet: 1, port: 3, router: 1, floatingip: 1 },
  compute: { instances: 2, cores: 2, key_pairs: 1, server_groups: 1, server_group_members: 2, metadata_items: 3 },
  volume: { volumes: 2, gigabytes: 5, per_volume_gigabytes: 3, volumes___DEFAULT__: 2, gigabytes___DEFAULT__: 5 },
}

test('plan warns of each quota that is one too small, and of none that just fits', async () => {
  const [admin, cluster] = await Promise.all([testCloud('admin'), sharedCluster()])
  const { variables, cloud, remove } = await emptyProject(`quotas-${randomUUID().slice(0, 8)}`)
  const pathIn = (service: string) => [service === 'network' ? 'quotas' : 'os-quota-sets', cloud.projectId]
  const services = ['network', 'compute', 'volume'] as const
  onTestFinished(async () => {
    for (const service of services) await api(admin.cloud, service).delete(pathIn(service))
    await remove()
  })
  // Listing makes the default group, with its four rules.
  await api(cloud, 'network').list(['security-groups'], 'security_groups')
  const needs = { ...NEEDS, network: { ...NEEDS.network, security_group: 1 + 1, security_group_rule: 4 + 3 } }
  const namespace = await cluster.namespace()
  await namespace.apply(secret('cloud', variables))
  const cwd = folderOf({ 't.yaml': hot({ resources }) })

  const exceeded = async (slack: number) => {
    for (const service of services) {
      const limits = Object.fromEntries(Object.entries(needs[service]).map(([quota, need]) => [quota, need + slack]))
      await api(admin.cloud, service).put(pathIn(service), { [service === 'network' ? 'quota' : 'quota_set']: limits })
    }
    const flags = ['-t', 't.yaml', '--cloud-secret', 'cloud', '-n', namespace.name, '-o', 'json']
    const { stdout, stderr } = await runPlugin(['plan', 's', ...flags], {
      cwd,
      env: { KUBECONFIG: cluster.kubeconfig },
    })
    expect(stderr).toBe('')
    const { warnings, leftOut } = JSON.parse(stdout) as Record<string, string[]>
    expect(leftOut).toEqual([])
    return warnings!.map((warning) => /"(.+)"/.exec(warning)![1]!).toSorted()
  }
  expect(await exceeded(0)).toEqual([])
  expect(await exceeded(-1)).toEqual(Object.values(needs).flatMap(Object.keys).toSorted())
})

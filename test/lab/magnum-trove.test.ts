import { expect, test } from 'vitest'
import { expectDone, withStack } from './admin/stacks.ts'
import { ref, resource } from './catalogue/shorthand.ts'

const settings = {
  coe: 'kubernetes',
  image: 'cluster-node',
  external_network: 'public',
  flavor: 'm1.tiny',
  docker_volume_size: 5,
}

test.concurrent('a failed resize of a cluster has its cause and can be taken back, and a cluster blocks the delete of its template', () =>
  withStack(async (templates) => {
    const template = resource('Magnum::ClusterTemplate', { ...settings, labels: { lab_max_nodes: 2 } })
    expectDone(await templates.apply({ resources: { template } }))
    await withStack(async (stack) => {
      const withNodes = (node_count: number) => ({
        resources: { cluster: resource('Magnum::Cluster', { cluster_template: templates.ids.template, node_count }) },
      })
      expectDone(await stack.apply(withNodes(1)))
      const { cluster } = stack.ids
      expect((await stack.apply(withNodes(3))).failure).toMatchObject({
        category: 'Capacity',
        message: expect.stringMatching(/UPDATE_FAILED.*No valid host/),
      })
      expectDone(await stack.apply(withNodes(1)))
      expect([stack.ids.cluster, await stack.drift()]).toEqual([cluster, []])
      expect((await templates.apply({ resources: {} })).failure).toMatchObject({
        category: 'InUse',
        blockedBy: [{ type: 'cluster', id: cluster }],
      })
    })
    expectDone(await templates.request('retry'))
  }))

test.concurrent('a database instance whose server cannot be placed fails with the cause, and is deleted', () =>
  withStack(async (stack) => {
    const resources = {
      net: resource('Neutron::Net'),
      subnet: resource('Neutron::Subnet', { network: ref('net'), cidr: '10.74.1.0/24' }),
      database: {
        ...resource('Trove::Instance', { flavor: 'impossible', size: 1, networks: [{ network: ref('net') }] }),
        depends_on: 'subnet',
      },
    }
    expect((await stack.apply({ resources }, { policy: { timeoutMillis: 480_000 } })).failure).toMatchObject({
      category: 'Capacity',
      message: expect.stringContaining('No valid host'),
    })
  }))

test.concurrent("a database instance's volume grows straight after a change of flavor", () =>
  withStack(async (stack) => {
    const sized = (flavor: string, size: number) => ({
      resources: {
        net: resource('Neutron::Net'),
        subnet: resource('Neutron::Subnet', { network: ref('net'), cidr: '10.74.2.0/24' }),
        database: {
          ...resource('Trove::Instance', { flavor, size, networks: [{ network: ref('net') }] }),
          depends_on: 'subnet',
        },
      },
    })
    expectDone(await stack.apply(sized('m1.tiny', 1)))
    expectDone(await stack.apply(sized('m1.small', 1)))
    expectDone(await stack.apply(sized('m1.small', 2)))
    expect(await stack.drift()).toEqual([])
  }))

import { readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { load } from 'js-yaml'
import type { Status } from '../../src/api/status.ts'
import { type Cluster, Namespace } from '../../testbed/cluster/kubernetes.ts'
import { type RunningDashboard, startDashboard } from '../../testbed/dashboard/dashboard.ts'
import { bundlePlugin } from '../../testbed/setup/programs.ts'
import type { DemoCloud } from './cloud.ts'

/** Builds the plugin beside the kubeconfig, so that it goes with the cluster. */
export async function serveDashboard({ kubeconfig }: Cluster): Promise<RunningDashboard> {
  return startDashboard(await bundlePlugin(join(dirname(kubeconfig), 'plugin')), kubeconfig)
}

/** In the namespace `staging`: a copy of the example that fails, and a stack whose update awaits approval. */
export async function addTroubledStacks(cluster: Cluster, cloud: DemoCloud, example: string): Promise<void> {
  const staging = new Namespace(cluster.kubeconfig, 'staging')
  const stack = (name: string, spec: object): object => ({
    apiVersion: 'heatstack.dev/v1',
    kind: 'HeatStack',
    metadata: { name },
    spec: { ...spec, cloud: { secretRef: { name: 'openstack' }, name: cloud.name } },
  })
  const until = (name: string, wanted: string): Promise<unknown> =>
    staging.waitFor<{ status?: Status }>('heatstack', name, ({ status }) =>
      status?.conditions?.some(({ reason }) => reason === wanted),
    )
  const { spec: shop } = load(readFileSync(example, 'utf8')) as { spec: object }
  const archive = { path: 'archive.yaml', inline: readFileSync(join(import.meta.dirname, 'archive.yaml'), 'utf8') }
  const items = [
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: staging.name } },
    { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'openstack' }, stringData: cloud.secret },
    // The simulator has no host for this flavor.
    stack('new-shop', { ...shop, parameters: { database_flavor: 'impossible' } }),
    stack('archive', { template: archive }),
  ]
  await staging.kubectl(['create', '-f', '-'], { input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }) })
  await until('archive', 'Succeeded')
  const patch = { spec: { parameters: { volume_count: 2, flavor: 'm1.small' } } }
  await staging.kubectl(['patch', 'heatstack', 'archive', '--type=merge', '--patch', JSON.stringify(patch)])
  await Promise.all([until('archive', 'AwaitingApproval'), until('new-shop', 'Failed')])
}

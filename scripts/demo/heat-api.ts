import { writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { dump, load } from 'js-yaml'
import { z } from 'zod'
import type { Cluster } from '../../testbed/cluster/kubernetes.ts'
import { type HeatApi, startHeatApi } from '../../testbed/heat-api/heat-api.ts'
import { DEMO } from '../../testbed/simulator/accounts.ts'
import type { DemoCloud } from './cloud.ts'

const cloudsSchema = z.object({ clouds: z.record(z.string(), z.looseObject({})) })

/** The example's namespace serves the simulator's project, so the API lists the example too. */
export async function serveHeatApi(cluster: Cluster, { authUrl = '' }: DemoCloud, port: number): Promise<HeatApi> {
  await cluster.kubectl(['label', 'namespace', 'default', `heatstack.dev/project=${DEMO.projectId}`])
  return startHeatApi({ cluster, authUrl, port, kubeconfig: cluster.kubeconfig })
}

/** Writes a clouds.yaml beside the kubeconfig, so that it goes with the cluster, and says how to use it. */
export function heatApiInstructions(cluster: Cluster, { name, secret }: DemoCloud): string {
  const path = join(dirname(cluster.kubeconfig), 'clouds.yaml')
  const text = dump({ clouds: { [name]: cloudsSchema.parse(load(secret['clouds.yaml'] ?? '')).clouds[name] } })
  writeFileSync(path, text)
  return [
    `# ${path}`,
    text,
    `export OS_CLIENT_CONFIG_FILE=${path} OS_CLOUD=${name}`,
    `openstack stack create --wait --poll 1 -t ${process.cwd()}/examples/three-tier/template.yaml copy`,
    'openstack stack list',
  ].join('\n')
}

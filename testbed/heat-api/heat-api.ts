import { join } from 'node:path'
import { ClusterClient } from '../cluster/client.ts'
import { IMAGE_ENVIRONMENT, IMAGE_NODE_FLAGS } from '../operator/image-settings.ts'
import { applyWithoutPods, HOME, installOnce } from '../operator/install.ts'
import { answersOk, Daemon, type Exit, freePort } from '../process/process.ts'

export interface HeatApiOptions {
  readonly cluster: { readonly kubeconfig: string }
  readonly authUrl: string
  /** Without them it serves all projects, which needs a cluster of its own. */
  readonly namespaces?: readonly (string | { readonly name: string })[]
  readonly args?: readonly string[]
  readonly port?: number
  /** Instead of that of the service account in deploy/heat-api. */
  readonly kubeconfig?: string
}

export class HeatApi extends Daemon {
  readonly url: string

  constructor(options: HeatApiOptions & { readonly kubeconfig: string; readonly port: number }) {
    const namespaces = options.namespaces?.map((item) => `--namespace=${typeof item === 'string' ? item : item.name}`)
    const args = [
      ...IMAGE_NODE_FLAGS,
      join(import.meta.dirname, 'api-from-source.ts'),
      `--address=127.0.0.1:${options.port}`,
      `--auth-url=${options.authUrl}`,
      '--allow-network=127.0.0.0/8',
      ...(namespaces ?? ['--all-projects']),
      ...(options.args ?? []),
    ]
    super(process.execPath, args, { ...IMAGE_ENVIRONMENT, KUBECONFIG: options.kubeconfig })
    this.url = `http://127.0.0.1:${options.port}`
  }

  stop(): Promise<Exit> {
    return this.kill('SIGTERM')
  }
}

/** Applies the API's manifests, and gives a kubeconfig for its service account. */
async function install({ cluster, namespaces }: HeatApiOptions): Promise<string> {
  const client = new ClusterClient(cluster.kubeconfig)
  await installOnce(cluster)
  await applyWithoutPods(client, namespaces ? 'deploy/heat-api' : 'deploy/heat-api-all-projects')
  return client.kubeconfigFor(HOME, 'heatstack-api')
}

/** The real heatstack-api, run from source in a process of its own, with the roles of deploy/ and no others. */
export async function startHeatApi(options: HeatApiOptions): Promise<HeatApi> {
  const kubeconfig = options.kubeconfig ?? (await install(options))
  const api = new HeatApi({ ...options, kubeconfig, port: options.port ?? (await freePort()) })
  await api.untilReady(() => answersOk(`${api.url}/readyz`))
  return api
}

import { readFile } from 'node:fs/promises'
import { ClusterClient } from '../cluster/client.ts'
import { IMAGE_ENVIRONMENT, IMAGE_NODE_FLAGS } from '../operator/image-settings.ts'
import { applyWithoutPods, HOME, installOnce } from '../operator/install.ts'
import { Daemon, type Exit, freePort } from '../process/process.ts'
import { serverScript } from '../process/programs.ts'
import { send } from './client.ts'

export interface HeatApiOptions {
  readonly cluster: { readonly kubeconfig: string }
  readonly authUrl: string
  /** Without them it serves all projects, which needs a cluster of its own. */
  readonly namespaces?: readonly (string | { readonly name: string })[]
  /** False, without `namespaces`, serves the projects of every labelled namespace. */
  readonly allProjects?: boolean
  /** For --allow-network. By default, all of loopback. */
  readonly network?: string
  /** Puts the process's calendar forward. */
  readonly clockAheadMillis?: number
  /** The PEM files with which it serves TLS. */
  readonly certificate?: { readonly cert: string; readonly key: string }
  readonly args?: readonly string[]
  readonly port?: number
  /** Instead of that of the service account in deploy/heat-api. */
  readonly kubeconfig?: string
}

function clockAhead(millis: number): string {
  return `--import=data:text/javascript,const now=Date.now;Date.now=()=>now()+${millis}`
}

export class HeatApi extends Daemon {
  readonly url: string

  constructor(options: HeatApiOptions & { readonly kubeconfig: string; readonly port: number }, script: string) {
    const namespaces = options.namespaces?.map((item) => `--namespace=${typeof item === 'string' ? item : item.name}`)
    const { allProjects = !namespaces, network = '127.0.0.0/8', clockAheadMillis, certificate } = options
    const args = [
      ...IMAGE_NODE_FLAGS,
      ...(clockAheadMillis ? [clockAhead(clockAheadMillis)] : []),
      script,
      `--address=127.0.0.1:${options.port}`,
      `--auth-url=${options.authUrl}`,
      `--allow-network=${network}`,
      ...(namespaces ?? []),
      ...(allProjects ? ['--all-projects'] : []),
      ...(certificate ? [`--tls-cert=${certificate.cert}`, `--tls-key=${certificate.key}`] : []),
      ...(options.args ?? []),
    ]
    super(process.execPath, args, { ...IMAGE_ENVIRONMENT, KUBECONFIG: options.kubeconfig })
    this.url = `${certificate ? 'https' : 'http'}://127.0.0.1:${options.port}`
  }

  stop(): Promise<Exit> {
    return this.kill('SIGTERM')
  }
}

/** Applies the API's manifests, and gives a kubeconfig for its service account. */
export async function installHeatApi({
  cluster,
  namespaces,
}: Pick<HeatApiOptions, 'cluster' | 'namespaces'>): Promise<string> {
  const client = new ClusterClient(cluster.kubeconfig)
  await installOnce(cluster)
  await applyWithoutPods(client, namespaces ? 'deploy/heat-api' : 'deploy/heat-api-all-projects')
  return client.kubeconfigFor(HOME, 'heatstack-api')
}

/** The real heatstack-api, in a process of its own, with the roles of deploy/ and no others. */
export async function startHeatApi(options: HeatApiOptions): Promise<HeatApi> {
  const kubeconfig = options.kubeconfig ?? (await installHeatApi(options))
  const api = new HeatApi(
    { ...options, kubeconfig, port: options.port ?? (await freePort()) },
    await serverScript('api'),
  )
  const ca = options.certificate && (await readFile(options.certificate.cert))
  await api.untilReady(async () => (await send('GET', `${api.url}/readyz`, { ca })).status === 200)
  return api
}

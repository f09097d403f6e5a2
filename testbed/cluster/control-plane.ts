import { generateKeyPairSync, randomUUID } from 'node:crypto'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Agent, request } from 'undici'
import { answersOk, Daemon, freePort } from '../process/process.ts'

export interface ControlPlane {
  restartApiServer(whileDown?: () => Promise<void>): Promise<void>
  stop(): Promise<void>
}

export interface ControlPlaneOptions {
  /** For garbage collection, namespace deletion and aggregated roles. Off unless asked for. */
  readonly controllerManager?: boolean
  /** Whether etcd syncs to disk, as it does in production. */
  readonly durable?: boolean
  readonly apiServerArgs?: readonly string[]
}

/** Starts etcd and kube-apiserver from PATH, with their files in `folder`, and writes an administrator's kubeconfig. */
export async function startBinaries(
  folder: string,
  kubeconfig: string,
  options: ControlPlaneOptions,
): Promise<ControlPlane> {
  const daemons: Daemon[] = []
  const start = (program: string, args: readonly string[]): Daemon => {
    const daemon = new Daemon(program, args)
    daemons.push(daemon)
    return daemon
  }
  const stop = async (): Promise<void> => {
    await Promise.all(daemons.map((daemon) => daemon.kill()))
  }

  try {
    const [etcd, peer] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`]
    const syncing = options.durable ? [] : ['--unsafe-no-fsync']
    await start('etcd', [...etcdArgs(folder, etcd, peer), ...syncing]).untilReady(() => answersOk(`${etcd}/health`))

    const port = await freePort()
    const access = { server: `https://127.0.0.1:${port}`, token: randomUUID(), ca: join(folder, 'apiserver.crt') }
    const args = [...apiServerArgs(folder, etcd, port, access.token), ...(options.apiServerArgs ?? [])]
    const startApiServer = async (): Promise<Daemon> => {
      const daemon = start('kube-apiserver', args)
      await daemon.untilReady(() => isReady(access))
      return daemon
    }
    let apiServer = await startApiServer()
    writeFileSync(kubeconfig, kubeconfigFor(access), { mode: 0o600 })
    if (options.controllerManager) start('kube-controller-manager', controllerManagerArgs(kubeconfig))

    const restartApiServer = async (whileDown?: () => Promise<void>): Promise<void> => {
      await apiServer.kill()
      await whileDown?.()
      apiServer = await startApiServer()
    }
    return { restartApiServer, stop }
  } catch (error) {
    await stop()
    throw error
  }
}

interface Access {
  readonly server: string
  readonly token: string
  readonly ca: string
}

function etcdArgs(folder: string, client: string, peer: string): string[] {
  return [
    `--data-dir=${join(folder, 'etcd')}`,
    `--listen-client-urls=${client}`,
    `--advertise-client-urls=${client}`,
    `--listen-peer-urls=${peer}`,
    `--initial-advertise-peer-urls=${peer}`,
    `--initial-cluster=default=${peer}`,
  ]
}

function apiServerArgs(folder: string, etcd: string, port: number, token: string): string[] {
  const [key, tokens] = [join(folder, 'service-accounts.key'), join(folder, 'tokens.csv')]
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' })
  writeFileSync(key, privateKey.export({ type: 'sec1', format: 'pem' }))
  writeFileSync(tokens, `${token},admin,admin,system:masters\n`)
  return [
    `--etcd-servers=${etcd}`,
    `--cert-dir=${folder}`,
    `--secure-port=${port}`,
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    // The Endpoints of the "kubernetes" Service may not hold a loopback address.
    '--endpoint-reconciler-type=none',
    '--service-cluster-ip-range=10.96.0.0/24',
    '--authorization-mode=RBAC',
    `--token-auth-file=${tokens}`,
    `--service-account-key-file=${key}`,
    `--service-account-signing-key-file=${key}`,
    '--service-account-issuer=https://kubernetes.default.svc',
  ]
}

function controllerManagerArgs(kubeconfig: string): string[] {
  return [
    `--kubeconfig=${kubeconfig}`,
    '--controllers=garbagecollector,namespace,serviceaccount,clusterrole-aggregation',
    '--leader-elect=false',
    '--secure-port=0',
    '--kube-api-qps=200',
    '--kube-api-burst=400',
  ]
}

async function isReady({ server, token, ca }: Access): Promise<boolean> {
  const dispatcher = new Agent({ connect: { ca: readFileSync(ca) } })
  try {
    const headers = { authorization: `Bearer ${token}` }
    const { statusCode, body } = await request(`${server}/readyz`, { dispatcher, headers, headersTimeout: 5000 })
    await body.dump()
    return statusCode === 200
  } finally {
    await dispatcher.destroy()
  }
}

function kubeconfigFor({ server, token, ca }: Access): string {
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'local', cluster: { server, 'certificate-authority-data': readFileSync(ca, 'base64') } }],
    users: [{ name: 'admin', user: { token } }],
    contexts: [{ name: 'local', context: { cluster: 'local', user: 'admin' } }],
    'current-context': 'local',
  })
}

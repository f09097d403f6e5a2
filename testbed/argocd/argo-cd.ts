import { randomUUID } from 'node:crypto'
import { copyFileSync } from 'node:fs'
import { join } from 'node:path'
import { type ClusterClient, type KubeObject, Namespace } from '../cluster/client.ts'
import { answersOk, Daemon, freePort, outputOf, temporaryFolder } from '../process/process.ts'
import { startInPrivateNetwork } from './private-network.ts'
import { accessTo, ARGO_CD_NAMESPACE, argoCdDefinitions, argoCdSettings } from './settings.ts'

export interface ArgoCd {
  /** A call to argocd-server as `admin`, with a path below /api/v1/. Throws the server's message. */
  request(method: string, path: string, body?: object): Promise<KubeObject>
  /** Runs the `argocd` command against that server. */
  cli(...args: string[]): Promise<string>
  logs(): string
  stop(): Promise<void>
}

async function request(url: string, method: string, token: string, body?: object): Promise<KubeObject> {
  const headers = { 'content-type': 'application/json', authorization: `Bearer ${token}` }
  const response = await fetch(url, { method, headers, body: body && JSON.stringify(body) })
  const answer: KubeObject = await response.json()
  if (!response.ok) throw new Error(answer.message)
  return answer
}

async function install(home: ClusterClient, clusters: readonly ClusterClient[]): Promise<void> {
  const definitions: KubeObject[] = argoCdDefinitions()
  await home.apply(...definitions)
  for (const { metadata } of definitions) await home.waitForCrd(metadata.name)
  await home.apply(...argoCdSettings(clusters))
}

/** The server makes up the password of `admin` when it first starts. */
async function logIn(home: ClusterClient, api: string): Promise<string> {
  const namespace = new Namespace(home.kubeconfig, ARGO_CD_NAMESPACE)
  const { data } = await namespace.waitFor('secret', 'argocd-initial-admin-secret', () => true)
  const password = Buffer.from(data.password, 'base64').toString()
  return (await request(`${api}/session`, 'POST', '', { username: 'admin', password })).token
}

/** Real Argo CD on loopback. It keeps its Applications in `home`, and deploys to that and to the other clusters. */
export async function startArgoCd(home: ClusterClient, ...others: readonly ClusterClient[]): Promise<ArgoCd> {
  const folder = temporaryFolder('argocd')
  const daemons: Daemon[] = []
  const stop = async (): Promise<void> => {
    await Promise.all(daemons.map((daemon) => daemon.kill()))
    folder.remove()
  }
  try {
    const clusters = [home, ...others]
    await install(home, clusters)
    const kubeconfig = join(folder.path, 'kubeconfig')
    copyFileSync(home.kubeconfig, kubeconfig)
    const context = ['set-context', '--current', `--namespace=${ARGO_CD_NAMESPACE}`]
    await outputOf('kubectl', [`--kubeconfig=${kubeconfig}`, 'config', ...context])

    const redisPassword = randomUUID()
    const env = { HOME: folder.path, TMPDIR: folder.path, KUBECONFIG: kubeconfig }
    const envOf = (program: string): NodeJS.ProcessEnv => ({
      ...env,
      ARGOCD_BINARY_NAME: program,
      ARGOCD_FAKE_IN_CLUSTER: 'true',
      ARGOCD_GPG_ENABLED: 'false',
      ARGOCD_LOG_LEVEL: 'warn',
      REDIS_PASSWORD: redisPassword,
    })
    const start = (program: string, args: readonly string[], variables?: NodeJS.ProcessEnv): Daemon => {
      const daemon = new Daemon(program, args, variables)
      daemons.push(daemon)
      return daemon
    }
    const listeningOn = async (port: number): Promise<string[]> => [
      '--address=127.0.0.1',
      `--port=${port}`,
      '--metrics-address=127.0.0.1',
      `--metrics-port=${await freePort()}`,
    ]

    const [redisPort, repoPort, serverPort] = [await freePort(), await freePort(), await freePort()]
    const redisFlags = ['--bind', '127.0.0.1', '--port', String(redisPort), '--requirepass', redisPassword]
    const redis = start('redis-server', [...redisFlags, '--save', '', '--dir', folder.path])
    await redis.untilReady(async () => redis.logs().includes('Ready to accept connections'))
    const common = [`--redis=127.0.0.1:${redisPort}`, '--loglevel=warn']
    start('argocd', [...common, ...(await listeningOn(repoPort)), '--disable-tls'], envOf('argocd-repo-server'))
    const client = [...common, `--repo-server=127.0.0.1:${repoPort}`, '--repo-server-plaintext']
    const serverFlags = [...(await listeningOn(serverPort)), `--repo-server-redis=127.0.0.1:${redisPort}`, '--insecure']
    const server = start('argocd', [...client, ...serverFlags], envOf('argocd-server'))
    const address = `127.0.0.1:${serverPort}`
    await server.untilReady(() => answersOk(`http://${address}/healthz`))

    // The controller serves its metrics on every interface, and has no flag to change that.
    const ports = [redisPort, repoPort, ...clusters.map((cluster) => Number(new URL(accessTo(cluster).server).port))]
    const command = ['argocd', ...client, '--persist-resource-health', '--enable-k8s-event=none']
    const network = { folder: folder.path, ports }
    const controller = await startInPrivateNetwork(network, command, envOf('argocd-application-controller'))
    daemons.push(controller)

    const api = `http://${address}/api/v1`
    const token = await logIn(home, api)
    // The controller writes this condition for an Application that it cannot deploy, which shows that it is running.
    const spec = { project: 'absent', source: { repoURL: `file://${folder.path}`, path: '.' }, destination: {} }
    const probe = { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', metadata: { name: 'probe' }, spec }
    const namespace = new Namespace(home.kubeconfig, ARGO_CD_NAMESPACE)
    await namespace.apply(probe)
    await controller.untilReady(async () => Boolean((await namespace.get('application', 'probe')).status?.conditions))
    return {
      request: (method, path, body) => request(`${api}/${path}`, method, token, body),
      cli: (...args) =>
        outputOf('argocd', [...args, `--server=${address}`, '--plaintext'], {
          env: { ...env, ARGOCD_AUTH_TOKEN: token },
        }),
      logs: () => daemons.map((daemon) => daemon.logs()).join(''),
      stop,
    }
  } catch (error) {
    await stop()
    throw error
  }
}

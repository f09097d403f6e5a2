import { chmodSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { KubeConfig } from '@kubernetes/client-node'
import { Agent, fetch as fetchWith } from 'undici'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { ready } from '../../e2e/harness.ts'
import { applyWithoutPods, HOME, install, kustomized } from '../../../testbed/operator/install.ts'
import { type Cluster, type KubeObject, startCluster } from '../../../testbed/cluster/kubernetes.ts'
import { answersOk, Daemon, freePort, outputOf, temporaryFolder } from '../../../testbed/process/process.ts'
import { startSimulator } from '../../../testbed/simulator/index.ts'
import { authUrlOf, expectRunsStack } from '../built-api.ts'
import { Buildah, npmConfig } from './buildah.ts'

const folder = temporaryFolder('image')
const buildah = new Buildah(folder.path)
const ISOLATION = ['--isolation=chroot', '--network=host']
/** The storage driver vfs copies every file at every step, which takes long on a busy machine. */
const BUILD_MILLIS = 30 * 60_000
let container: string
let root: string
let config: KubeObject

beforeAll(async () => {
  await buildah.base('with-npm', { withNpm: true })
  await buildah.base('only-node', { withNpm: false })
  const bases = ['--build-arg=BASE_IMAGE=with-npm', '--build-arg=RUNTIME_IMAGE=only-node', '--pull=never']
  await buildah.call(
    'build',
    ...ISOLATION,
    ...bases,
    `--volume=${await npmConfig('cache')}:/cache`,
    '--tag=operator',
    '.',
  )
  container = await buildah.call('from', '--pull=never', 'operator')
  root = await buildah.call('mount', container)
  config = JSON.parse(await buildah.call('inspect', container)).OCIv1.config
}, BUILD_MILLIS)
afterAll(folder.remove)

test('the image holds the program and its production dependencies alone', () => {
  expect(readdirSync(join(root, 'app')).sort()).toEqual(['LICENSE', 'bin', 'dist', 'node_modules', 'package.json'])
  const locked = Object.entries<KubeObject>(JSON.parse(readFileSync('package-lock.json', 'utf8')).packages)
  expect(locked.filter(([path, { dev }]) => dev && existsSync(join(root, 'app', path, 'package.json')))).toEqual([])
})

test('its user is not root, and can write nowhere in it', async () => {
  expect(config.User).toBe('65532:65532')
  const writable = ['(', '-perm', '-o+w', '-o', '-uid', '65532', '-o', '-gid', '65532', ')']
  expect(await outputOf('find', [root, '!', '-type', 'l', ...writable])).toBe('')
})

test('it starts Node with the flags and variables that save memory', () => {
  expect(config.Entrypoint).toEqual(expect.arrayContaining(['--max-semi-space-size=8', '--memory-saver-mode']))
  expect(config.Env).toEqual(expect.arrayContaining(['UV_THREADPOOL_SIZE=64', 'MALLOC_ARENA_MAX=2']))
})

/** What the kubelet gives a Pod, as flags of `buildah run`. */
function podIdentity(kubeconfig: string) {
  const login = new KubeConfig()
  login.loadFromFile(kubeconfig)
  const { server, caData } = login.getCurrentCluster()!
  const files = { token: login.getCurrentUser()!.token!, 'ca.crt': Buffer.from(caData!, 'base64'), namespace: HOME }
  const volume = mkdtempSync(join(folder.path, 'serviceaccount-'))
  chmodSync(volume, 0o755)
  for (const [name, content] of Object.entries(files)) writeFileSync(join(volume, name), content)
  const { hostname, port } = new URL(server)
  return [
    `--volume=${volume}:/var/run/secrets/kubernetes.io/serviceaccount:ro`,
    `--env=KUBERNETES_SERVICE_HOST=${hostname}`,
    `--env=KUBERNETES_SERVICE_PORT=${port}`,
  ]
}

/** What the kubelet mounts of a kubernetes.io/tls Secret. */
async function tlsVolume() {
  const volume = join(folder.path, 'tls')
  mkdirSync(volume)
  const kind = 'req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1'.split(' ')
  await outputOf('openssl', [...kind, '-out', join(volume, 'tls.crt'), '-keyout', join(volume, 'tls.key')])
  chmodSync(join(volume, 'tls.key'), 0o644)
  return volume
}

/** The containers have this machine's network, where the Deployments' ports may be taken. */
const freeAddress = async () => `127.0.0.1:${await freePort()}`

async function containerIn(manifests: string) {
  return (await kustomized(manifests)).find(({ kind }) => kind === 'Deployment').spec.template.spec.containers[0]
}

function runContainer(flags: readonly string[], command: readonly string[]) {
  const run = ['run', ...ISOLATION, ...flags, container, '--', ...command, '--allow-network=127.0.0.0/8']
  return new Daemon('buildah', [...buildah.flags, ...run], buildah.env)
}

describe("with its Deployment's arguments, and logged in as a Pod is", () => {
  let cluster: Cluster
  let operator: Daemon
  let signals: string

  beforeAll(async () => {
    cluster = await startCluster()
    const metrics = await freeAddress()
    signals = await freeAddress()
    const { args } = await containerIn('deploy')
    const addresses = [`--metrics-address=${metrics}`, `--signal-address=${signals}`]
    operator = runContainer(podIdentity(await install(cluster)), [...config.Entrypoint, ...args, ...addresses])
    await operator.untilReady(() => answersOk(`http://${metrics}/readyz`))
  })
  afterAll(async () => {
    await operator?.kill('SIGTERM')
    await cluster?.stop()
  })

  test('the operator leads, answers signals and runs a stack', async () => {
    const ns = await cluster.namespace()
    await ns.kubectl(['apply', '-f', 'test/fixtures/install/cloudless-stack.yaml'])
    const { status } = await ns.waitFor('hs', 'cloudless', (stack) => ready(stack)?.status === 'True')
    expect(status.outputs).toEqual({ value: 'contained' })
    expect(await cluster.list('leases', `--namespace=${HOME}`)).toHaveLength(1)
    expect((await fetch(`http://${signals}/`, { method: 'POST' })).status).toBe(404)
    expect(operator.logs()).not.toMatch(/"level":"(warn|error|fatal)"/)
  })

  test('heatstack-api passes its probes over TLS, runs a stack and counts the requests', async () => {
    const manifests = 'deploy/heat-api-all-projects'
    const [simulator, volume] = await Promise.all([startSimulator(), tlsVolume(), applyWithoutPods(cluster, manifests)])
    onTestFinished(() => simulator.stop())
    const dispatcher = new Agent({ connect: { ca: readFileSync(join(volume, 'tls.crt')) } })
    onTestFinished(() => dispatcher.destroy())
    const { command, args, volumeMounts, livenessProbe, readinessProbe } = await containerIn(manifests)
    const [address, metrics] = [await freeAddress(), await freeAddress()]
    const identity = podIdentity(await cluster.kubeconfigFor(HOME, 'heatstack-api'))
    const own = [`--address=${address}`, `--metrics-address=${metrics}`, `--auth-url=${authUrlOf(simulator)}`]
    const mount = `--volume=${volume}:${volumeMounts[0].mountPath}:ro`
    const api = runContainer([...identity, mount], [...command, ...args, ...own])
    onTestFinished(async () => void (await api.kill('SIGTERM')))

    const passes = async ({ httpGet: { scheme, path } }: KubeObject) =>
      (await fetchWith(`${scheme}://${address}${path}`, { dispatcher })).ok
    await api.untilReady(async () => (await passes(livenessProbe)) && passes(readinessProbe))
    await expectRunsStack(`https://${address}`, simulator, dispatcher)
    const scraped = await (await fetch(`http://${metrics}/metrics`)).text()
    expect(scraped).toMatch(/^heatstack_api_requests_total\{method="POST",.*code="201"\} 1$/m)
    expect(api.logs()).not.toMatch(/"level":"(warn|error|fatal)"/)
  })
})

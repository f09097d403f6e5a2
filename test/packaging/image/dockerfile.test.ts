import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { KubeConfig } from '@kubernetes/client-node'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { ready } from '../../e2e/harness.ts'
import { HOME, install, kustomized } from '../../../testbed/operator/install.ts'
import { type KubeObject, startCluster } from '../../../testbed/cluster/kubernetes.ts'
import { answersOk, Daemon, freePort, outputOf, temporaryFolder } from '../../../testbed/process/process.ts'
import { Buildah, npmConfig } from './buildah.ts'

const folder = temporaryFolder('image')
const buildah = new Buildah(folder.path)
const ISOLATION = ['--isolation=chroot', '--network=host']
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
})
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
  const volume = join(folder.path, 'serviceaccount')
  mkdirSync(volume)
  for (const [name, content] of Object.entries(files)) writeFileSync(join(volume, name), content)
  const { hostname, port } = new URL(server)
  return [
    `--volume=${volume}:/var/run/secrets/kubernetes.io/serviceaccount:ro`,
    `--env=KUBERNETES_SERVICE_HOST=${hostname}`,
    `--env=KUBERNETES_SERVICE_PORT=${port}`,
  ]
}

test("with the Deployment's arguments it logs in as a Pod does, leads, answers signals and runs a stack", async () => {
  const cluster = await startCluster()
  onTestFinished(() => cluster.stop())
  const identity = podIdentity(await install(cluster))
  const { spec } = (await kustomized('deploy')).find(({ kind }) => kind === 'Deployment')
  // The container has this machine's network, where the Deployment's ports may be taken.
  const [metrics, signals] = [`127.0.0.1:${await freePort()}`, `127.0.0.1:${await freePort()}`]
  const args = [...spec.template.spec.containers[0].args, `--metrics-address=${metrics}`, `--signal-address=${signals}`]
  const run = ['run', ...ISOLATION, ...identity, container, '--', ...config.Entrypoint, ...args]
  const operator = new Daemon('buildah', [...buildah.flags, ...run], buildah.env)
  onTestFinished(async () => void (await operator.kill('SIGTERM')))
  await operator.untilReady(() => answersOk(`http://${metrics}/readyz`))

  const ns = await cluster.namespace()
  await ns.kubectl(['apply', '-f', 'test/fixtures/install/cloudless-stack.yaml'])
  const { status } = await ns.waitFor('hs', 'cloudless', (stack) => ready(stack)?.status === 'True')
  expect(status.outputs).toEqual({ value: 'contained' })
  expect(await cluster.list('leases', `--namespace=${HOME}`)).toHaveLength(1)
  expect((await fetch(`http://${signals}/`, { method: 'POST' })).status).toBe(404)
  expect(operator.logs()).not.toMatch(/"level":"(warn|error|fatal)"/)
})

import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { type AddressInfo, connect } from 'node:net'
import { join } from 'node:path'
import { load } from 'js-yaml'
import { beforeAll, expect, onTestFinished, test } from 'vitest'
import { KubeClient } from '../../../src/kube/client.ts'
import { proxiedConfig, serveCredentials } from '../../../src/controller/threads/credentials-proxy.ts'
import { loadKubeconfig } from '../../../src/kube/kubeconfig/load.ts'
import { runPlugin } from '../../unit/cli/built.ts'
import { folderOf } from '../../unit/cli/plugin.ts'
import { inTerminal } from '../../unit/cli/terminal.ts'
import { type KubeObject, sharedCluster } from '../../../testbed/cluster/kubernetes.ts'
import { startOperator } from '../../../testbed/operator/operator.ts'
import { answersOk, Daemon, freePort, run } from '../../../testbed/process/process.ts'
import { heatStack, hot } from '../harness.ts'

const WHO_AM_I = '/apis/authentication.k8s.io/v1/selfsubjectreviews'
const REVIEW = { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' }
const EXEC_VERSION = 'client.authentication.k8s.io/v1'

let server: KubeObject
let token: string

beforeAll(async () => {
  const { clusters, users } = load(readFileSync((await sharedCluster()).kubeconfig, 'utf8')) as KubeObject
  ;[server, token] = [clusters[0].cluster, users[0].user.token]
})

function config(name: string, user: object, { cluster = {}, context = {}, current = name } = {}) {
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': current,
    clusters: [{ name, cluster: { ...server, ...cluster } }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name, ...context } }],
  })
}

/** A credential plugin. It keeps what it was told in the file `calls`, and prints the token in the file `token`. */
const PLUGIN = `const { appendFileSync, readFileSync } = require('node:fs')
appendFileSync(process.env.HERE + '/calls', process.env.KUBERNETES_EXEC_INFO + '\\n')
const status = { token: readFileSync(process.env.HERE + '/token', 'utf8'), expirationTimestamp: process.env.UNTIL }
console.log(JSON.stringify({ apiVersion: '${EXEC_VERSION}', kind: 'ExecCredential', status }))`

function withPlugin(first: string, more: object = {}, variables: object[] = []) {
  const folder = folderOf({ 'plugin.cjs': PLUGIN, token: first })
  const env = [{ name: 'HERE', value: folder }, ...variables]
  const args = [join(folder, 'plugin.cjs')]
  const exec = { apiVersion: EXEC_VERSION, interactiveMode: 'IfAvailable', command: process.execPath, args, env }
  writeFileSync(join(folder, 'a'), config('a', { exec: { ...exec, ...more } }))
  const calls = () => readFileSync(join(folder, 'calls'), 'utf8').trim().split('\n')
  return { folder, calls, kubeconfig: join(folder, 'a') }
}

function clientFor(...args: ConstructorParameters<typeof KubeClient>) {
  const client = new KubeClient(...args)
  onTestFinished(() => client.close())
  return async () => ((await client.create(WHO_AM_I, REVIEW)) as KubeObject).status.userInfo
}

/** Who the API server takes us for, having checked that it takes kubectl for the same. */
async function identity(folder: string, files: string, variables: object = {}) {
  const KUBECONFIG = files.replaceAll(/[^:]+/g, (file) => join(folder, file))
  const env = { KUBECONFIG, ...variables }
  const kubectl = await run('kubectl', ['create', '--raw', WHO_AM_I, '-f', '-'], { env, input: JSON.stringify(REVIEW) })
  expect(kubectl).toMatchObject({ code: 0 })
  const ours = await clientFor(loadKubeconfig({}, env))()
  expect(ours).toEqual(JSON.parse(kubectl.stdout).status.userInfo)
  return ours
}

test.for<[string, string, string]>([
  ['the first file that sets a context chooses it', 'dev:prod', 'dev'],
  ['in either order', 'prod:dev', 'prod'],
  ['a file that sets none leaves it to the next', 'undecided:prod', 'prod'],
  ['of two entries with one name the first counts', 'namesake:dev', 'namesake'],
  ['a missing file, an empty one and an empty entry are skipped', 'missing::empty:comment:dev', 'dev'],
  ['tokenFile is read from beside its kubeconfig', 'lib/token-file', 'admin'],
  ['tokenFile beats token', 'lib/both', 'admin'],
  ['a token beats a credential plugin', 'unused-plugin', 'admin'],
  ['anchors are merged', 'anchors', 'merged'],
])('as for kubectl, %s', async ([, files, username]) => {
  const exec = { apiVersion: EXEC_VERSION, interactiveMode: 'Never', command: 'false' }
  const folder = folderOf({
    dev: config('dev', { token, as: 'dev' }),
    prod: config('prod', { token, as: 'prod' }),
    undecided: config('other', { token, as: 'other' }, { current: '' }),
    namesake: config('dev', { token, as: 'namesake' }),
    empty: '',
    comment: '# nothing yet\n',
    'lib/token': `${token}\n`,
    'lib/token-file': config('a', { tokenFile: 'token' }),
    'lib/both': config('a', { token: 'stale', tokenFile: 'token' }),
    'unused-plugin': config('a', { token, exec }),
    anchors: `---\n${config('a', { token, MERGE: 0 }).replace('"MERGE":0', ' <<: {as: merged}')}`,
  })
  expect((await identity(folder, files)).username).toBe(username)
})

test('impersonation has the groups, the uid and the extra fields', async () => {
  const extra = { 'example.test/scope': ['read', 'write'] }
  const user = { token, as: 'ann', 'as-uid': '7', 'as-groups': ['a', 'b,c'], 'as-user-extra': extra }
  const groups = ['a', 'b,c', 'system:authenticated']
  expect(await identity(folderOf({ a: config('a', user) }), 'a')).toEqual({ username: 'ann', uid: '7', groups, extra })
})

test("an auth-provider's token is sent while it is valid", async () => {
  const site = await (await sharedCluster()).namespace()
  await site.kubectl(['create', 'serviceaccount', 'ann'])
  const jwt = (await site.kubectl(['create', 'token', 'ann'])).trim()
  const settings = { 'idp-issuer-url': server.server, 'client-id': 'kubectl', 'id-token': jwt }
  const folder = folderOf({ a: config('a', { 'auth-provider': { name: 'oidc', config: settings } }) })
  expect((await identity(folder, 'a')).username).toBe(`system:serviceaccount:${site.name}:ann`)
})

test('a credential plugin is told what kubectl tells it', async () => {
  const { folder, calls } = withPlugin(token, { provideClusterInfo: true })
  expect((await identity(folder, 'a')).username).toBe('admin')
  expect(JSON.parse(calls().at(-1)!)).toEqual(JSON.parse(calls()[0]!))
})

test.for(['this thread', 'a worker'])('a token that is refused in %s is asked for again', async (where) => {
  const { folder, calls, kubeconfig } = withPlugin('revoked')
  const context = loadKubeconfig({ kubeconfig })
  const whoAmI = clientFor(where === 'a worker' ? proxiedConfig(serveCredentials(context)) : context)
  await expect(whoAmI()).rejects.toMatchObject({ code: 401 })
  writeFileSync(join(folder, 'token'), token)
  expect(await Promise.all([whoAmI(), whoAmI()])).toMatchObject([{ username: 'admin' }, { username: 'admin' }])
  await whoAmI()
  expect(calls()).toHaveLength(2)
})

test('a token that has expired is not sent again', async () => {
  const { calls, kubeconfig } = withPlugin(token, {}, [{ name: 'UNTIL', value: '2020-01-01T00:00:00Z' }])
  const whoAmI = clientFor(loadKubeconfig({ kubeconfig }))
  await whoAmI()
  const before = calls().length
  await whoAmI()
  expect(calls().length).toBeGreaterThan(before)
})

test('a credential plugin can ask on the terminal', async () => {
  const answer = JSON.stringify({ apiVersion: EXEC_VERSION, kind: 'ExecCredential', status: { token: '%s' } })
  const script = `printf 'Token: ' >&2; read -r typed; printf '${answer}' "$typed"`
  const { kubeconfig } = withPlugin('', { command: 'sh', args: ['-c', script], interactiveMode: 'Always' })
  const args = ['list', '-n', 'empty', '--kubeconfig', kubeconfig]
  const terminal = await inTerminal(args)
  await terminal.answer('Token: ', `${token}\n`)
  expect(await terminal.ended).toMatchObject({ code: 0, screen: expect.stringContaining('no stacks') })
  expect(await runPlugin(args)).toMatchObject({ code: 1, stderr: expect.stringContaining('needs a terminal') })
})

test('HTTPS_PROXY carries the requests', async () => {
  const asked: string[] = []
  const proxy = createServer().on('connect', (request, socket) => {
    asked.push(request.url!)
    const upstream = connect(Number(new URL(server.server).port), '127.0.0.1', () => {
      socket.write('HTTP/1.1 200 OK\r\n\r\n')
      socket.pipe(upstream).pipe(socket)
    })
    for (const end of [socket, upstream]) end.on('error', () => {})
  })
  await once(proxy.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void proxy.close())
  const cluster = { server: 'https://kube.test:6443', 'tls-server-name': 'kubernetes' }
  const variables = { HTTPS_PROXY: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`, NO_PROXY: 'other.test' }
  expect((await identity(folderOf({ a: config('a', { token }, { cluster }) }), 'a', variables)).username).toBe('admin')
  expect(asked).toEqual(['kube.test:6443', 'kube.test:6443'])
})

test('the server may be `kubectl proxy`', async () => {
  const port = await freePort()
  const proxy = new Daemon('kubectl', ['proxy', `--port=${port}`], { KUBECONFIG: (await sharedCluster()).kubeconfig })
  onTestFinished(async () => void (await proxy.kill()))
  await proxy.untilReady(() => answersOk(`http://127.0.0.1:${port}/readyz`))
  const cluster = { server: `http://127.0.0.1:${port}` }
  expect((await identity(folderOf({ a: config('a', { token: 'unsent' }, { cluster }) }), 'a')).username).toBe('admin')
})

test('the plugin and the operator take the first file, and a confirmation names its context', async () => {
  const cluster = await sharedCluster()
  const site = await cluster.namespace()
  const folder = folderOf({
    dev: config('dev', { token }, { context: { namespace: site.name } }),
    prod: config('prod', { token: 'wrong' }),
  })
  const KUBECONFIG = `${folder}/dev:${folder}/prod`
  const operator = await startOperator({ cluster, namespaces: [site], kubeconfig: KUBECONFIG })
  onTestFinished(async () => void (await operator.kill()))
  await site.apply(heatStack('web', { template: { inline: hot({}) } }))
  await site.kubectl(['wait', 'hs/web', '--for=condition=Ready', '--timeout=90s'])
  for (const command of ['delete', 'abandon', 'rollback']) {
    const { stderr } = await runPlugin([command, 'web'], { env: { KUBECONFIG } })
    expect(stderr).toContain(`In context dev, namespace ${site.name}: `)
  }
})

test.for<[string, () => string, string]>([
  ['broken YAML', () => 'users: [planted-secret\nkind: "', 'is not valid YAML at line'],
  ['a field of the wrong type', () => config('a', { token: ['planted-secret'] }), 'users.0.user.token'],
  ['no current context', () => config('a', {}, { current: '' }), 'no current context'],
  ['a misspelt context', () => config('prod', {}, { current: 'prd' }), 'Did you mean "prod"?'],
  ['a missing token file', () => config('a', { tokenFile: 'none' }), 'none: ENOENT: no such file'],
  [
    'a plugin that is not installed',
    () => config('a', { exec: { apiVersion: EXEC_VERSION, command: './none', installHint: 'Ask for it.' } }),
    'Ask for it.',
  ],
])('%s is named, and no credential is quoted', async ([, text, message]) => {
  const { code, stderr } = await runPlugin(['list', '--kubeconfig', join(folderOf({ a: text() }), 'a')])
  expect([code, stderr]).toEqual([1, expect.stringContaining(message)])
  expect(stderr).not.toMatch(/planted|\n +at /)
})

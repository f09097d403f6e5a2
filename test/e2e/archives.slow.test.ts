import { createHash, randomBytes } from 'node:crypto'
import { webServer } from '../../testbed/cloud/web-server.ts'
import { tarGzOf } from '../integration/sources/tar.ts'
import { endToEnd, heatStack, hot, PATIENCE, ready, secret, type Site } from './harness.ts'
import { userOf } from './user.ts'

const test = endToEnd({ sites: 2, shareOperator: false })

const GROUP = 'source.toolkit.fluxcd.io'
const MAIN = hot({
  resources: { child: { type: '../lib/child.yaml' } },
  outputs: { value: { value: { get_attr: ['child', 'value'] } } },
})
const CHILD = hot({ outputs: { value: { value: { get_file: 'motd' } } } })

function repository(motd: string, unnamed: string | Buffer = '') {
  return tarGzOf({ 'app/main.yaml': MAIN, 'lib/child.yaml': CHILD, 'lib/motd': motd, 'docs/video.bin': unnamed })
}

function fluxCrd(kind: string, plural: string, version: string) {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } }
  const versions = [{ name: version, served: true, storage: true, schema, subresources: { status: {} } }]
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${GROUP}` },
    spec: { group: GROUP, scope: 'Namespaced', names: { kind, plural }, versions },
  }
}

const waits = (site: Site, name: string, text: string) =>
  site.until(name, 'SourceNotReady', (stack) => ready(stack).message.includes(text))

test.concurrent("a stack follows Flux's artifacts, and says what it waits for", async ({
  expect,
  site,
  suite,
  onTestFinished,
}) => {
  const pages = new Map<string, Buffer>()
  const asked: string[] = []
  const origin = await webServer(
    ({ url = '' }, response) => void (asked.push(url), response.end(pages.get(url))),
    onTestFinished,
  )
  const start = () => suite.start([site], `--flux-source-host=${new URL(origin).host}`)
  const setStatus = (status: object) =>
    site.kubectl([
      'patch',
      `ocirepositories.${GROUP}`,
      'infra',
      '--subresource=status',
      '--type=merge',
      '-p',
      JSON.stringify({ status }),
    ])
  const publish = async (bytes: Buffer, { folder = site.name, served = bytes } = {}) => {
    const digest = `sha256:${createHash('sha256').update(bytes).digest('hex')}`
    const path = `/ocirepository/${folder}/infra/${digest}.tar.gz`
    pages.set(path, served)
    await setStatus({
      artifact: { url: origin + path, digest },
      conditions: [{ type: 'Ready', status: 'True' }],
      observedGeneration: 1,
    })
    return path
  }
  const operator = await start()
  const filesFrom = [{ sourceRef: { kind: 'OCIRepository', name: 'infra' } as const }]
  await site.apply(heatStack('web', { template: { file: 'app/main.yaml' }, filesFrom }))
  await waits(site, 'web', `without the CRD ocirepositories.${GROUP}`)
  await site.apply(fluxCrd('OCIRepository', 'ocirepositories', 'v1beta2'))
  await waits(site, 'web', 'there is no OCIRepository "infra"')
  await site.apply({ apiVersion: `${GROUP}/v1beta2`, kind: 'OCIRepository', metadata: { name: 'infra' }, spec: {} })
  await waits(site, 'web', 'has no artifact yet')
  const foreign = await publish(repository('theirs'), { folder: 'other' })
  await waits(site, 'web', `not a tar.gz in /ocirepository/${site.name}/infra/`)
  expect(asked).not.toContain(foreign)
  await publish(repository('stated'), { served: repository('served') })
  await waits(site, 'web', 'does not have the digest')
  await publish(repository('one'))
  await site.untilOutput('web', 'one')
  await publish(repository('two'))
  const { status } = await site.untilOutput('web', 'two')

  const stateVersions = async () => (await site.state()).map(({ metadata }) => metadata.resourceVersion).join()
  const before = await stateVersions()
  const unnamed = await publish(repository('two', 'changed'))
  await expect.poll(() => asked, PATIENCE).toContain(unnamed)
  await expect.poll(stateVersions, PATIENCE).not.toBe(before)
  await operator.stop()
  const requests = asked.length
  await start()
  await site.request('web', 'check')
  const after = await site.until('web', 'Succeeded', (stack) => stack.status.requests?.check)
  expect([after.status.revision, asked.length]).toEqual([status.revision, requests])

  await setStatus({ conditions: [{ type: 'Ready', status: 'False', reason: 'PullFailed', message: 'no such tag' }] })
  await waits(site, 'web', 'OCIRepository "infra" is not Ready: PullFailed: no such tag')
  const { heat } = userOf(site)
  expect((await heat('diagnose web')).stdout).toContain('no such tag')
  await site.kubectl([
    'patch',
    `ocirepositories.${GROUP}`,
    'infra',
    '--type=merge',
    '-p',
    '{"spec":{"ref":{"tag":"2"}}}',
  ])
  const url = `http://source-controller.flux-system.svc.cluster.local.${unnamed}`
  await setStatus({ artifact: { url }, conditions: [{ type: 'Ready', status: 'True' }] })
  await waits(site, 'web', 'Flux has yet to fetch its new spec')

  // The plugin asks the API server for the Service, which this cluster does not have.
  await setStatus({ observedGeneration: 2 })
  const { stderr } = await heat('plan web --existing')
  expect(stderr).toMatch(/cannot fetch http:\/\/source-controller.*"(source-controller|flux-system)" not found/s)
})

test.concurrent('an archive behind a login is fetched once, and only its named files are stored', async ({
  expect,
  site,
  suite,
  onTestFinished,
}) => {
  let [bytes, served] = [repository('one', randomBytes(5_000_000)), 0]
  const origin = await webServer(({ headers }, response) => {
    if (headers.authorization !== 'Bearer planted-right') return void response.writeHead(401).end()
    served++
    response.end(bytes)
  }, onTestFinished)
  const operator = await suite.start([site], '--log-level=debug')
  const filesFrom = [{ archive: { url: `${origin}/repo.tar.gz`, secretRef: { name: 'git' } } }]
  await site.apply(
    secret('git', { token: 'planted-wrong' }),
    heatStack('web', { template: { file: 'app/main.yaml' }, filesFrom }),
  )
  await waits(site, 'web', 'HTTP 401')
  await site.apply(secret('git', { token: 'planted-right' }))
  await site.untilOutput('web', 'one')
  expect(JSON.stringify(await site.state()).length).toBeLessThan(20_000)

  await operator.stop()
  bytes = repository('two')
  await suite.start([site])
  await site.request('web', 'check')
  const { status } = await site.until('web', 'Succeeded', (stack) => stack.status.requests?.check)
  expect([status.outputs.value, served]).toEqual(['one', 1])
  await site.request('web', 'retry')
  await site.untilOutput('web', 'two')
  expect(JSON.stringify(site.history) + operator.logs()).not.toContain('planted')

  const { ok } = userOf(site)
  expect(await ok('template show web')).toContain('../lib/child.yaml')
  expect(await ok('plan web --existing')).toMatch(/no resource changes/i)
})

import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { dump, load } from 'js-yaml'
import { expect } from 'vitest'
import { Cluster } from '../../../src/client/cluster/cluster.ts'
import { performMove } from '../../../src/client/move/perform.ts'
import { prepareMove } from '../../../src/client/move/prepare.ts'
import { loadState } from '../../../src/store/load.ts'
import { directClient, faultyProxy } from '../../../testbed/cluster/faulty-proxy.ts'
import { type KubeObject, Namespace, startCluster } from '../../../testbed/cluster/kubernetes.ts'
import { startOperator } from '../../../testbed/operator/operator.ts'
import { freePort } from '../../../testbed/process/process.ts'
import type { Simulator } from '../../../testbed/simulator/index.ts'
import { CLOUD, configMap, echo, endToEnd, heatStack, hot, PATIENCE, ready, secret, type Site } from '../harness.ts'
import { ownCloud } from '../resilience/own-cloud.ts'
import { userOf } from '../user.ts'

const SIGNALS = `127.0.0.1:${await freePort()}`
const test = endToEnd({ sites: 10, args: [`--signal-address=${SIGNALS}`, `--signal-url=http://${SIGNALS}`] })

const attribute = (...path: string[]) => ({ value: { get_attr: path } })
const PASSWORD = { type: 'OS::Heat::RandomString' }
const TEMPLATE = hot({
  resources: {
    password: PASSWORD,
    handle: { type: 'OS::Heat::WaitConditionHandle' },
    net: { type: 'OS::Neutron::Net' },
    volume: { type: 'OS::Cinder::Volume', properties: { size: 1 } },
    server: {
      type: 'OS::Nova::Server',
      properties: {
        image: 'cirros',
        flavor: 'm1.tiny',
        networks: [{ allocate_network: 'none' }],
        user_data_format: 'SOFTWARE_CONFIG',
        user_data: { get_attr: ['handle', 'curl_cli'] },
      },
    },
  },
  outputs: {
    password: attribute('password', 'value'),
    url: attribute('handle', 'endpoint'),
    net: { value: { get_resource: 'net' } },
  },
})
const OUT = { outputsTo: { secret: 'out' } }
const web = () =>
  heatStack('web', {
    cloud: CLOUD,
    template: { configMapKeyRef: { name: 'web', key: 'main' } },
    deletionPolicy: 'Delete',
    ...OUT,
  })
const small = (metadata?: object) => {
  const inline = hot({ resources: { password: PASSWORD }, outputs: { password: attribute('password', 'value') } })
  return heatStack('small', { template: { inline }, ...OUT }, metadata)
}

const outputsIn = async (place: Namespace) => (await place.waitFor('secret', 'out', ({ data }) => data?.password)).data
const rowsOf = ({ status }: KubeObject) =>
  status.resources.map(({ path, physicalId }: KubeObject) => [path, physicalId])

/** Nothing has been written but one new marker on each of the network, the volume and the server. */
async function expectOnlyMarkers(cloud: Simulator) {
  const writes = () => cloud.requests.filter(({ method, path }) => method !== 'GET' && !path.includes('tokens'))
  await expect.poll(() => writes().length, PATIENCE).toBeGreaterThanOrEqual(3)
  expect(writes().map(({ body }) => JSON.stringify(body))).toEqual(Array(3).fill(expect.stringContaining('heatstack')))
}

test('stacks that depend on each other move to another namespace, with their secrets and signal URLs', async ({
  site,
  otherSite: target,
  onTestFinished,
}) => {
  const cloud = await ownCloud({ site, onTestFinished })
  const { heat, ok } = userOf(site)
  const parametersFrom = [{ name: 'value', stackOutputRef: { name: 'web', key: 'net' } }]
  await site.apply(
    configMap('web', { main: TEMPLATE }),
    web(),
    heatStack('app', { template: { inline: echo() }, parametersFrom }),
  )
  const [before] = await Promise.all([site.until('web', 'Succeeded'), site.until('app', 'Succeeded')])
  const outputs = await outputsIn(site)
  const refusal = async (line: string) => (await heat(`move ${line} --yes`)).stderr
  expect(await refusal(`web --to-namespace ${target.name}`)).toContain(
    'other stacks depend on web; move them together: move web app',
  )
  expect(await refusal(`app --to-namespace ${target.name}`)).toContain('app depends on web, which is not in')
  expect(await refusal(`web --to-namespace ${site.name}`)).toContain('is where the stack is now')
  expect(await refusal('web --to-namespace absent')).toContain('there is no namespace absent')
  await target.apply(configMap('web', { main: 'other' }))
  const line = `app web --to-namespace ${target.name}`
  expect(await refusal(line)).toContain('ConfigMap "web" has other contents')
  await target.kubectl(['delete', 'configmap', 'web'])
  expect(await refusal(`${line} --dry-run`)).toMatch(
    /to be copied: Secret openstack, ConfigMap web[^]*keeps its signal URLs/,
  )
  expect(await target.list('secrets')).toEqual([])

  cloud.requests.length = 0
  expect(await ok(`move ${line} --yes`)).toMatch(/^web has moved.*\napp has moved/)
  const after = await target.until('web', 'Succeeded')
  await target.untilOutput('app', before.status.outputs.net)
  expect([after.spec, after.status.stackId, rowsOf(after)]).toEqual([
    before.spec,
    before.status.stackId,
    rowsOf(before),
  ])
  expect(await outputsIn(target)).toEqual(outputs)
  await expectOnlyMarkers(cloud)
  expect([await site.list('hs'), await site.state(), await site.get('secret', 'out')]).toEqual([[], [], undefined])
  expect(await ok(`move ${line} --yes`)).toContain('web has moved')

  expect((await fetch(atob(outputs.url), { method: 'POST' })).status).toBe(200)
  await target.until('web', 'Succeeded', ({ status }) => JSON.stringify(status.events).includes('Signal received'))
  await target.kubectl(['delete', 'hs', 'app', 'web', '--timeout=90s'])
  expect(cloud.census()).toEqual([])
})

test('a stack moves to another cluster, but not during an operation', async ({ site, onTestFinished }) => {
  const cloud = await ownCloud({ site, onTestFinished })
  const other = await startCluster()
  onTestFinished(() => other.stop())
  const operator = await startOperator({ cluster: other, args: ['--settle-time=1s', `--signal-url=http://${SIGNALS}`] })
  onTestFinished(async () => void (await operator.kill()))
  await other.kubectl(['create', 'namespace', site.name])
  const user = userOf(site)
  const [here, there] = [site, other].map(({ kubeconfig }) => load(readFileSync(kubeconfig, 'utf8')) as KubeObject)
  here.clusters.push({ ...there.clusters[0], name: 'new' })
  here.users.push({ ...there.users[0], name: 'new' })
  here.contexts.push({ name: 'new', context: { cluster: 'new', user: 'new' } })
  writeFileSync(join(user.cwd, 'both'), dump(here))
  const move = () => user.as('both')('move web --to-context new --yes')

  const hook = JSON.stringify({ resource_registry: { resources: { net: { hooks: 'pre-create' } } } })
  await site.apply(
    configMap('web', { main: TEMPLATE }),
    heatStack('web', { ...web().spec, environments: [{ inline: hook }] }),
  )
  await site.until('web', 'AwaitingHook')
  expect(await move()).toMatchObject({ code: 1, stderr: expect.stringContaining('has an operation that is running') })
  await user.ok('hook clear web net')
  const before = await site.until('web', 'Succeeded')
  const outputs = await outputsIn(site)

  cloud.requests.length = 0
  expect(await move()).toMatchObject({ code: 0, stderr: expect.stringContaining('needs the same --signal-url') })
  const target = new Namespace(other.kubeconfig, site.name)
  expect(rowsOf(await target.waitFor('hs', 'web', (stack) => ready(stack).status === 'True'))).toEqual(rowsOf(before))
  expect(await outputsIn(target)).toEqual(outputs)
  await expectOnlyMarkers(cloud)
  expect([await site.list('hs'), await site.state()]).toEqual([[], []])
})

test('a stack whose input is another in the new place stays paused there', async ({ site, otherSite: target }) => {
  const base = (value: string) => heatStack('base', { template: { inline: echo() }, parameters: { value } })
  const parametersFrom = [{ name: 'value', stackOutputRef: { name: 'base', key: 'value' } }]
  await Promise.all([
    site.apply(base('old'), heatStack('app', { template: { inline: echo() }, parametersFrom })),
    target.apply(base('new')),
  ])
  await Promise.all([site.untilOutput('app', 'old'), target.untilOutput('base', 'new')])
  const outcome = await userOf(site).heat(`move app --to-namespace ${target.name} --yes`)
  expect(outcome).toMatchObject({ code: 2, stdout: expect.stringContaining('stays paused') })
  expect((await target.until('app', 'Paused')).status.outputs).toEqual({ value: 'old' })
})

test('a stack from Git moves in two runs, with the commit between them', async ({ site, otherSite: target }) => {
  const manifest = small({ labels: { 'kustomize.toolkit.fluxcd.io/name': 'apps' } })
  await site.apply(manifest)
  await site.until('small', 'Succeeded')
  const outputs = await outputsIn(site)
  const move = () => userOf(site).heat(`move small --to-namespace ${target.name} --yes`)
  expect(await move()).toMatchObject({ code: 2, stdout: expect.stringContaining('by a commit') })
  expect(ready(await site.until('small', 'StateRestored')).message).toContain(`moving to namespace ${target.name}`)
  expect(await target.list('hs')).toEqual([])
  expect((await userOf(site).heat('move small --to-namespace default --yes')).stderr).toContain(
    'finish that move first',
  )

  await target.apply(manifest)
  expect(await move()).toMatchObject({ code: 2, stdout: expect.stringContaining('Let Flux prune') })
  await target.until('small', 'Succeeded')
  await site.kubectl(['delete', 'hs', 'small'])
  expect(await move()).toMatchObject({ code: 0 })
  expect([await outputsIn(target), await site.state()]).toEqual([outputs, []])
})

test('a move that is interrupted after each of its writes loses nothing, and never has two owners', async ({
  site,
  otherSite: target,
}) => {
  const { spec, ...rest } = small()
  await site.apply(secret('env', { env: '{}' }), {
    ...rest,
    spec: { ...spec, environments: [{ secretKeyRef: { name: 'env', key: 'env' } }] },
  })
  await site.until('small', 'Succeeded')
  const outputs = await outputsIn(site)
  const [proxy, direct] = [await faultyProxy(site), directClient(site)]
  const clusterOf = ({ name: namespace }: Site) =>
    new Cluster({
      client: proxy.client,
      namespace,
      context: 'test',
      server: 'proxy',
      kubectlFlags: {},
      allowedNetworks: [],
    })
  const interrupted = new Set<string>()
  const attempt = async () => {
    const writes: string[] = []
    const oldOneGone = !(await site.get('hs', 'small'))
    proxy.fault = ({ method, url }) => {
      if (method === 'GET' || url.searchParams.has('dryRun') || url.pathname.endsWith('reviews')) return undefined
      const write = `${method} ${url.pathname}`
      // The old state is written when it is stopped, and again when it is destroyed.
      const phase = writes.some((each) => each.startsWith('DELETE') && each.includes('heatstacks')) || oldOneGone
      const step = `${write} ${phase} ${writes.filter((each) => each === write).length}`
      writes.push(write)
      if (interrupted.has(step)) return undefined
      interrupted.add(step)
      return 'lose'
    }
    const results = []
    for await (const result of performMove(await prepareMove(clusterOf(site), clusterOf(target), ['small'])))
      results.push(result)
    return results
  }
  let outcomes
  while (!outcomes) {
    const earlier = interrupted.size
    outcomes = await attempt().catch((error: unknown) =>
      interrupted.size > earlier ? undefined : Promise.reject(error),
    )
    const states = await Promise.all(
      [site, target].map(({ name }) => loadState(direct, { namespace: name, name: 'small' }, { readOnly: true })),
    )
    const copies = states.flatMap((state) =>
      state.kind === 'readable' && state.documents.size > 0 ? state.store.isCopy : [],
    )
    expect(copies).not.toEqual([])
    expect(copies).not.toEqual([false, false])
  }
  expect(outcomes).toEqual([['small', { kind: 'moved' }]])
  expect(interrupted.size).toBeGreaterThan(12)
  await target.until('small', 'Succeeded')
  expect([await outputsIn(target), await site.state(), await site.list('hs')]).toEqual([outputs, [], []])
})

test('state Secrets that someone deletes are replaced by new ones, which a backup does not skip', async ({ site }) => {
  await site.apply(small())
  await site.until('small', 'Succeeded')
  const outputs = await outputsIn(site)
  const [{ metadata }] = await site.state()
  await site.kubectl(['delete', 'secret', metadata.name, '--wait=false'])
  const secrets = async () => (await site.state()).map((each) => [each.metadata.name, each.metadata.deletionTimestamp])
  await expect.poll(secrets, { ...PATIENCE, interval: 2000 }).toEqual([[metadata.name, undefined]])
  await site.patch('small', { spec: { timeout: '2h' } })
  await site.until('small', 'Succeeded')
  expect(await outputsIn(site)).toEqual(outputs)
  expect(await site.list('events', '--field-selector=reason=StateDeleted')).toHaveLength(1)
})

import { setTimeout as sleep } from 'node:timers/promises'
import { KubeConfig } from '@kubernetes/client-node'
import { expect, vi } from 'vitest'
import { Applications } from '../../../../src/controller/argocd/applications.ts'
import { KubeClient } from '../../../../src/kube/client.ts'
import type { Application } from '../../../../testbed/argocd/application.ts'
import { type KubeObject, Namespace, sharedCluster } from '../../../../testbed/cluster/kubernetes.ts'
import { startOperator } from '../../../../testbed/operator/operator.ts'
import { configMap, echo, heatStack, hot, PATIENCE, ready, type Site } from '../../harness.ts'
import { ECHO, ENDLESS, isStalled, testResource } from './situations.ts'
import { type ArgoCdTest, filesOf, operationsOf, warnings, wave } from './suite.ts'

const ONE_UPDATE = ['CREATE_IN_PROGRESS', 'UPDATE_IN_PROGRESS']
/** Longer than the operator waits for the rest of a commit when it cannot ask Argo CD. */
const GAP_MILLIS = 12_000

function template(suffix: string) {
  const value = { list_join: [' ', [{ get_param: 'value' }, { get_param: 'other' }, suffix]] }
  return hot({
    parameters: { value: { type: 'string' }, other: { type: 'string' } },
    resources: { held: { type: 'OS::Heat::Value', properties: { value } } },
    outputs: { value: { value: { get_attr: ['held', 'value'] } } },
  })
}

/** The ConfigMaps have fixed names, so the operator cannot tell from the spec that they are about to change. */
function stackWithMaps(name: string, value: string, waves: { stack: number; maps: number }, text = template(value)) {
  const maps = [configMap(`${name}-template`, { text }), configMap(`${name}-values`, { other: value })]
  const spec = {
    template: { configMapKeyRef: { name: `${name}-template`, key: 'text' } },
    parameters: { value },
    parametersFrom: [{ name: 'other', configMapKeyRef: { name: `${name}-values`, key: 'other' } }],
  }
  return filesOf(
    heatStack(name, spec, { annotations: wave(waves.stack) }),
    ...maps.map((map) => ({ ...map, metadata: { ...map.metadata, annotations: wave(waves.maps) } })),
  )
}

function web(value: string, mapsWave: number, text?: string) {
  return stackWithMaps('web', value, { stack: 0, maps: mapsWave }, text)
}

function outputsOf(site: Site, name: string): string[] {
  const versions = site.history.filter(({ metadata }) => metadata.name === name)
  return [...new Set<string>(versions.flatMap(({ status }) => status.outputs?.value ?? []))]
}

/** Commits new ConfigMaps and a new spec, with a wave between them that does not end by itself. */
async function stopBetweenWaves(app: Application, namespace: Namespace): Promise<void> {
  app.retries = 0
  await app.push(web('old', -2))
  await app.untilSynced()
  await app.push({ ...web('new', -2), ...filesOf(heatStack('slow', ENDLESS, { annotations: wave(-1) })) })
  await namespace.waitFor('hs', 'slow', ({ status }) => status.stackStatus === 'CREATE_IN_PROGRESS')
}

async function failSync(app: Application, namespace: Namespace): Promise<void> {
  // Argo CD refuses an action on an object that it has not seen yet.
  await app.untilHealth('slow', 'Progressing', /./)
  await app.runAction('slow', 'cancel')
  await app.untilSyncFailed()
  await untilWarned(namespace, 1)
}

async function untilWarned(namespace: Namespace, times: number): Promise<void> {
  const warning = expect.stringContaining('Argo CD has not applied HeatStack/web')
  await vi.waitFor(
    async () => expect(await warnings(namespace, 'WaitingForSync')).toEqual(Array(times).fill(warning)),
    { ...PATIENCE, interval: 2000 },
  )
}

export function wholeCommitTests(test: ArgoCdTest): void {
  for (const [order, mapsWave] of [
    ['in one wave', 0],
    ['in an earlier wave', -1],
    ['in a later wave', 1],
  ] as const) {
    test(`one commit that changes a spec, and its ConfigMaps ${order}, gives one update`, async ({ app, site }) => {
      const parametersFrom = [{ name: 'value', stackOutputRef: { name: 'web', key: 'value' } }]
      const dependent = heatStack('dependent', { template: { inline: echo() }, parametersFrom })
      await app.push({ ...web('old', mapsWave), ...filesOf(dependent) })
      await site.untilOutput('dependent', 'old old old')
      await app.untilSynced()
      await app.push(web('new', mapsWave))
      await site.untilOutput('dependent', 'new new new')
      expect(await operationsOf(site, 'web')).toEqual(ONE_UPDATE)
      expect(outputsOf(site, 'web')).toEqual(['old old old', 'new new new'])
      // Healthy before its update would let later waves go ahead of a stack that does not need them.
      expect(site.history.some((stack) => ready(stack)?.reason === 'WaitingForSync')).toBe(mapsWave > 0)
    })
  }
}

export function distantWaveTests(test: ArgoCdTest): void {
  test('an Application counts only if it can be read and lists the stack', async ({ app, site }) => {
    await app.push(filesOf(heatStack('web', ECHO)))
    await app.untilSynced()
    const { metadata } = await site.get('hs', 'web')
    const counts = async (kubeconfig: string, stack = {}, application = {}) => {
      const config = new KubeConfig()
      config.loadFromFile(kubeconfig)
      const client = new KubeClient(config)
      const named = { namespace: undefined, name: site.name, ...application }
      const object = { metadata: { ...metadata, ...stack }, application: named }
      return (await new Applications(client).tracking(object).finally(() => client.close())) !== undefined
    }
    await site.kubectl(['create', 'serviceaccount', 'namespaced'])
    const role = ['--clusterrole=heatstack-operator', `--serviceaccount=${site.name}:namespaced`]
    await site.kubectl(['create', 'rolebinding', 'namespaced', ...role])
    expect({
      byName: await counts(site.kubeconfig),
      withNamespace: await counts(site.kubeconfig, {}, { namespace: 'argocd' }),
      wrongNamespace: await counts(site.kubeconfig, {}, { namespace: site.name }),
      otherTenant: await counts(site.kubeconfig, { namespace: 'other' }),
      otherStack: await counts(site.kubeconfig, { name: 'other' }),
      namespacedInstall: await counts(await site.kubeconfigFor(site.name, 'namespaced')),
      remoteArgoCd: await counts((await sharedCluster()).kubeconfig),
    }).toEqual({
      byName: true,
      withNamespace: true,
      wrongNamespace: false,
      otherTenant: false,
      otherStack: false,
      namespacedInstall: false,
      remoteArgoCd: false,
    })
  })

  test('one commit gives one update across distant waves and a failed sync', async ({ app, site }) => {
    await stopBetweenWaves(app, site)
    await sleep(GAP_MILLIS)
    await failSync(app, site)
    await site.untilOutput('web', 'old old old')
    await app.push({ 'slow.json': null })
    await site.untilOutput('web', 'new new new')
    expect(await operationsOf(site, 'web')).toEqual(ONE_UPDATE)
    expect(outputsOf(site, 'web')).toEqual(['old old old', 'new new new'])
  })

  test('half of one commit is applied neither after a restart nor by its revert', async ({
    app,
    suite,
    site,
    onTestFinished,
  }) => {
    // The file's operator does not run this namespace.
    const own = new Namespace(site.kubeconfig, `${site.name}-own`)
    await suite.cluster.kubectl(['create', 'namespace', own.name])
    const start = () => startOperator({ cluster: suite.cluster, namespaces: [own], args: ['--settle-time=1s'] })
    let operator = await start()
    onTestFinished(async () => void (await operator.kill()))
    await app.deployTo(own)
    await stopBetweenWaves(app, own)
    await failSync(app, own)
    await operator.stop()
    operator = await start()
    await untilWarned(own, 2)
    const { revision } = (await own.waitFor('hs', 'web', (stack) => ready(stack).status === 'True')).status
    expect(revision.desired).toBe(revision.applied)
    await app.revert()
    await app.untilSynced()
    const { status }: KubeObject = await own.get('hs', 'web')
    expect([status.outputs.value, await operationsOf(own, 'web')]).toEqual(['old old old', ['CREATE_IN_PROGRESS']])
  })

  test('a sync that fails before the later wave stalls the stack until another reaches it', async ({ app, site }) => {
    const commit = (value: string) => ({ ...web(value, 2), ...stackWithMaps('hasty', value, { stack: 0, maps: 2 }) })
    const allowRetries = (retries: number | undefined) => Object.assign(app, { retries }).deployTo(site)
    await app.push({ ...commit('old'), ...filesOf(heatStack('dependent', { ...ECHO, dependsOn: [{ name: 'web' }] })) })
    await app.untilSynced()
    for (const name of ['web', 'hasty']) await site.untilOutput(name, 'old old old')
    await allowRetries(0)
    const broken = heatStack('broken', testResource({ fail: true }), { annotations: wave(1) })
    await app.push({ ...commit('new'), ...filesOf(broken) })
    await app.untilSyncFailed()
    await app.untilHealth('web', 'Degraded', /^WaitingForSync: .*ConfigMap\/web-template \(wave 2\).*wave 0.*retry/)
    await app.untilHealth('dependent', 'Degraded', /^DependencyNotReady: .*"web".*web-template/)

    await site.until('hasty', 'WaitingForSync', isStalled)
    await site.request('hasty', 'retry')
    await site.untilOutput('hasty', 'new old old')

    // Argo CD cannot compare this commit, so it calls no object OutOfSync.
    await app.push({ 'broken.json': '{' })
    await sleep(3000)
    await site.until('web', 'WaitingForSync', isStalled)

    await allowRetries(undefined)
    await app.push({ 'broken.json': null })
    await app.untilSynced()
    await site.untilOutput('web', 'new new new')
    expect(await operationsOf(site, 'web')).toEqual(ONE_UPDATE)
    expect(outputsOf(site, 'web')).toEqual(['old old old', 'new new new'])
  })

  test('retry ends either wait for a running sync, and applies what is in the cluster', async ({ app, site }) => {
    const commit = (value: string) => ({
      ...stackWithMaps('first', value, { stack: -1, maps: 1 }),
      ...stackWithMaps('last', value, { stack: 1, maps: -1 }),
    })
    await app.push(commit('old'))
    await app.untilSynced()
    for (const name of ['first', 'last']) await site.untilOutput(name, 'old old old')
    await app.push({ ...commit('new'), ...filesOf(heatStack('slow', ENDLESS)) })
    await app.untilHealth('slow', 'Progressing', /./)
    await site.until('first', 'WaitingForSync')
    await site.untilOutput('last', 'old old old')
    for (const name of ['first', 'last']) await site.request(name, 'retry')
    await site.untilOutput('first', 'new old old')
    await site.untilOutput('last', 'old new new')
  })

  test('a Degraded stack lets one commit reach the later wave that fixes it', async ({ app, site }) => {
    await app.push(web('old', 1, 'not a template'))
    await app.untilSynced('Degraded')
    await site.until('web', 'Invalid')
    await app.push(web('old', 1))
    await app.untilSynced()
    await site.untilOutput('web', 'old old old')
  })
}

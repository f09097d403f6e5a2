import { setTimeout as sleep } from 'node:timers/promises'
import { expect } from 'vitest'
import { STALL_MILLIS } from '../../../../src/controller/reconcile/stall-timer.ts'
import type { Application } from '../../../../testbed/argocd/application.ts'
import { api, testCloud } from '../../../../testbed/cloud/cloud.ts'
import type { KubeObject } from '../../../../testbed/cluster/kubernetes.ts'
import { configMap, credentials, heatStack, type Site } from '../../harness.ts'
import { ECHO } from './situations.ts'
import { type ArgoCdTest, filesOf, PRUNE_LAST, warnings, wave } from './suite.ts'

const isDeleting = ({ metadata }: KubeObject) => metadata.deletionTimestamp
const POST_SYNC = { 'argocd.argoproj.io/hook': 'PostSync' }
const NEEDS_NET = { dependsOn: [{ name: 'net' }] }

/** The second stack of an Application. Each commit changes its value, which shows whether the commit was applied. */
function web(value: string, waves: boolean, more = {}) {
  return heatStack('web', { ...ECHO, parameters: { value }, ...more }, { annotations: waves ? wave(1) : {} })
}

async function pruneNet(app: Application, site: Site, reason: string): Promise<void> {
  await app.push({ 'net.json': null })
  await site.until('net', reason, isDeleting)
}

/** Keeps the site's network from being deleted, until the returned function is called. */
async function addForeignPort(site: Site): Promise<() => Promise<unknown>> {
  const neutron = api((await testCloud()).cloud, 'network')
  const { port }: KubeObject = await neutron.post(['ports'], { port: { network_id: (await site.networks())[0]! } })
  return () => neutron.delete(['ports', port.id])
}

async function retryDelete(app: Application, site: Site): Promise<void> {
  await app.runAction('net', 'retry').catch(async (error: unknown) => {
    // Its own next try may have come first.
    if (await site.get('hs', 'net')) throw error
  })
}

export function pruneTests(test: ArgoCdTest): void {
  for (const waves of [false, true]) {
    const how = waves ? 'with waves and PruneLast' : 'as in the example'
    const build = async (app: Application, site: Site, webSpec = {}) => {
      app.syncOptions = waves ? PRUNE_LAST : undefined
      await app.push(filesOf(credentials(), site.networkStack(), web('one', waves, webSpec)))
      await app.untilSynced()
    }

    test(`${how}, a commit ends the prune of a stack that another refers to`, async ({ app, site }) => {
      await build(app, site, NEEDS_NET)
      await pruneNet(app, site, 'DependencyNotReady')
      await app.push(filesOf(web('two', waves)))
      await site.untilOutput('web', 'two')
      await app.untilSynced()
      expect(await site.networks()).toEqual([])
    })

    test(`${how}, a commit takes back a stack whose prune waits`, async ({ app, site }) => {
      await build(app, site, NEEDS_NET)
      const ids = await site.networks()
      await pruneNet(app, site, 'DependencyNotReady')
      const annotations = { 'heatstack.dev/force-delete': 'take-back' }
      await app.push(filesOf(heatStack('net', site.networkStack({ deletionPolicy: 'Abandon' }).spec, { annotations })))
      const { status } = await site.until('net', 'Succeeded', (stack) => !isDeleting(stack))
      await app.untilSynced()
      expect([[status.outputs.value], await site.networks()]).toEqual([ids, ids])
    })

    test(`${how}, commits are synced while a pruned stack fails to delete`, async ({ app, site }) => {
      await build(app, site)
      const removePort = await addForeignPort(site)
      await pruneNet(app, site, 'ProgressingWithRetry')
      await app.push(filesOf(web('two', waves)))
      await site.untilOutput('web', 'two')
      await removePort()
      await retryDelete(app, site)
      await app.untilSynced()
      expect(await site.networks()).toEqual([])
    })

    test(`${how}, a commit ends the prune of a paused stack`, async ({ app, site }) => {
      await build(app, site)
      const { uid } = (await site.get('hs', 'net')).metadata
      await app.push(filesOf(site.networkStack({ paused: true })))
      await site.until('net', 'Paused')
      await pruneNet(app, site, 'Paused')
      await app.push(filesOf(web('two', waves)))
      await site.untilOutput('web', 'two')
      // Unpaused, the delete goes on. Git has the stack again, so Argo CD then creates it anew.
      await app.push(filesOf(site.networkStack({ paused: false })))
      const { status } = await site.until('net', 'Succeeded', ({ metadata }) => metadata.uid !== uid)
      await app.untilSynced()
      expect(await site.networks()).toEqual([status.outputs.value])
    })
  }

  test('a commit takes back a pruned stack that is paused', async ({ app, site }) => {
    await app.push(filesOf(credentials(), site.networkStack()))
    await app.untilSynced()
    const { metadata, status } = await site.until('net', 'Succeeded')
    await app.push(filesOf(site.networkStack({ paused: true })))
    await site.until('net', 'Paused')
    await pruneNet(app, site, 'Paused')
    await app.push(filesOf(site.networkStack({ paused: false, deletionPolicy: 'Abandon' })))
    await site.until('net', 'Succeeded', (stack) => stack.metadata.uid !== metadata.uid)
    expect(await site.networks()).toEqual([status.outputs.value])
  })

  test('a commit takes back a pruned stack that fails to delete', async ({ app, site }) => {
    await app.push(filesOf(credentials(), site.networkStack()))
    await app.untilSynced()
    const { metadata, status } = await site.until('net', 'Succeeded')
    const removePort = await addForeignPort(site)
    await pruneNet(app, site, 'ProgressingWithRetry')
    await app.push(filesOf(site.networkStack({ deletionPolicy: 'Abandon' })))
    await site.until('net', 'Succeeded', (stack) => stack.metadata.uid !== metadata.uid)
    expect(await site.networks()).toEqual([status.outputs.value])
    await removePort()
  })

  stalledDeleteTests(test)
}

function untilSyncWaits(app: Application, what: string): Promise<KubeObject> {
  return app.until(({ operationState }) => operationState.message === `waiting for ${what} heatstack.dev/HeatStack/net`)
}

/** Argo CD does not ask the health check about an object that is being deleted, and waits until it is gone. */
function stalledDeleteTests(test: ArgoCdTest): void {
  const pruneFailing = async (app: Application, site: Site) => {
    await app.push(filesOf(credentials(), site.networkStack(), web('one', true)))
    await app.untilSynced()
    const removePort = await addForeignPort(site)
    await pruneNet(app, site, 'ProgressingWithRetry')
    return removePort
  }

  test('a stalled delete that holds up a commit is abandoned, and taken back from Git', async ({ app, site }) => {
    const removePort = await pruneFailing(app, site)
    const ids = await site.networks()
    await untilSyncWaits(app, 'deletion of')
    await app.push(filesOf(web('two', true)))
    await app.untilSynced()
    await site.untilOutput('web', 'two')
    expect(await warnings(site, 'Abandoned')).toEqual([
      expect.stringMatching(new RegExp(`keeps Argo CD from syncing a commit .*Deleting failed.*left .*${ids[0]}`)),
    ])
    expect(await site.list('secrets', '-l', 'heatstack.dev/abandoned')).toHaveLength(1)

    await app.push(filesOf(site.networkStack()))
    const { status } = await site.until('net', 'Succeeded')
    expect([[status.outputs.value], await site.networks()]).toEqual([ids, ids])
    await removePort()
  })

  test('a stalled delete goes on trying while the waiting sync has nothing to change', async ({ app, site }) => {
    const removePort = await pruneFailing(app, site)
    await app.push({ 'README.md': 'This commit changes no object.' })
    await untilSyncWaits(app, 'deletion of')
    await sleep(STALL_MILLIS + 5000)
    await site.until('net', 'ProgressingWithRetry', isDeleting)
    await removePort()
    await retryDelete(app, site)
    await app.untilSynced()
    expect([await site.networks(), await warnings(site, 'Abandoned')]).toEqual([[], []])
  })

  test('with waves, a plain revert takes back a stack whose stalled delete it waits for', async ({ app, site }) => {
    app.syncOptions = PRUNE_LAST
    await app.push(filesOf(credentials(), site.networkStack(), web('one', true, NEEDS_NET)))
    await app.untilSynced()
    const ids = await site.networks()
    await app.push({ 'net.json': null })
    await site.until('net', 'DependencyNotReady', isDeleting)
    await app.push(filesOf(site.networkStack(), web('two', true, NEEDS_NET)))
    await untilSyncWaits(app, 'healthy state of')
    await app.untilSynced()
    await site.untilOutput('web', 'two')
    const { status } = await site.until('net', 'Succeeded', (stack) => !isDeleting(stack))
    expect([[status.outputs.value], await site.networks()]).toEqual([ids, ids])
  })

  test('a paused stack whose stalled delete comes before a PostSync hook gives way', async ({ app, site }) => {
    const hook = { ...configMap('hook', {}), metadata: { name: 'hook', annotations: POST_SYNC } }
    await app.push(filesOf(credentials(), site.networkStack(), web('one', false)))
    await app.untilSynced()
    await app.push(filesOf(site.networkStack({ paused: true })))
    await site.until('net', 'Paused')
    await app.push({ ...filesOf(hook), 'net.json': null })
    await untilSyncWaits(app, 'deletion of')
    await app.push(filesOf(web('two', false)))
    await app.untilSynced()
    await site.untilOutput('web', 'two')
    expect(await warnings(site, 'Abandoned')).toEqual([expect.stringContaining('Paused: spec.paused is set')])
    expect(await site.networks()).toHaveLength(1)
  })
}

import { describe, expect, vi } from 'vitest'
import { KubeClient } from '../../src/kube/client.ts'
import { loadKubeconfig } from '../../src/kube/kubeconfig/load.ts'
import { readStoredStack } from '../../src/store/read-stack.ts'
import type { KubeObject } from '../../testbed/cluster/kubernetes.ts'
import { CLOUD, credentials, endToEnd, PATIENCE, ready, type Site } from './harness.ts'

const test = endToEnd({ sites: 13 })

const NO_FINALIZERS = ['--type=merge', '-p', '{"metadata":{"finalizers":null}}']

/** Paused, the operator starts no delete in the moment between the two commands. */
async function removeByForce(site: Site) {
  await site.patch('net', { spec: { paused: true } })
  await site.kubectl(['delete', 'hs', 'net', '--wait=false'])
  await site.kubectl(['patch', 'hs', 'net', ...NO_FINALIZERS])
  await site.waitForGone('hs', 'net')
}

/** Gives what a backup would hold. */
async function loseState(site: Site): Promise<KubeObject> {
  const [state] = await site.state()
  const { name, labels, annotations, finalizers } = state.metadata
  await site.kubectl(['patch', 'secret', name, ...NO_FINALIZERS])
  await site.kubectl(['delete', 'secret', name])
  return { ...state, metadata: { name, labels, annotations, finalizers } }
}

async function restoreFromBackup(site: Site) {
  await removeByForce(site)
  await site.apply(await loseState(site), site.networkStack())
  return site.until('net', 'StateRestored')
}

describe.concurrent('nothing is lost or destroyed by accident', () => {
  test('when the namespace is deleted with a live stack and its credentials in it', async ({ site, suite }) => {
    await site.buildNetwork({ outputsTo: { secret: 'out' } })
    await suite.cluster.kubectl(['delete', 'namespace', site.name, '--timeout=100s'])
    expect(await site.networks()).toEqual([])
  })

  test('when a document of the state is damaged', async ({ site, suite, onTestFinished }) => {
    const id = await site.buildNetwork({ tags: ['prod'] })
    const client = new KubeClient(loadKubeconfig({ kubeconfig: suite.cluster.kubeconfig }))
    onTestFinished(() => client.close())
    await site.request('net', 'check', 'before')
    await site.until('net', 'Succeeded', ({ status }) => status.requests?.check)
    const state = await readStoredStack(client, { namespace: site.name, name: 'net' })
    if (state.kind !== 'readable') throw new Error(state.message)
    expect(state.stack.summary().tags).toEqual(['prod'])
    await state.store.write(new Map([['outputs', '{}']]))
    await site.request('net', 'retry', 'after')
    expect(ready(await site.until('net', 'StateLost')).message).toContain('"outputs" document is damaged')
    await site.kubectl(['delete', 'hs', 'net', '--wait=false'])
    await site.request('net', 'force-delete', 'now')
    await site.waitForGone('hs', 'net')
    expect([await site.networks(), await site.state()]).toEqual([[id], []])
    const lines = () => suite.operator.logs().split('\n')
    await vi.waitFor(() => {
      expect(lines().filter((line) => line.includes('state that cannot be read') && line.includes(id))).toHaveLength(1)
    }, PATIENCE)
  })

  test('when the credentials and the state are deleted before the stack', async ({ site }) => {
    await site.buildNetwork()
    await site.kubectl(['delete', 'secrets', '--all', '--wait=false'])
    await site.until('net', 'SourceNotReady')
    await site.kubectl(['delete', 'hs', 'net', '--timeout=90s'])
    expect([await site.networks(), await site.list('secrets')]).toEqual([[], []])
  })

  test('in a foreground delete', async ({ site }) => {
    await site.buildNetwork({ outputsTo: { secret: 'out' } })
    await site.kubectl(['delete', 'hs', 'net', '--cascade=foreground', '--timeout=100s'])
    expect(await site.networks()).toEqual([])
    expect((await site.list('secrets')).map(({ metadata }) => metadata.name)).toEqual(['openstack'])
  })

  test('when the finalizer is removed by force and the manifest applied again', async ({ site }) => {
    const outputsTo = { configMap: 'out' }
    const id = await site.buildNetwork({ outputsTo })
    const { stackId } = (await site.get('hs', 'net')).status
    await removeByForce(site)
    await vi.waitFor(
      async () => expect(await site.list('secrets', '-l', 'heatstack.dev/abandoned')).toHaveLength(1),
      PATIENCE,
    )
    expect(await site.buildNetwork({ outputsTo })).toBe(id)
    const { metadata, status } = await site.get('hs', 'net')
    expect([status.stackId, await site.networks()]).toEqual([stackId, [id]])
    await site.waitFor('configmap', 'out', (out) => out.metadata.ownerReferences[0].uid === metadata.uid)
  })

  test('when kubectl replace strips the finalizer', async ({ site }) => {
    await site.buildNetwork()
    await site.kubectl(['replace', '-f', '-'], { input: JSON.stringify(site.networkStack()) })
    await site.waitFor('hs', 'net', ({ metadata }) => metadata.finalizers?.includes('heatstack.dev/stack'))
    await site.kubectl(['delete', 'hs', 'net', '--timeout=90s'])
    expect(await site.networks()).toEqual([])
  })

  test('when state with no HeatStack is deleted: its ids are logged', async ({ expect, site, suite }) => {
    const id = await site.buildNetwork()
    await removeByForce(site)
    await site.kubectl(['delete', 'secrets', '--all', '--timeout=90s'])
    await expect.poll(() => suite.operator.logs(), PATIENCE).toMatch(new RegExp(`${id}.*releasing deleted state`))
    expect(await site.networks()).toEqual([id])
  })

  test('when a restored copy is deleted: it is abandoned', async ({ site }) => {
    const id = await site.buildNetwork()
    expect((await restoreFromBackup(site)).status.outputs.value).toBe(id)
    await site.kubectl(['delete', 'hs', 'net', '--timeout=90s'])
    expect([await site.networks(), (await site.state()).length]).toEqual([[id], 1])
  })

  test('when a restored copy is claimed: it is read-only until then', async ({ site }) => {
    const id = await site.buildNetwork()
    const stack = await restoreFromBackup(site)
    expect(ready(stack).message).toContain(`heatstack.dev/claim=${stack.metadata.uid}`)
    const state = await site.state()
    await site.request('net', 'claim', 'some-other-uid')
    await site.until('net', 'StateRestored', ({ status }) => status.requests?.claim.result === 'Refused')
    expect(await site.state()).toEqual(state)
    await site.request('net', 'claim', stack.metadata.uid)
    expect((await site.untilOutput('net', id)).status.requests.claim.result).toBe('Accepted')
    await site.kubectl(['delete', 'hs', 'net', '--timeout=90s'])
    expect(await site.networks()).toEqual([])
  })

  test('when an older backup is restored under a claim that has been used', async ({ site }) => {
    const id = await site.buildNetwork()
    const { uid } = (await restoreFromBackup(site)).metadata
    await site.request('net', 'claim', uid)
    await site.untilOutput('net', id)
    await site.apply(await loseState(site))
    const { status } = await site.until('net', 'StateRestored')
    expect(status.requests.claim.message).toContain('remove the annotation and set it again')
    await site.kubectl(['annotate', 'hs', 'net', 'heatstack.dev/claim-'])
    await site.request('net', 'claim', uid)
    await site.untilOutput('net', id)
  })

  test('when the state is lost: nothing is created again', async ({ site }) => {
    const id = await site.buildNetwork()
    const backup = await loseState(site)
    await site.patch('net', { spec: { timeout: '5m' } })
    expect((await site.until('net', 'StateLost')).status.outputs.value).toBe(id)
    expect([await site.networks(), await site.state()]).toEqual([[id], []])
    await site.apply(backup)
    await site.until('net', 'StateRestored')
  })

  test('when the state is lost and the stack is claimed: it takes its objects back', async ({ site }) => {
    const id = await site.buildNetwork()
    await loseState(site)
    await site.request('net', 'claim', (await site.until('net', 'StateLost')).metadata.uid)
    await site.untilOutput('net', id)
    await site.kubectl(['delete', 'hs', 'net', '--timeout=90s'])
    expect(await site.networks()).toEqual([])
  })

  test('when the stack is pointed at another project: even a delete waits', async ({ site }) => {
    const id = await site.buildNetwork()
    await site.apply(credentials(), site.networkStack({ cloud: { ...CLOUD, name: 'other' } }))
    await site.until('net', 'CloudChanged')
    await site.kubectl(['delete', 'hs', 'net', '--wait=false'])
    await site.until('net', 'CloudChanged')
    expect(await site.networks()).toEqual([id])
    await site.patch('net', { spec: { cloud: CLOUD } })
    await site.waitForGone('hs', 'net')
    expect(await site.networks()).toEqual([])
  })
})

import { expect } from 'vitest'
import type { Application } from '../../../../testbed/argocd/application.ts'
import { api, testCloud } from '../../../../testbed/cloud/cloud.ts'
import { type KubeObject, Namespace } from '../../../../testbed/cluster/kubernetes.ts'
import { startOperator } from '../../../../testbed/operator/operator.ts'
import { CLOUD, credentials, heatStack, hot, type Site } from '../../harness.ts'
import { type ArgoCdTest, filesOf } from './suite.ts'

function database({ name }: Site, resource = 'data') {
  const inline = hot({
    resources: { [resource]: { type: 'OS::Cinder::Volume', properties: { name, size: 1 } } },
    outputs: { value: { value: { get_resource: resource } } },
  })
  return { cloud: CLOUD, template: { inline } }
}

async function volumes({ name }: Site): Promise<string[]> {
  const all: KubeObject[] = await api((await testCloud()).cloud, 'volume').list(['volumes', 'detail'], 'volumes')
  return all.filter((volume) => volume.name === name).map(({ id }) => id)
}

/** Gives the volume's id. */
async function build(app: Application, site: Site, more = {}): Promise<string> {
  await app.push(filesOf(credentials(), heatStack('db', { ...database(site), ...more })))
  await app.untilSynced()
  const ids = await volumes(site)
  expect(ids).toHaveLength(1)
  return ids[0]!
}

export function dataTests(test: ArgoCdTest): void {
  test('a commit that would lose data waits, and can be reverted or approved', async ({ app, site }) => {
    const id = await build(app, site)
    await app.push(filesOf(heatStack('db', database(site, 'renamed'))))
    await app.untilHealth('db', 'Degraded', /^AwaitingApproval: .*data/)
    await app.revert()
    await app.untilSynced()
    expect(await volumes(site)).toEqual([id])

    await app.revert()
    const { status } = await site.until('db', 'AwaitingApproval')
    await app.runAction('db', 'approve', { plan: status.plan.id })
    const { outputs } = (await site.until('db', 'Succeeded')).status
    expect(outputs.value).not.toBe(id)
    expect(await volumes(site)).toEqual([outputs.value])
  })

  test('a prune keeps the data without waiting for an approval, and the revert takes it back', async ({
    app,
    site,
  }) => {
    const id = await build(app, site, { requireApproval: 'Destructive' })
    await app.push({ 'db.json': null })
    await app.untilSynced()
    expect([await site.list('hs'), await volumes(site)]).toEqual([[], [id]])
    await app.revert()
    await app.untilSynced()
    await site.untilOutput('db', id)
    expect(await volumes(site)).toEqual([id])
  })

  test('a renamed stack takes its data along', async ({ app, site }) => {
    const id = await build(app, site)
    await app.push({ 'db.json': null, ...filesOf(heatStack('store', { ...database(site), moved: [{ stack: 'db' }] })) })
    await site.untilOutput('store', id)
    await app.untilSynced()
    expect([await site.get('hs', 'db'), await volumes(site)]).toEqual([undefined, [id]])
  })

  test('a new cluster builds nothing twice, and claims what the lost one built', async ({
    app,
    site,
    spareCluster,
    onTestFinished,
  }) => {
    await spareCluster.kubectl(['create', 'namespace', site.name])
    const operator = await startOperator({ cluster: spareCluster })
    onTestFinished(async () => void (await operator.kill()))
    await app.deployTo(new Namespace(spareCluster.kubeconfig, site.name))
    const id = await build(app, site)
    await operator.kill()

    await app.deployTo(site)
    await app.untilHealth('db', 'Degraded', /^StateLost: .*claim/)
    expect(await volumes(site)).toEqual([id])
    await site.request('db', 'claim', (await site.get('hs', 'db')).metadata.uid)
    await site.untilOutput('db', id)
    await app.untilSynced()
    expect(await volumes(site)).toEqual([id])
    // Any earlier, and a retry of this test would have no cluster.
    await spareCluster.stop()
  })
}

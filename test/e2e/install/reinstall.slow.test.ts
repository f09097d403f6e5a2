import { expect, onTestFinished, test } from 'vitest'
import { Namespace, startCluster } from '../../../testbed/cluster/kubernetes.ts'
import { startOperator } from '../../../testbed/operator/operator.ts'
import { api, testCloud } from '../../../testbed/cloud/cloud.ts'
import { CLOUD, credentials, heatStack, hot, ready } from '../harness.ts'

const CRD = 'heatstacks.heatstack.dev'

test(
  'stacks that come back terminating, after a hung CRD was removed by force, lose nothing',
  { timeout: 300_000 },
  async () => {
    const cluster = await startCluster()
    onTestFinished(() => cluster.stop())
    const start = async () => {
      const operator = await startOperator({ cluster })
      onTestFinished(async () => void (await operator.kill()))
      return operator
    }
    const site = new Namespace(cluster.kubeconfig, 'default')
    const inline = hot({
      resources: { net: { type: 'OS::Neutron::Net' } },
      outputs: { id: { value: { get_resource: 'net' } } },
    })
    const build = async () => {
      await site.apply(
        credentials(),
        heatStack('reinstalled', { cloud: CLOUD, template: { inline }, deletionPolicy: 'Delete' }),
      )
      return (await site.waitFor('hs', 'reinstalled', (stack) => ready(stack)?.status === 'True')).status.outputs.id
    }
    const first = await start()
    const id = await build()
    await first.stop()

    await cluster.kubectl(['delete', 'crd', CRD, '--wait=false'])
    await site.waitFor('hs', 'reinstalled', ({ metadata }) => metadata.deletionTimestamp)
    await cluster.kubectl(['patch', 'crd', CRD, '--type=merge', '-p', '{"metadata":{"finalizers":null}}'])
    await cluster.waitForGone('crd', CRD)
    await cluster.kubectl(['apply', '--server-side', '-f', 'crds/heatstacks.yaml'])
    await cluster.waitForCrd(CRD)
    await site.waitFor('hs', 'reinstalled', ({ metadata }) => metadata.deletionTimestamp)

    await start()
    await site.waitForGone('hs', 'reinstalled')
    expect(await api((await testCloud()).cloud, 'network').read('networks', id)).toMatchObject({ id })
    expect(await build()).toBe(id)
    await site.kubectl(['delete', 'hs', 'reinstalled', '--timeout=90s'])
  },
)

import { expect, onTestFinished } from 'vitest'
import { type KubeObject, Namespace, startCluster } from '../../testbed/cluster/kubernetes.ts'
import { follow } from '../packaging/manual.ts'
import { startOperator } from '../../testbed/operator/operator.ts'
import { temporaryFolder } from '../../testbed/process/process.ts'
import { CLOUD, configMap, credentials, endToEnd, heatStack, hot, ready } from './harness.ts'

const test = endToEnd({ sites: 1 })

test("the manual's backup brings a stack back in another cluster, with what it has gained since", async ({
  site,
  suite,
}) => {
  const folder = temporaryFolder('backup')
  onTestFinished(folder.remove)
  const manual = (heading: string, { kubeconfig }: { kubeconfig: string }) =>
    follow('backup.md', heading, {
      cwd: folder.path,
      env: { NS: site.name, KUBECONFIG: kubeconfig, KUBECACHEDIR: folder.path },
    })
  const net = { type: 'OS::Neutron::Net', properties: { name: site.name } }
  const template = (more = {}) => {
    const resources = { net, password: { type: 'OS::Heat::RandomString' }, ...more }
    const outputs = {
      net: { value: { get_resource: 'net' } },
      password: { value: { get_attr: ['password', 'value'] } },
    }
    return configMap('web', { main: hot({ resources, outputs }) })
  }
  const spec = {
    cloud: CLOUD,
    template: { configMapKeyRef: { name: 'web', key: 'main' } },
    outputsTo: { secret: 'out' },
  }
  await site.apply(credentials(), template(), heatStack('web', { ...spec, tags: ['old'] }))
  const { status } = await site.until('web', 'Succeeded')
  await site.request('web', 'mark-unhealthy', 'password')
  await site.until('web', 'Succeeded', (stack) => stack.status.stackStatus === 'UPDATE_COMPLETE')
  const { data } = await site.get('secret', 'out')
  await manual('Back up', site)
  await site.apply(template({ later: net }))
  const grown = await site.until('web', 'Succeeded', (stack) => stack.status.resources.length === 3)
  const later = grown.status.resources.find(({ path }: KubeObject) => path === 'later').physicalId
  await suite.operator.stop()

  const cluster = await startCluster({ controllerManager: true })
  onTestFinished(() => cluster.stop())
  const operator = await startOperator({ cluster })
  onTestFinished(async () => void (await operator.kill()))
  const restored = new Namespace(cluster.kubeconfig, site.name)
  await manual('Restore under GitOps', cluster)
  const sync = (more: object) =>
    restored.kubectl(['apply', '--server-side', '--field-manager=argocd-controller', '-f', '-'], {
      input: JSON.stringify(heatStack('web', { ...spec, ...more })),
    })
  await sync({ tags: ['old'] })
  await restored.waitFor('hs', 'web', (stack) => ready(stack)?.reason === 'StateRestored')
  await sync({})
  expect((await restored.get('hs', 'web')).spec).not.toHaveProperty('tags')
  expect(await restored.list('configmaps')).toEqual([])
  await cluster.kubectl(['delete', 'namespace', site.name, '--timeout=90s'])

  await manual('Restore', cluster)
  await restored.waitFor('hs', 'web', (stack) => ready(stack)?.reason === 'StateRestored')

  await restored.apply(template({ later: net }))
  const adoption = JSON.stringify({ spec: { adopt: { resources: { later } } } })
  await restored.kubectl(['patch', 'hs', 'web', '--type=merge', '-p', adoption])
  await manual('Claim', cluster)
  const claimed = await restored.waitFor('hs', 'web', (stack) => ready(stack).status === 'True')
  expect(claimed.status).toMatchObject({ stackId: status.stackId, outputs: status.outputs })
  expect((await restored.get('secret', 'out')).data).toEqual(data)
  expect((await site.networks()).sort()).toEqual([status.outputs.net, later].sort())
  await restored.kubectl(['delete', 'hs', 'web', '--timeout=90s'])
  expect(await site.networks()).toEqual([])
})

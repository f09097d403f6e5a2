import { expect, test } from 'vitest'
import { sharedCluster } from '../../../testbed/cluster/kubernetes.ts'
import { CHART } from '../../../testbed/operator/chart.ts'
import { HOME, installOnce, kustomized } from '../../../testbed/operator/install.ts'
import { run } from '../../../testbed/process/process.ts'

test('the API server adds nothing to the policies and the FlowSchema, so Argo CD sees no difference', async () => {
  const cluster = await sharedCluster()
  await installOnce(cluster)
  const objects = (await kustomized('deploy')).filter(({ kind }) => /^(ValidatingAdmission|FlowSchema)/.test(kind))
  expect(objects.length).toBeGreaterThan(8)
  const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects })
  const { items } = JSON.parse(await cluster.kubectl(['get', '-f', '-', '-o', 'json'], { input }))
  expect(items.map(({ spec }: { spec: object }) => spec)).toEqual(objects.map(({ spec }) => spec))
})

test('Helm takes over what kubectl has applied, with the flag that the manual names', async () => {
  const cluster = await sharedCluster()
  await installOnce(cluster)
  const args = [
    'install',
    'other',
    CHART,
    `--namespace=${HOME}`,
    `--kubeconfig=${cluster.kubeconfig}`,
    '--dry-run=server',
  ]
  expect((await run('helm', args)).stderr).toContain('invalid ownership metadata')
  expect(await run('helm', [...args, '--take-ownership'])).toMatchObject({ code: 0 })
})

import { afterAll, expect } from 'vitest'
import { type Cluster, startCluster } from '../support/kubernetes.ts'
import { endToEnd, install } from './harness.ts'

// Deleting the CRD would take every other test's stacks with it.
let cluster: Cluster | undefined
afterAll(() => cluster?.stop())
const test = endToEnd({ sites: 1, cluster: async () => (cluster = await startCluster({ controllerManager: false })) })

test("deploy/ gives a Pod that the namespace's restricted profile admits", async ({ suite }) => {
  const own = '--namespace=heatstack-system'
  const [{ spec }] = await suite.cluster.list('deployments', own)
  const submit = (podSpec: object) => {
    const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'operator' }, spec: podSpec }
    return suite.cluster.tryKubectl(['create', own, '--dry-run=server', '-f', '-'], { input: JSON.stringify(pod) })
  }
  expect(await submit(spec.template.spec)).toMatchObject({ code: 0, stderr: '' })
  expect((await submit({ ...spec.template.spec, securityContext: {} })).stderr).toContain('violates PodSecurity')
})

test('deleting the CRD destroys nothing, and the stack is found again after a new install', async ({ site, suite }) => {
  const id = await site.buildNetwork()
  await suite.cluster.kubectl(['delete', 'crd', 'heatstacks.heatstack.dev', '--timeout=90s'])
  expect(await site.networks()).toEqual([id])
  expect(await site.state()).toHaveLength(1)
  await install(suite.cluster)
  await suite.cluster.kubectl(['wait', '--for=condition=Established', 'crd/heatstacks.heatstack.dev'])
  expect(await site.buildNetwork()).toBe(id)
})

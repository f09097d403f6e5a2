import { dirname } from 'node:path'
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { directClient } from '../../../testbed/cluster/faulty-proxy.ts'
import { CHART, CUSTOMISED, HEAT_API, rendered } from '../../../testbed/operator/chart.ts'
import { ACCOUNT, HOME } from '../../../testbed/operator/install.ts'
import { type Cluster, type KubeObject, startCluster } from '../../../testbed/cluster/kubernetes.ts'
import { follow } from '../../packaging/manual.ts'
import { startOperator } from '../../../testbed/operator/operator.ts'
import { outputOf } from '../../../testbed/process/process.ts'
import { credentials, PATIENCE, ready, Site } from '../harness.ts'

vi.setConfig({ testTimeout: 300_000 })

const AT_HOME = `--namespace=${HOME}`
const CRD = 'heatstacks.heatstack.dev'

// Deleting the CRD would take every other test's stacks with it.
let cluster: Cluster
beforeAll(async () => {
  cluster = await startCluster({ controllerManager: true, crds: false })
  for (const name of ['team-a', 'team-b']) await cluster.kubectl(['create', 'namespace', name])
})
afterAll(() => cluster.stop())

const teamA = () => new Site(cluster.kubeconfig, 'team-a', directClient(cluster))
const env = () => ({ KUBECONFIG: cluster.kubeconfig, KUBECACHEDIR: `${dirname(cluster.kubeconfig)}/cache` })
const helm = (...args: string[]) => outputOf('helm', [...args, AT_HOME], { env: env() })
const manual = (heading: string) => follow('install.md', heading, { env: env() })
const apply = (...args: string[]) => cluster.kubectl(['apply', '--warnings-as-errors', ...args])

async function may(verb: string, resource: string, scope: string) {
  const user = `--as=system:serviceaccount:${HOME}:${ACCOUNT}`
  return (await cluster.tryKubectl(['auth', 'can-i', verb, resource, scope, user])).stdout.startsWith('yes')
}

function submitPod(spec: object) {
  const input = JSON.stringify({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'operator' }, spec })
  return cluster.tryKubectl(['create', AT_HOME, '--dry-run=server', '-f', '-'], { input })
}

/** Does the kubelet's part, once the restricted profile has admitted the installed Deployment's Pod. */
async function runInstalled() {
  const [{ spec }] = await cluster.list('deployments', AT_HOME)
  const pod = spec.template.spec
  expect(await submitPod(pod)).toMatchObject({ code: 0, stderr: '' })
  expect((await submitPod({ ...pod, securityContext: {} })).stderr).toContain('violates PodSecurity "restricted')
  await cluster.waitForCrd(CRD)
  await cluster.kubectl(['delete', 'leases', '--all', AT_HOME])
  const operator = await startOperator({
    cluster,
    kubeconfig: await cluster.kubeconfigFor(HOME, pod.serviceAccountName),
    args: pod.containers[0].args.filter((arg: string) => !arg.includes('-address=')),
  })
  onTestFinished(async () => void (await operator.kill()))
  return operator
}

let network: string | undefined

/** Whatever has happened to the install, the stack has the network that it began with, and no other. */
async function expectSameStack(site: Site) {
  await site.apply(credentials(), site.networkStack())
  const token = String(Date.now())
  await site.waitFor('hs', 'net', (stack) => ready(stack)?.status === 'True')
  await site.request('net', 'check', token)
  const { status } = await site.waitFor('hs', 'net', (stack) => stack.status.requests?.check?.value === token)
  network ??= status.outputs.value
  expect([status.outputs.value, await site.networks()]).toEqual([network, [network]])
}

async function expectKept(site: Site) {
  expect(await site.networks()).toEqual([network])
  expect((await site.state()).map(({ metadata }) => metadata.deletionTimestamp)).toEqual([undefined])
}

async function expectConfined() {
  const scopes = ['--namespace=team-a', '--namespace=default', AT_HOME, '--all-namespaces']
  expect(await Promise.all(scopes.map((scope) => may('get', 'secrets', scope)))).toEqual([true, false, false, false])
}

describe('one live stack, through every way to install and uninstall', () => {
  test('kubectl apply -k upgrades the first release, and grants nothing beyond the work', async () => {
    await apply('-f', 'crds', '-f', 'test/fixtures/install/deploy-0.1.0.yaml')
    await apply('-k', 'deploy')
    const operator = await runInstalled()
    await expectSameStack(teamA())
    expect(operator.logs()).not.toMatch(/forbidden|"level":"error"/)
    const beyond = [
      'create pods',
      'create heatstacks',
      'delete heatstacks',
      'list crds',
      'create rolebindings',
      'get leases',
    ]
    const answers = beyond.map((words) => may(...(words.split(' ') as [string, string]), '--namespace=team-a'))
    expect(await Promise.all(answers)).not.toContain(true)
  })

  test('kubectl delete -k destroys nothing, although it takes the roles from under the operator', async () => {
    const [site, operator] = [teamA(), await runInstalled()]
    await expectSameStack(site)
    await cluster.kubectl(['delete', '-k', 'deploy', '--wait=false'])
    await expect
      .poll(() => operator.logs(), PATIENCE)
      .toMatch(/the CRD is being deleted|reconcile failed|lost the lease/)
    await operator.stop()
    await manual('If the uninstall hangs')
    await cluster.waitForGone('crd', CRD)
    await cluster.waitForGone('namespace', HOME)
    await expectKept(site)
  })

  test('kustomize installs for chosen namespaces, and uninstalls as the manual says', async () => {
    await apply('-k', 'examples/namespaced-install')
    await expectConfined()
    const [site, operator] = [teamA(), await runInstalled()]
    await expectSameStack(site)
    expect(operator.logs()).not.toMatch(/forbidden|"level":"error"/)
    await manual('Uninstall with kustomize')
    expect(operator.logs()).toContain('the stack is abandoned and its state kept')
    await expectKept(site)
    await cluster.kubectl(['delete', '-k', 'examples/namespaced-install', '--ignore-not-found'])
  })

  test('helm installs for the cluster, and its uninstall leaves the stack and its admission policy', async () => {
    await manual('Install with Helm')
    expect(await may('list', 'secrets', '--all-namespaces')).toBe(true)
    const [site, operator] = [teamA(), await runInstalled()]
    await expectSameStack(site)
    expect(operator.logs()).not.toMatch(/forbidden|"level":"error"/)
    await manual('Uninstall with Helm')
    await operator.stop()
    expect(await cluster.list('deployments', AT_HOME)).toEqual([])
    expect((await site.get('hs', 'net')).metadata.deletionTimestamp).toBeUndefined()
    const policies = (await rendered()).filter(({ kind }) => kind.startsWith('ValidatingAdmissionPolicy'))
    const kept = await cluster.list('validatingadmissionpolicies,validatingadmissionpolicybindings')
    expect([policies.length > 0, kept.length]).toEqual([true, policies.length])
    await expectKept(site)
  })

  test('helm installs again, upgrades to chosen namespaces, and the stack can still be deleted', async () => {
    await helm('install', 'heatstack-operator', CHART)
    await helm('upgrade', 'heatstack-operator', CHART, '--set=namespaces={team-a,team-b}')
    await expectConfined()
    const [site, operator] = [teamA(), await runInstalled()]
    await expectSameStack(site)
    await site.kubectl(['delete', 'hs', 'net', '--timeout=90s'])
    expect([await site.networks(), await site.state()]).toEqual([[], []])
    expect(operator.logs()).not.toMatch(/forbidden|"level":"error"/)
  })

  test('the API server takes the chart with every value set, and admits its Pods', async () => {
    await apply('-f', 'deploy/namespace.yaml')
    const { service, ingress } = CUSTOMISED.signals
    const values = { ...CUSTOMISED, heatApi: { ...HEAT_API, service, ingress } }
    const items = (await rendered(values, 'blue')).filter(({ metadata }) => metadata.name.startsWith('blue'))
    const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items })
    await cluster.kubectl(['create', '--warnings-as-errors', '-f', '-'], { input })
    const pods = items.filter(({ kind }) => kind === 'Deployment').map(({ spec }: KubeObject) => spec.template.spec)
    expect(await Promise.all(pods.map(submitPod))).toMatchObject([{ code: 0 }, { code: 0 }, { code: 0 }])
  })
})

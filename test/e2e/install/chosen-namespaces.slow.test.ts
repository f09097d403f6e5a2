import { expect, onTestFinished } from 'vitest'
import { stackUrl } from '../../../src/signals/address.ts'
import { HOME } from '../../../testbed/operator/install.ts'
import type { Namespace } from '../../../testbed/cluster/kubernetes.ts'
import { startOperator } from '../../../testbed/operator/operator.ts'
import { freePort } from '../../../testbed/process/process.ts'
import { echo, endToEnd, heatStack, PATIENCE, type Suite } from '../harness.ts'
import { Scrape } from '../scrape.ts'

const test = endToEnd({ sites: 2, shareOperator: false })

const bind = (site: Namespace, account: string) =>
  site.kubectl([
    'create',
    'rolebinding',
    'ours',
    '--clusterrole=heatstack-operator',
    `--serviceaccount=${HOME}:${account}`,
  ])

/** An operator that has rights in the first site alone, and is told to watch them all. */
async function startConfined({ cluster }: Suite, sites: Namespace[], ...args: string[]) {
  const account = sites[0]!.name
  await cluster.kubectl(['create', 'serviceaccount', account, `--namespace=${HOME}`])
  const crdReader = ['--clusterrole=heatstack-operator-crd-reader', `--serviceaccount=${HOME}:${account}`]
  await cluster.kubectl(['create', 'clusterrolebinding', account, ...crdReader])
  await bind(sites[0]!, account)
  const kubeconfig = await cluster.kubeconfigFor(HOME, account)
  const operator = await startOperator({ cluster, kubeconfig, namespaces: sites, args })
  onTestFinished(async () => void (await operator.kill()))
  return operator
}

test('a namespace that cannot be listed stops no other, is counted, and starts once it can be', async ({
  site,
  suite,
}) => {
  const otherSite = await suite.cluster.namespace()
  const stack = heatStack('web', { template: { inline: echo() }, parameters: { value: 'a' } })
  await Promise.all([site.apply(stack), otherSite.apply(stack)])
  const address = `127.0.0.1:${await freePort()}`
  const operator = await startConfined(suite, [site, otherSite], `--signal-address=${address}`)
  const unwatched = async () => (await Scrape.of(operator)).sum('heatstack_unwatched_namespaces')
  const signal = async ({ name }: Namespace) =>
    (await fetch(`${stackUrl(`http://${address}`, { namespace: name, name: 'web' })}/${'0'.repeat(64)}`)).status
  await site.untilOutput('web', 'a')
  expect([await unwatched(), await signal(site), await signal(otherSite)]).toEqual([1, 404, 503])

  await bind(otherSite, site.name)
  await otherSite.waitFor('hs', 'web', ({ status }) => status.outputs?.value === 'a')
  await expect.poll(unwatched, PATIENCE).toBe(0)
  await expect.poll(() => signal(otherSite), PATIENCE).toBe(404)
})

test("a deleted namespace keeps the operator's RoleBinding until its stacks are deleted", async ({ site, suite }) => {
  const operator = await startConfined(suite, [site])
  await site.buildNetwork()
  await site.kubectl(['create', 'rolebinding', 'revoked', '--clusterrole=heatstack-view', '--user=someone'])
  operator.signal('SIGSTOP')
  await site.kubectl(['delete', 'namespace', site.name, '--wait=false'])
  await suite.cluster.waitFor('namespace', site.name, ({ status }) =>
    JSON.stringify(status).includes('heatstack.dev/stack'),
  )
  await site.kubectl(['delete', 'rolebinding', 'revoked'])
  expect(await site.list('rolebindings')).toMatchObject([{ metadata: { name: 'ours' } }])
  operator.signal('SIGCONT')
  await suite.cluster.waitForGone('namespace', site.name)
  expect(await site.networks()).toEqual([])
})

import { expect, test } from 'vitest'
import { sharedCluster } from '../../../testbed/cluster/kubernetes.ts'
import { runPlugin } from '../../unit/cli/built.ts'
import { folderOf, HEAD } from '../../unit/cli/plugin.ts'
import { credentials, heatStack } from '../harness.ts'

const TEMPLATE = `${HEAD}resources:\n  net: {type: OS::Neutron::Net}\noutputs:\n  id: {value: {get_resource: net}}\n`

/** No operator watches the namespace. */
async function newNamespace() {
  const namespace = await (await sharedCluster()).namespace()
  const options = { cwd: folderOf({ 'net.yaml': TEMPLATE }), env: { KUBECONFIG: namespace.kubeconfig } }
  return { namespace, heat: (command: string) => runPlugin([...command.split(' '), '-n', namespace.name], options) }
}

test('a stack that no operator has seen says so, and why it has no outputs', async () => {
  const { namespace, heat } = await newNamespace()
  await namespace.apply(JSON.stringify(heatStack('web', { template: { inline: TEMPLATE } })))
  expect((await heat('list')).stdout).toMatch(/^web +Unseen /m)
  expect((await heat('show web')).stdout).toMatch(/^state: +Unseen\nreason: +No operator has taken up/m)
  expect(await heat('output show web id')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('web has no outputs yet, because no create or update of it has completed'),
  })
})

test("a misspelt cloud's name is not blamed on the Secret alone", async () => {
  const { namespace, heat } = await newNamespace()
  await namespace.apply(JSON.stringify(credentials()))
  const { stdout, stderr } = await heat('plan web -t net.yaml --cloud-secret openstack --cloud dmeo')
  expect(stdout + stderr).toMatch(/no cloud "dmeo"; it has [\w, -]+\. Correct spec\.cloud, or the Secret that it names/)
})

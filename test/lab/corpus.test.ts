import { randomUUID } from 'node:crypto'
import { basename } from 'node:path'
import { afterAll, beforeAll, describe, test } from 'vitest'
import { heatStackFor } from '../../src/client/spec/manifest.ts'
import { ABSENT, entries, type Entry, openCorpus } from '../conformance/corpus/corpus.ts'
import { heatStack, hot, ready, secret } from '../e2e/harness.ts'
import { StackWatch } from '../conformance/lifecycle/stack-watch.ts'
import { NEVER, testCloud } from '../../testbed/cloud/cloud.ts'
import { type Namespace, sharedCluster } from '../../testbed/cluster/kubernetes.ts'
import { startOperator } from '../../testbed/operator/operator.ts'
import { freePort } from '../../testbed/process/process.ts'
import { emptyProject } from './empty-project.ts'

/** Some templates use fixed names and addresses, so each project holds one at a time. */
const PROJECTS = [0, 1, 2]
const STEP_MILLIS = 280_000

/** What the corpus's README says that a project needs. */
const SEED = hot({
  resources: {
    key: { type: 'OS::Nova::KeyPair', properties: { name: 'lab-key' } },
    net: { type: 'OS::Neutron::Net', properties: { name: 'private' } },
    subnet: { type: 'OS::Neutron::Subnet', properties: { network: { get_resource: 'net' }, cidr: '10.0.0.0/20' } },
    router: { type: 'OS::Neutron::Router', properties: { external_gateway_info: { network: 'public' } } },
    link: {
      type: 'OS::Neutron::RouterInterface',
      properties: { router: { get_resource: 'router' }, subnet: { get_resource: 'subnet' } },
    },
  },
  outputs: {
    'network:private': { value: { get_resource: 'net' } },
    'subnet:private': { value: { get_resource: 'subnet' } },
  },
})

/** Heat names a nested template by its whole path, and a scaling group's members at random. */
function listed(resources: readonly { path: string; type: string }[]): string[] {
  const groups = resources.filter(({ type }) => type.endsWith('::AutoScalingGroup')).map(({ path }) => path)
  const anonymous = (path: string) =>
    path
      .split('/')
      .map((name, index, all) => (groups.includes(all.slice(0, index).join('/')) ? '*' : name))
      .join('/')
  return resources.map(({ path, type }) => `${anonymous(path)} ${basename(type)}`).toSorted()
}

/** A namespace whose Secret `cloud` leads to a seeded project. */
async function openSite(namespace: Namespace) {
  const project = await emptyProject(`corpus-${randomUUID().slice(0, 8)}`)
  const watch = new StackWatch(namespace)
  const create = async (name: string, spec: Parameters<typeof heatStack>[1]) => {
    await namespace.apply(heatStack(name, { ...spec, cloud: { secretRef: { name: 'cloud' } } }))
    const stack = await watch.until(
      name,
      ({ status }) => status?.conditions?.every(({ type }) => type !== 'Reconciling') === true,
      STEP_MILLIS,
    )
    return stack!.status!
  }
  const remove = async (name: string) => {
    await namespace.kubectl(['delete', 'hs', name, '--wait=false'])
    await watch.until(name, () => false, STEP_MILLIS)
  }
  await namespace.apply(secret('cloud', project.variables))
  const { outputs: seeded = {} } = await create('seed', { template: { inline: SEED } })
  const { connection } = await testCloud()
  const ids: Record<string, unknown> = {
    'network:public': await connection.lookup('neutron.network', 'public', NEVER),
    'image:cirros': await connection.lookup('glance.image', 'cirros', NEVER),
    ...seeded,
  }
  const close = async () => {
    await remove('seed').finally(() => watch.stop())
    await project.remove()
  }
  const withIds = (parameters: object) =>
    JSON.parse(JSON.stringify(parameters).replaceAll(/\$\{(.*?)\}/g, (_, name) => String(ids[name])))
  return { create, remove, close, withIds }
}

test('the corpus is there to be deployed', ({ expect, skip }) => {
  skip(ABSENT !== '', ABSENT)
  expect(entries.filter(({ deploy }) => deploy)).not.toEqual([])
})

describe.skipIf(ABSENT)("the corpus deploys unchanged, with Heat's resources and outputs", () => {
  const deployable = entries.filter((entry): entry is Required<Entry> => entry.deploy !== undefined)
  let corpus: ReturnType<typeof openCorpus>
  let namespaces: Namespace[]

  beforeAll(async () => {
    corpus = openCorpus()
    const cluster = await sharedCluster()
    namespaces = await Promise.all(PROJECTS.map(() => cluster.namespace()))
    const address = `127.0.0.1:${await freePort()}`
    const args = [`--signal-address=${address}`, `--signal-url=http://${address}`]
    const operator = await startOperator({ cluster, namespaces, args })
    return async () => {
      corpus.remove()
      await operator.stop()
    }
  })

  describe.concurrent.for(PROJECTS)('in project %i', (project) => {
    let site: Awaited<ReturnType<typeof openSite>>
    beforeAll(async () => void (site = await openSite(namespaces[project]!)))
    afterAll(() => site.close())

    for (const [index, entry] of deployable.entries()) {
      if (index % PROJECTS.length !== project) continue
      test(entry.path, { concurrent: false }, async ({ expect, onTestFinished }) => {
        const name = `stack-${index}`
        const { parameters, resources, outputs, outputs_in_error: failing = [] } = entry.deploy
        const { spec } = heatStackFor(name, await corpus.inputOf(entry), {})
        onTestFinished(() => site.remove(name))
        const status = await site.create(name, { ...spec, parameters: site.withIds(parameters) })
        expect(ready({ status }), ready({ status }).message).toMatchObject({ status: 'True' })
        expect(listed(status.resources ?? [])).toEqual(listed(resources))
        expect(Object.keys({ ...status.outputs, ...status.outputErrors }).toSorted()).toEqual(outputs.toSorted())
        expect(Object.keys(status.outputErrors ?? {}).toSorted()).toEqual(failing.toSorted())
      })
    }
  })
})

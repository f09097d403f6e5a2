import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { KubeConfig } from '@kubernetes/client-node'
import { expect, onTestFinished, test } from 'vitest'
import { KubeClient } from '../../../src/kube/client.ts'
import { loadState } from '../../../src/store/load.ts'
import { STATE_FORMAT } from '../../../src/engine/model/state-store.ts'
import { readState } from '../../../src/engine/state/state.ts'
import { startSimulator } from '../../../testbed/simulator/index.ts'
import { api, testClouds } from '../../../testbed/cloud/cloud.ts'
import { Harness, inputOf, MemoryStore } from '../../../testbed/engine/engine.ts'
import { everyCoreType } from '../../../testbed/cloud/every-core-type.ts'
import { sharedCluster } from '../../../testbed/cluster/kubernetes.ts'

const FOLDER = new URL('../../fixtures/state/', import.meta.url)
const fixtures = readdirSync(FOLDER).filter((name) => name.endsWith('.json'))

/** Local resources with every kind of value, in a group too, beside one of each core cloud type. */
function template(edition: number, broken: boolean) {
  const core = everyCoreType('fixture', { userData: `edition ${edition}`, edition, broken })
  const member = {
    type: 'OS::Heat::Value',
    properties: { value: ['%index%', edition, 0.5, null, { é: true }, 'long '.repeat(300)] },
  }
  const resources = {
    ...core.resources,
    password: { type: 'OS::Heat::RandomString' },
    'odd,name': { type: 'OS::Heat::ResourceGroup', properties: { count: 2, resource_def: member } },
  }
  const outputs = {
    password: { value: { get_attr: ['password', 'value'] } },
    values: { value: { get_attr: ['odd,name', 'value'] } },
  }
  return JSON.stringify({ ...core, resources, outputs })
}

async function surroundings() {
  const [cluster, simulator] = await Promise.all([sharedCluster(), startSimulator()])
  const namespace = await cluster.namespace()
  const config = new KubeConfig()
  config.loadFromFile(cluster.kubeconfig)
  const client = new KubeClient(config)
  onTestFinished(async () => void (await Promise.all([client.close(), simulator.stop()])))
  const cloud = testClouds.access({ keys: new Map([['clouds.yaml', simulator.cloudsYaml]]), name: 'demo' }, 'fixture')
  const load = async () => {
    const stored = await loadState(client, { namespace: namespace.name, name: 'fixture' })
    if (stored.kind !== 'readable') throw new Error(stored.message)
    return stored
  }
  return { namespace, simulator, cloud, load }
}

function shown({ view, outputs }: Harness<unknown>) {
  const { stackId, stackStatus, revision, resources, failure, events, requests } = view
  // Format 1 recorded no more of an event than this.
  const told = events.map(({ time, path, status, reason, aboutData }) => ({ time, path, status, reason, aboutData }))
  return JSON.parse(
    JSON.stringify({
      stackId,
      stackStatus,
      revision,
      resources,
      failure,
      events: told,
      requests: [...requests],
      outputs,
    }),
  )
}

// A fixture is never changed or removed. A release that changes the format adds one: RECORD_STATE=1 npm test -- released-state
test.runIf(process.env.RECORD_STATE)('records a stack whose update failed half way through a replacement', async () => {
  const { namespace, simulator, cloud, load } = await surroundings()
  const harness = new Harness({ name: 'fixture', cloud })
  await harness.apply(template(1, false))
  await harness.request('check', 'first')
  const latest = template(2, true)
  expect((await harness.apply(latest)).stackStatus).toBe('UPDATE_FAILED')
  await harness.stop()
  await (await load()).store.write(harness.store.documents)
  const secrets = (await namespace.list('secrets')).map(
    ({ apiVersion, kind, type, data, metadata: { name, labels, annotations } }) => ({
      apiVersion,
      kind,
      type,
      metadata: { name, labels, annotations },
      data,
    }),
  )
  const doomed = simulator
    .census()
    .filter(({ collection }) => ['servers', 'subnets', 'volumes', 'routers'].includes(collection))
  const fixture = { template: latest, expected: shown(harness), objects: doomed.map(({ id }) => id), secrets }
  writeFileSync(new URL(`format-${STATE_FORMAT}.json`, FOLDER), `${JSON.stringify(fixture, null, 1)}\n`, { flag: 'wx' })
})

test('the current format has a fixture', () => {
  expect(fixtures).toContain(`format-${STATE_FORMAT}.json`)
})

test.for(fixtures)('%s opens whole, holds for the same input, and can be deleted', async (file) => {
  const { template: text, expected, objects, secrets } = JSON.parse(readFileSync(new URL(file, FOLDER), 'utf8'))
  const { namespace, simulator, cloud, load } = await surroundings()
  await namespace.apply(...secrets)
  const store = Object.assign(new MemoryStore(), { documents: new Map((await load()).documents) })
  // The simulator stands in for the recorded cloud, whose port is gone.
  const state = readState(store.documents)
  const identity = state.record.cloud!
  // A key pair that is missing might be another user's, which would stop the delete.
  const public_key = String(state.at('key')[0]!.data.get('public_key'))
  const { cloud: session } = await cloud.connect(AbortSignal.timeout(60_000))
  await api(session, 'compute').post(['os-keypairs'], { keypair: { name: 'fixture', public_key } })
  const connect = async (signal: AbortSignal) => ({ ...(await cloud.connect(signal)), identity })
  const harness = new Harness({ name: 'fixture', cloud: { credentials: cloud.credentials, connect }, store })
  onTestFinished(() => harness.stop())
  await harness.apply(inputOf(text))
  expect(shown(harness)).toEqual(expected)
  expect((await harness.delete()).stackStatus).toBe('DELETE_COMPLETE')
  const asked = simulator.requests.map(({ path }) => String(path)).join()
  expect(objects.filter((id: string) => !asked.includes(id))).toEqual([])
})

import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { type SimulatedRequest, startSimulator } from '../../../testbed/simulator/index.ts'
import { api, testClouds } from '../../../testbed/cloud/cloud.ts'
import { type KubeObject, startCluster } from '../../../testbed/cluster/kubernetes.ts'
import { Daemon, freePort } from '../../../testbed/process/process.ts'
import { ready, secret } from '../harness.ts'
import { creates, holdFirst } from '../resilience/own-cloud.ts'
import { PORTS, serveTemplates, type StackName, stackOf, STACKS } from './stacks.ts'

/** A checkout of a release, with its dependencies installed. A fixture is never changed or removed. */
const RELEASE = process.env.RECORD_UPGRADE_FROM ?? ''

const bootsServerOf = (stack: StackName) => (request: SimulatedRequest) =>
  creates('servers')(request) && JSON.stringify(request.body).includes(`"${stack}-server"`)

function portable({
  metadata: { name, labels, annotations, finalizers, generation, deletionTimestamp },
  ...rest
}: KubeObject) {
  const { 'kubectl.kubernetes.io/last-applied-configuration': _, ...kept } = annotations ?? {}
  return { ...rest, metadata: { name, labels, annotations: kept, finalizers, generation, deletionTimestamp } }
}

test.runIf(RELEASE)(
  'records what a release leaves when it is killed',
  { timeout: 600_000 },
  async ({ onTestFinished }) => {
    const [cluster, cloud] = await Promise.all([startCluster({ crds: false }), startSimulator({ port: PORTS.cloud })])
    onTestFinished(async () => void (await Promise.all([cluster.stop(), cloud.stop()])))
    await serveTemplates(onTestFinished)
    await cluster.kubectl(['apply', '--server-side', '-f', join(RELEASE, 'crds')])
    await cluster.waitForCrd('heatstacks.heatstack.dev')
    const site = await cluster.namespace()
    const flags = [`--metrics-address=127.0.0.1:${await freePort()}`, '--allow-network=127.0.0.0/8']
    const program = join(RELEASE, 'testbed/operator/operator-from-source.ts')
    const operator = new Daemon(process.execPath, [program, ...flags], { KUBECONFIG: cluster.kubeconfig })
    onTestFinished(async () => void (await operator.kill()))

    const access = testClouds.access({ keys: new Map([['clouds.yaml', cloud.cloudsYaml]]), name: 'demo' }, 'record')
    const neutron = api((await access.connect(AbortSignal.timeout(60_000))).cloud, 'network')
    const create = async (name: StackName) => {
      const { network } = await neutron.post(['networks'], { network: { name: `${name}-adopted` } })
      await site.apply(stackOf(name, (network as { id: string }).id))
    }
    const until = (name: StackName, reason: string) =>
      site.waitFor('hs', name, (stack) => ready(stack)?.reason === reason)
    const update = (name: StackName, parameters: object) =>
      site.kubectl(['patch', 'hs', name, '--type=merge', '-p', JSON.stringify({ spec: { parameters } })])
    await site.apply(secret('openstack', { 'clouds.yaml': cloud.cloudsYaml }))
    for (const name of STACKS.filter((each) => each !== 'creating')) {
      await create(name)
      await until(name, 'Succeeded')
    }
    await Promise.all([update('failed', { edition: '2', broken: true }), update('awaiting', { edition: '2' })])
    await Promise.all([until('failed', 'Failed'), until('awaiting', 'AwaitingApproval')])

    // These three requests take effect, and the operator dies before it hears so.
    const held = [
      holdFirst(cloud, bootsServerOf('creating')),
      holdFirst(cloud, bootsServerOf('replacing')),
      holdFirst(cloud, ({ method, path }) => method === 'DELETE' && path.startsWith('volumes/')),
    ]
    await create('creating')
    await update('replacing', { edition: '2' })
    await site.kubectl(['delete', 'hs', 'deleting', '--wait=false'])
    await Promise.all(held.map(({ arrived }) => arrived))
    await Promise.all(
      ['creating', 'replacing', 'deleting'].map((name) =>
        site.waitFor('hs', name, ({ status }) => status.stackStatus?.endsWith('IN_PROGRESS')),
      ),
    )
    await operator.kill()
    for (const { release } of held) release()
    await Promise.all(held.map(async ({ arrived }) => expect.poll(async () => (await arrived).status).toBe(202)))
    await cloud.settled()

    const [stacks, secrets] = await Promise.all([site.list('hs'), site.list('secrets')])
    const fixture = { stacks: stacks.map(portable), secrets: secrets.map(portable), cloud: cloud.contents() }
    const { version } = JSON.parse(readFileSync(join(RELEASE, 'package.json'), 'utf8'))
    writeFileSync(new URL(`../../fixtures/upgrade/${version}.json`, import.meta.url), `${JSON.stringify(fixture)}\n`, {
      flag: 'wx',
    })
  },
)

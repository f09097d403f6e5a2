import { readFileSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { objectIn } from '../../../src/openstack/http/fields.ts'
import { api, testCloud } from '../../../testbed/cloud/cloud.ts'
import { sharedCluster } from '../../../testbed/cluster/kubernetes.ts'
import { startOperator } from '../../../testbed/operator/operator.ts'
import { freePort } from '../../../testbed/process/process.ts'

const EXAMPLE = readFileSync(new URL('../../../examples/autoscaling/template.yaml', import.meta.url), 'utf8')
const PATIENCE = { timeoutMillis: 180_000 }

test('the example scales on webhooks, and a SIGKILL after the 200 loses nothing', { timeout: 600_000 }, async () => {
  const cluster = await sharedCluster()
  const namespace = await cluster.namespace()
  const address = `127.0.0.1:${await freePort()}`
  const args = [`--signal-address=${address}`, `--signal-url=http://${address}`]
  const start = () => startOperator({ cluster, namespaces: [namespace], args })
  let operator = await start()
  onTestFinished(async () => {
    await namespace.kubectl(['delete', 'hs', '--all', '--timeout=4m']).finally(() => operator.stop())
  })
  const compute = api((await testCloud()).cloud, 'compute')
  const name = namespace.name
  const servers = async () => {
    const all = await compute.list(['servers', 'detail'], 'servers')
    const ours = all.filter(({ metadata }) => objectIn(metadata)['metering.server_group'] === first.status.stackId)
    return ours.map(({ id }) => id)
  }
  const sized = (size: number) =>
    namespace.waitFor(
      'hs',
      name,
      ({ status }) => status.outputs?.size === size && status.stackStatus.endsWith('_COMPLETE'),
      PATIENCE,
    )
  const call = async (output: string, body: object) => {
    const { data } = await namespace.waitFor('secret', 'urls', (secret) => Boolean(secret.data?.[output]))
    const answer = await fetch(atob(data[output]), { method: 'POST', body: JSON.stringify(body) })
    expect(answer.status).toBe(200)
  }

  const clouds = `--from-file=clouds.yaml=${process.env.HEATSTACK_TEST_CLOUDS}`
  await namespace.kubectl(['create', 'secret', 'generic', 'openstack', clouds])
  const spec = {
    cloud: { secretRef: { name: 'openstack' }, name: 'demo' },
    template: { inline: EXAMPLE },
    parameters: { cooldown: 0 },
    outputsTo: { secret: 'urls' },
    requireApproval: 'Destructive',
  }
  await namespace.apply({ apiVersion: 'heatstack.dev/v1', kind: 'HeatStack', metadata: { name }, spec })
  const first = await sized(1)
  expect(first.status.outputs).toMatchObject({ grow_url: '******', addresses: [expect.stringMatching(/^10\./)] })

  await call('grow_url', { version: '4', status: 'resolved', alerts: [{ status: 'resolved' }] })
  await namespace.waitFor('hs', name, ({ status }) => JSON.stringify(status.events).includes('Not scaling'))
  await call('grow_url', { version: '4', status: 'firing', alerts: [{ status: 'firing' }] })
  await operator.kill()
  operator = await start()
  const grown = await sized(2)
  expect(new Set(await servers())).toEqual(new Set(grown.status.outputs.servers))
  expect(grown.status.outputs.servers[0]).toBe(first.status.outputs.servers[0])

  await call('shrink_url', { alarm_name: 'idle', previous: 'ok', current: 'alarm', reason: 'CPU is low' })
  const shrunk = await sized(1)
  expect(await servers()).toEqual([grown.status.outputs.servers[1]])
  expect(shrunk.metadata.generation).toBe(1)

  await namespace.kubectl(['delete', 'hs', name, '--timeout=4m'])
  expect(await servers()).toEqual([])
})

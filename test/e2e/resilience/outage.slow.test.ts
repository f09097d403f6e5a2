import { afterAll, expect, vi } from 'vitest'
import { type Cluster, startCluster } from '../../../testbed/cluster/kubernetes.ts'
import { startOperator } from '../../../testbed/operator/operator.ts'
import { endToEnd, PATIENCE } from '../harness.ts'
import {
  coreStack,
  creates,
  expectExactlyTheStack,
  expectNothingLeft,
  holdFirst,
  ownCloud,
  startDeleting,
} from './own-cloud.ts'

let cluster: Cluster
afterAll(() => cluster.stop())

const test = endToEnd({ sites: 2, shareOperator: false, cluster: async () => (cluster = await startCluster()) })

test('a create goes on after the API server restarts, with an answer that could not be recorded', async ({
  site,
  suite,
  onTestFinished,
}) => {
  const cloud = await ownCloud({ site, onTestFinished })
  // Not the suite's, which may never be refused: a starting API server refuses everyone until it has read the roles.
  const args = ['--leader-elect', '--lease-duration=10m']
  const operator = await startOperator({ cluster: suite.cluster, namespaces: [site], args })
  onTestFinished(async () => void (await operator.kill()))
  const volume = holdFirst(cloud, creates('volumes'))
  await site.apply(coreStack())
  await volume.arrived
  await cluster.restartApiServer(async () => {
    volume.release()
    await vi.waitUntil(() => operator.logs().includes('state cannot be written'), PATIENCE)
  })
  await expectExactlyTheStack(site, cloud)
  expect(cloud.requests.filter(creates('volumes'))).toHaveLength(1)
  await startDeleting(site)
  await expectNothingLeft(site, cloud)
  expect(await operator.stop()).toEqual({ code: 0, signal: null })
})

test('a create and a delete go on after the cloud restarts, with an answer lost and every token void', async ({
  site,
  suite,
  onTestFinished,
}) => {
  const cloud = await ownCloud({ site, onTestFinished })
  await suite.start([site])
  const restartAt = async (held: ReturnType<typeof holdFirst>) => {
    const request = await held.arrived
    // It takes effect in the instant before the cloud goes down, and its answer never leaves.
    cloud.timing.latencyMillis = 100
    held.release()
    await vi.waitUntil(() => request.status, { interval: 1, timeout: PATIENCE.timeout })
    cloud.timing.latencyMillis = 0
    await cloud.restart(() => site.until('core', 'ProgressingWithRetry'))
  }
  await Promise.all([restartAt(holdFirst(cloud, creates('servers'))), site.apply(coreStack())])
  await expectExactlyTheStack(site, cloud)
  const deletion = holdFirst(cloud, ({ method, path }) => method === 'DELETE' && path.startsWith('servers/'))
  await Promise.all([restartAt(deletion), startDeleting(site)])
  await expectNothingLeft(site, cloud)
})

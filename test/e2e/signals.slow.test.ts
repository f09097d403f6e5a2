import { expect, vi } from 'vitest'
import { freePort } from '../../testbed/process/process.ts'
import { endToEnd, heatStack, hot, PATIENCE, type Site, type Suite } from './harness.ts'

const test = endToEnd({ sites: 3, shareOperator: false })

const SIGNAL_URL = 'https://signals.example'
const SERVER = { type: 'OS::Heat::DeployedServer' }
const HANDLE = { type: 'OS::Heat::WaitConditionHandle' }

/** `reach` turns a URL that the stack gave out into one of this replica. */
async function replica(suite: Suite, site: Site, ...args: string[]) {
  const address = `127.0.0.1:${await freePort()}`
  const flags = [`--signal-address=${address}`, `--signal-url=${SIGNAL_URL}/`, '--log-level=trace', ...args]
  return {
    operator: await suite.start([site], ...flags),
    reach: (url: string) => url.replace(SIGNAL_URL, `http://${address}`),
  }
}

async function secretOutput(site: Site): Promise<string> {
  const outputs = await site.waitFor('secret', 'out', (secret) => Boolean(secret.data?.url))
  return Buffer.from(outputs.data.url, 'base64').toString()
}

const stackOf = (resources: object, outputs: object) =>
  heatStack('app', { template: { inline: hot({ resources, outputs }) }, outputsTo: { secret: 'out' } })

const post = async (url: string, body: object) =>
  (await fetch(url, { method: 'POST', body: JSON.stringify(body) })).status

test("a standby's 200 survives the SIGKILL of every replica before the signal has any effect", async ({
  site,
  suite,
}) => {
  const election = ['--leader-elect', '--lease-duration=60s']
  const leader = await replica(suite, site, ...election)
  const starting = replica(suite, site, ...election)
  const url = { value: { get_attr: ['handle', 'endpoint'] } }
  await site.apply(stackOf({ handle: HANDLE }, { url }))
  const endpoint = await secretOutput(site)
  const wait = {
    type: 'OS::Heat::WaitCondition',
    properties: { handle: { get_resource: 'handle' }, timeout: 600, count: 2 },
  }
  await site.apply(stackOf({ handle: HANDLE, wait }, { url, data: { value: { get_attr: ['wait', 'data'] } } }))
  const standby = await starting
  expect(await post(standby.reach(endpoint), { data: 'first' })).toBe(200)
  await site.until('app', 'Progressing', ({ status }) => JSON.stringify(status.events).includes('SIGNAL_COMPLETE'))

  leader.operator.signal('SIGSTOP')
  expect(await post(standby.reach(endpoint), { data: 'second' })).toBe(200)
  await Promise.all([leader.operator.kill(), standby.operator.kill()])
  expect(standby.operator.logs()).not.toContain('"leading"')

  const successor = await replica(suite, site)
  const { status } = await site.until('app', 'Succeeded')
  expect(status.outputs).toEqual({ url: '******', data: '{"1": "first", "2": "second"}' })
  const inbox = async () => (await site.state()).find(({ type }) => type === 'heatstack.dev/inbox')!.data
  await expect.poll(inbox, PATIENCE).toBeUndefined()
  const logs = [leader, standby, successor].map(({ operator }) => operator.logs())
  expect(JSON.stringify([logs, site.history, await site.list('events')])).not.toContain(endpoint.slice(-64))

  await site.kubectl(['delete', 'hs', 'app'])
  expect(await site.state()).toEqual([])
  expect(await post(successor.reach(endpoint), {})).toBe(404)
})

test('a DELETE deployment gets its signal while the namespace is terminating', async ({ site, suite }) => {
  const { reach } = await replica(suite, site)
  const job = {
    type: 'OS::Heat::SoftwareDeployment',
    properties: { server: { get_resource: 'server' }, actions: ['DELETE'] },
  }
  await site.apply(
    stackOf(
      { server: SERVER, job },
      { url: { value: { get_attr: ['server', 'os_collect_config', 'cfn', 'metadata_url'] } } },
    ),
  )
  const metadataUrl = reach(await secretOutput(site))
  await site.kubectl(['delete', 'namespace', site.name, '--wait=false'])
  const inputs = async () => JSON.parse(await (await fetch(metadataUrl)).text()).deployments[0]?.inputs
  await expect.poll(inputs, PATIENCE).toBeDefined()
  const { value } = (await inputs()).find(({ name }: { name: string }) => name === 'deploy_signal_id')
  expect(await post(reach(value), { deploy_status_code: 0 })).toBe(200)
  await site.waitForGone('hs', 'app')
  expect(await site.state()).toEqual([])
})

test('after SIGTERM a replica frees the Lease, and still takes signals', async ({ site, suite }) => {
  const lease = ['--leader-elect', '--leader-elect-namespace=heatstack-system']
  const { operator, reach } = await replica(suite, site, ...lease, '--signal-drain-time=10m')
  await site.apply(stackOf({ handle: HANDLE }, { url: { value: { get_attr: ['handle', 'endpoint'] } } }))
  const url = reach(await secretOutput(site))
  process.kill(operator.pid!, 'SIGTERM')
  const leases = async () =>
    (await suite.cluster.list('leases', '-n', 'heatstack-system')).filter((each) =>
      JSON.stringify(each).includes(site.name),
    )
  await vi.waitUntil(async () => (await leases())[0].spec.holderIdentity === '', PATIENCE)
  expect((await fetch(`${operator.url}/readyz`)).status).toBe(503)
  expect(await post(url, {})).toBe(200)
})

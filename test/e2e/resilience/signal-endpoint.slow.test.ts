import { once } from 'node:events'
import { createServer } from 'node:net'
import { expect, vi } from 'vitest'
import { leaseName } from '../../../src/api/lease-scope.ts'
import { HOME } from '../../../testbed/operator/install.ts'
import { startOperator } from '../../../testbed/operator/operator.ts'
import { Daemon, freePort } from '../../../testbed/process/process.ts'
import { echo, endToEnd, heatStack, hot, PATIENCE, type Site } from '../harness.ts'

const test = endToEnd({ sites: 3, shareOperator: false })

/** SIGUSR2 stops every worker thread until the process ends. */
const STUCK = `
  import { writeSync } from 'node:fs'
  import { isMainThread } from 'node:worker_threads'
  const channel = new BroadcastChannel('stuck')
  if (isMainThread) process.on('SIGUSR2', () => channel.postMessage(''))
  else channel.onmessage = () => { writeSync(1, 'stuck\\n'); Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0) }`

async function signalFlags() {
  const address = `127.0.0.1:${await freePort()}`
  return [`--signal-address=${address}`, `--signal-url=http://${address}`]
}

async function handleUrl(site: Site): Promise<string> {
  const inline = hot({
    resources: { handle: { type: 'OS::Heat::WaitConditionHandle' } },
    outputs: { url: { value: { get_attr: ['handle', 'endpoint'] } } },
  })
  await site.apply(heatStack('app', { template: { inline }, outputsTo: { secret: 'out' } }))
  await site.until('app', 'Succeeded')
  return atob((await site.get('secret', 'out')).data.url)
}

const inboxOf = async (site: Site) => (await site.state()).find(({ type }) => type === 'heatstack.dev/inbox')!.data

test.concurrent('signals and probes are answered, and the lease is renewed, while the worker is stuck', async ({
  site,
  suite,
  onTestFinished,
}) => {
  const env = {
    NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(STUCK)}`,
  }
  const args = [...(await signalFlags()), '--leader-elect', `--leader-elect-namespace=${HOME}`]
  const operator = await startOperator({ cluster: site, namespaces: [site], args, env })
  onTestFinished(async () => void (await operator.kill()))
  const url = await handleUrl(site)
  operator.signal('SIGUSR2')
  await vi.waitUntil(() => operator.logs().includes('stuck'), PATIENCE)
  expect((await fetch(url, { method: 'POST' })).status).toBe(200)
  expect(Object.keys(await inboxOf(site))).toHaveLength(1)
  expect((await fetch(`${operator.url}/readyz`)).status).toBe(200)
  const lease = leaseName({ namespaces: [site.name], selector: '' })
  const renewTime = () => suite.cluster.kubectl(['get', 'lease', lease, `-n=${HOME}`, '-o=jsonpath={.spec.renewTime}'])
  const before = await renewTime()
  await vi.waitUntil(async () => (await renewTime()) !== before, PATIENCE)
})

test.concurrent('in a flood, another stack becomes Ready and every accepted signal counts', async ({
  expect,
  site,
  suite,
  onTestFinished,
}) => {
  const operator = await suite.start([site], ...(await signalFlags()))
  const flood = new Daemon(process.execPath, ['bench/flood.ts', await handleUrl(site), '600'])
  onTestFinished(async () => void (await flood.kill()))
  await vi.waitUntil(() => flood.logs().includes('flooding'), PATIENCE)
  await site.apply(heatStack('other', { template: { inline: echo() }, parameters: { value: 'done' } }))
  await site.untilOutput('other', 'done')
  await flood.kill('SIGTERM')
  const accepted = JSON.parse(flood.logs().trim().split('\n').at(-1)!)['200']
  await expect.poll(() => inboxOf(site), PATIENCE).toBeUndefined()
  // Some were stored whose answers the sender did not stay for.
  expect(operator.logs()).toContain(`; ${accepted} so far`)
  expect(await operator.stop()).toEqual({ code: 0, signal: null })
})

test.concurrent('an address that is taken ends the operator with the reason', async ({ site, onTestFinished }) => {
  const port = await freePort()
  const squatter = createServer()
  await once(squatter.listen(port, '127.0.0.1'), 'listening')
  onTestFinished(() => void squatter.close())
  const args = [`--signal-address=127.0.0.1:${port}`]
  const operator = await startOperator({ cluster: site, namespaces: [site], args, waitUntilReady: false })
  expect(await operator.exited).toEqual({ code: 1, signal: null })
  expect(operator.logs()).toContain('cannot run: listen EADDRINUSE')
})

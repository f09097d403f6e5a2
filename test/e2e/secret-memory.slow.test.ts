import { randomUUID } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, vi } from 'vitest'
import { startOperator } from '../../testbed/operator/operator.ts'
import { temporaryFolder } from '../../testbed/process/process.ts'
import { echo, endToEnd, heatStack, PATIENCE, secret } from './harness.ts'

const test = endToEnd({ sites: 1, shareOperator: false })

const base64 = (text: string) => Buffer.from(text).toString('base64')
const BULK = { count: 8, bytes: 900_000 }

/** Node's own --heapsnapshot-signal leaves out worker threads. */
const snapshotOnSignal = (folder: string) => `
  import { writeSync } from 'node:fs'
  import { writeHeapSnapshot } from 'node:v8'
  import { isMainThread, threadId } from 'node:worker_threads'
  const write = () => { writeHeapSnapshot(${JSON.stringify(folder)} + '/' + threadId); writeSync(1, 'snapshot written') }
  const channel = new BroadcastChannel('snapshot')
  if (isMainThread) process.on('SIGUSR2', () => { write(); channel.postMessage('') })
  else channel.onmessage = write`

/** A snapshot shows a buffer's size and not its bytes. */
function bufferBytes(heap: string) {
  const { snapshot, nodes, strings } = JSON.parse(heap)
  const fields: string[] = snapshot.meta.node_fields
  const [name, size] = [fields.indexOf('name'), fields.indexOf('self_size')]
  let total = 0
  for (let at = 0; at < nodes.length; at += fields.length) {
    if (strings[nodes[at + name]] === 'system / JSArrayBufferData') total += nodes[at + size]
  }
  return total
}

test('no heap holds a Secret that no stack names, whether it was listed or watched', async ({ site, suite }) => {
  const [unused, used] = [randomUUID(), randomUUID()]
  const plant = async (when: string) => {
    // kubectl apply copies the contents into an annotation, which even a watch of metadata receives.
    await site.apply(secret(`applied-${when}`, { key: unused }))
    const key = unused.repeat(BULK.bytes / unused.length)
    const items = Array.from({ length: BULK.count }, (_, index) => secret(`bulk-${when}-${index}`, { key }))
    await site.kubectl(['create', '-f', '-'], { input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }) })
  }
  const folder = temporaryFolder('heap')
  onTestFinished(folder.remove)

  await plant('before')
  const env = { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(snapshotOnSignal(folder.path))}` }
  const operator = await startOperator({ cluster: suite.cluster, namespaces: [site], args: ['--settle-time=1ms'], env })
  onTestFinished(async () => void (await operator.kill()))
  const parametersFrom = [{ name: 'value', secretKeyRef: { name: 'used', key: 'key' } }]
  await site.apply(heatStack('web', { template: { inline: echo() }, parametersFrom }))
  await site.until('web', 'SourceNotReady')
  await plant('after')
  // The stack hears of this from the same watch, so by then the others have been seen.
  await site.apply(secret('used', { key: used }))
  await site.until('web', 'Succeeded')

  operator.signal('SIGUSR2')
  await vi.waitUntil(() => operator.logs().match(/snapshot written/g)?.length === 2, PATIENCE)
  const heaps = readdirSync(folder.path).map((file) => readFileSync(join(folder.path, file), 'utf8'))
  await site.kubectl(['delete', 'secrets', '--selector=!heatstack.dev/state-of'])
  const holds = (text: string) => heaps.some((heap) => heap.includes(text))
  expect([used, 'bulk-before-0', 'bulk-after-0'].map(holds)).toEqual([true, true, true])
  expect([unused, base64(unused)].map(holds)).toEqual([false, false])
  const buffered = heaps.reduce((total, heap) => total + bufferBytes(heap), 0)
  expect(buffered).toBeGreaterThan(0)
  expect(buffered).toBeLessThan(BULK.count * BULK.bytes)
})

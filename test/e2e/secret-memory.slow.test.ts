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

test('the heap holds no Secret that no stack names, whether it was listed or watched', async ({ site, suite }) => {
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
  const env = { NODE_OPTIONS: `--heapsnapshot-signal=SIGUSR2 --diagnostic-dir=${folder.path}` }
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
  const heap = await vi.waitFor(
    () => {
      const text = readFileSync(join(folder.path, readdirSync(folder.path)[0]!), 'utf8')
      expect(text.endsWith('"]}')).toBe(true)
      return text
    },
    { ...PATIENCE, interval: 1000 },
  )
  await site.kubectl(['delete', 'secrets', '--selector=!heatstack.dev/state-of'])
  const holds = (text: string) => heap.includes(text)
  expect([used, 'bulk-before-0', 'bulk-after-0'].map(holds)).toEqual([true, true, true])
  expect([unused, base64(unused)].map(holds)).toEqual([false, false])
  expect(bufferBytes(heap)).toBeGreaterThan(0)
  expect(bufferBytes(heap)).toBeLessThan(BULK.count * BULK.bytes)
})

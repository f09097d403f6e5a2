import { expect, test } from 'vitest'
import { matchesSelector } from '../../../src/kube/label-selector.ts'
import { CONFIG_MAPS, pathOf } from '../../../src/kube/objects.ts'
import { sharedCluster } from '../../../testbed/cluster/kubernetes.ts'
import { directClient } from '../../../testbed/cluster/faulty-proxy.ts'

const LABELS: Record<string, string>[] = [
  { other: 'x' },
  { size: 'large' },
  { size: '' },
  { size: '7', 'example.com/in': 'in' },
  { size: 'huge', tier: 'web' },
]

const SELECTORS = [
  'size',
  '!size',
  'size=large',
  ' size == large ',
  'size!=large',
  'size=',
  'size!=',
  'size in (large, huge)',
  'size in(large,)',
  'size notin (large,huge),!tier',
  'tier=web,size in (large, huge)',
  'example.com/in in (in)',
  'size>5',
  'size<5',
  'constructor',
]

test('a selector matches the same objects as it does on the API server', async () => {
  const ns = await (await sharedCluster()).namespace()
  const [client, path] = [directClient(ns), pathOf(CONFIG_MAPS, { namespace: ns.name })]
  await Promise.all(LABELS.map((labels, index) => client.create(path, { metadata: { name: `n${index}`, labels } })))
  const all = await client.select(path, '')
  for (const selector of SELECTORS) {
    const matched = all.filter(({ metadata }) => matchesSelector(selector, metadata.labels))
    expect(matched, selector).toEqual(await client.select(path, selector))
  }
})

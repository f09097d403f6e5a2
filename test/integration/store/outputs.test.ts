import { expect, test } from 'vitest'
import { DEFAULT_LIMITS } from '../../../src/hot/core/limits.ts'
import { Secret } from '../../../src/hot/value/value.ts'
import { type DataObject, pathOf, SECRETS } from '../../../src/kube/objects.ts'
import { loadOutputs } from '../../../src/store/load-outputs.ts'
import { readStoredOutputs } from '../../../src/store/read-stack.ts'
import { DOCUMENTS_KEY } from '../../../src/store/segment-lines.ts'
import { segmentName } from '../../../src/store/segment.ts'
import { changes, many, noise, open, padded, setUp } from './stores.ts'

const document = (...values: [string, unknown][]) => JSON.stringify({ values: { dict: values }, errors: [] })

async function largeStack() {
  const { proxy, stack, secrets } = await setUp()
  const { store } = await open(proxy.client, stack)
  await store.write(many(1500, 1))
  expect((await secrets()).length).toBeGreaterThan(3)
  const read = () => {
    proxy.seen.length = 0
    return loadOutputs(proxy.client, stack, DEFAULT_LIMITS)
  }
  return { store, proxy, stack, read }
}

test('the outputs of a large stack take one request, and one more for a long text', async () => {
  const { store, proxy, read } = await largeStack()
  expect(await read()).toBeUndefined()
  await store.write(changes({ outputs: document(['a', 'one'], ['b', { secret: 'two' }]) }))
  expect([...(await read())!]).toEqual([
    ['a', 'one'],
    ['b', new Secret('two')],
  ])
  expect(proxy.seen).toHaveLength(1)

  const long = padded('long', 4)
  await store.write(changes({ 'text/abc': long, outputs: document(['a', { $text: 'abc' }]) }))
  expect([...(await read())!]).toEqual([['a', long]])
  expect(proxy.seen).toHaveLength(2)
})

test('outputs in pieces are read whole, and the newest ones are read after they grow and shrink', async () => {
  const { store, proxy, stack, read } = await largeStack()
  for (const value of ['short', noise(120), noise(600), 'short again']) {
    await store.write(changes({ outputs: document(['a', value]) }))
    expect((await read())?.get('a')).toBe(value)
    expect((await open(proxy.client, stack)).documents.get('outputs')).toBe(document(['a', value]))
  }
})

test('the outputs are read without unpacking what follows them', async () => {
  const { store, proxy, stack, read } = await largeStack()
  const value = noise(6)
  await store.write(changes({ outputs: document(['a', value]) }))
  const path = pathOf(SECRETS, segmentName(stack, 0))
  const stored = (await proxy.client.find<DataObject>(path))!.data![DOCUMENTS_KEY]!
  await proxy.client.patch(path, { data: { [DOCUMENTS_KEY]: stored.slice(0, -16) } })
  expect((await read())?.get('a')).toBe(value)
})

test('a text in the first Secret is found with no further request', async () => {
  const { proxy, stack } = await setUp()
  const { store } = await open(proxy.client, stack)
  await store.write(changes({ 'text/abc': 'long', outputs: document(['a', { $text: 'abc' }]) }))
  await store.write(many(30, 20))
  proxy.seen.length = 0
  expect([...(await loadOutputs(proxy.client, stack, DEFAULT_LIMITS))!]).toEqual([['a', 'long']])
  expect(proxy.seen).toHaveLength(1)
})

test('outputs whose text is missing are not read', async () => {
  const { store, proxy, stack } = await largeStack()
  await store.write(changes({ outputs: document(['a', { $text: 'abc' }]) }))
  expect(await readStoredOutputs(proxy.client, stack, DEFAULT_LIMITS)).toBeUndefined()
})

import { gzipSync } from 'node:zlib'
import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { type DataObject, pathOf, SECRETS } from '../../../src/kube/objects.ts'
import { pack } from '../../../src/store/entries.ts'
import { destroyState } from '../../../src/store/destroy.ts'
import { loadState } from '../../../src/store/load.ts'
import { manifestData, readManifest } from '../../../src/store/manifest.ts'
import { Segment, segmentName } from '../../../src/store/segment.ts'
import { Fenced, StoreFull } from '../../../src/engine/model/state-store.ts'
import { DEFAULT_LIMITS } from '../../../src/hot/core/limits.ts'
import { type Changes, changes, many, noise, open, padded, setUp } from './stores.ts'

describe('state in Secrets', () => {
  test('costs a small stack one Secret, and one request a commit', async () => {
    const { proxy, stack, secrets, stored } = await setUp()
    const { store } = await open(proxy.client, stack)
    await store.write(changes({ head: 'one', 'path/a': 'é\n"', 'path/b': 'b' }))
    proxy.seen.length = 0
    await store.write(changes({ head: 'two', 'path/b': undefined }))
    expect(proxy.seen.map(({ method }) => method)).toEqual(['PATCH'])
    expect(await stored()).toEqual(changes({ head: 'two', 'path/a': 'é\n"' }))
    const [secret, ...others] = await secrets()
    expect(others).toEqual([])
    expect(secret?.metadata.finalizers).toEqual(['heatstack.dev/state'])
    expect(secret?.metadata.ownerReferences).toBeUndefined()
  })

  test('is not full when the API server is only too busy to make a Secret', async () => {
    const { proxy, stack } = await setUp()
    const { store } = await open(proxy.client, stack)
    proxy.fault = () => 'throttle'
    await expect(store.write(changes({ head: 'one' }))).rejects.toMatchObject({ name: 'KubeError', code: 429 })
  })

  test('opens Secrets written in format 1, as a read-only copy until it is claimed', async () => {
    const { ns, client, stack } = await setUp()
    await ns.apply(readFileSync('test/fixtures/state-secrets-format-1.json', 'utf8'))
    const { store, documents } = await open(client, stack)
    expect(documents).toEqual(new Map([['revision/r1', padded('long', 200)], ...many(30, 20)]))
    await expect(store.write(changes({ head: 'h' }))).rejects.toThrow('read-only until it is claimed')
    await store.claim()
    expect([store.isCopy, (await open(client, stack)).store.isCopy]).toEqual([false, false])
  })

  test('keeps apart two 253-character names that differ only at the end', async () => {
    const { client, stack, stored } = await setUp(`${'a'.repeat(179)}.${'b'.repeat(72)}x`)
    const twin = { ...stack, name: `${stack.name.slice(0, -1)}y` }
    await (await open(client, stack)).store.write(changes({ head: 'x' }))
    await (await open(client, twin)).store.write(changes({ head: 'y' }))
    await destroyState(client, twin)
    expect(await stored()).toEqual(changes({ head: 'x' }))
  })

  test('spreads over shards and rewrites only those that changed', async () => {
    const { proxy, stack, secrets, stored } = await setUp()
    const { store } = await open(proxy.client, stack)
    const documents = many(1500, 1)
    await store.write(documents)
    await store.fence()
    expect((await secrets()).length).toBeGreaterThan(3)
    proxy.seen.length = 0
    await store.write(changes({ 'path/r1400': 'changed' }))
    expect(proxy.seen).toHaveLength(1)
    expect(await stored()).toEqual(documents.set('path/r1400', 'changed'))
  })

  test('gives back half of a surrogate pair and control characters, in a short document and a long one', async () => {
    const { client, stack, stored } = await setUp()
    const odd = changes({ short: '\uD800\0'.repeat(64 * 1024), long: '\uD800\0'.repeat(100 * 1024) })
    await (await open(client, stack)).store.write(odd)
    expect([...(await stored())].map(([key, text]) => text === odd.get(key))).toEqual([true, true])
  })

  test('holds a document larger than a Secret, and frees its room when it goes', async () => {
    const { ns, client, stack, stored } = await setUp()
    const { store } = await open(client, stack)
    const large = changes({ 'revision/r1': noise(2500) })
    await store.write(large)
    expect((await stored()).get('revision/r1') === large.get('revision/r1')).toBe(true)
    await store.write(changes({ 'revision/r1': undefined, head: 'h' }))
    expect(JSON.stringify(await ns.list('secrets')).length).toBeLessThan(30_000)
  })

  test.for(['refuse', 'lose'] as const)(
    'has each document whole, old or new, wherever a write ends (%s)',
    async (fault) => {
      const { client, proxy, stack: first } = await setUp()
      const before: Changes = new Map([...many(12, 20), ['outputs', noise(140)], ['gone', 'soon']])
      const after: Changes = new Map([...many(12, 100, 'v2'), ['outputs', noise(300)], ['gone', undefined]])
      for (let survivors = 0, finished = false; !finished; survivors++) {
        const stack = { ...first, name: `crash-${survivors}` }
        await (await open(client, stack)).store.write(before)
        proxy.fault = () => undefined
        const { store } = await open(proxy.client, stack)
        proxy.seen.length = 0
        proxy.fault = () => (proxy.seen.length <= survivors ? undefined : fault)
        finished = await store.write(after).then(
          () => true,
          () => false,
        )
        const found = await open(client, stack)
        const torn = [...after.keys()].filter(
          (key) => ![before.get(key), after.get(key)].includes(found.documents.get(key)),
        )
        expect(torn).toEqual([])
        // The same process repeats the write, or a new one goes on: either way, what is removed must stay removed.
        proxy.fault = () => undefined
        const removal = new Map([...after.keys()].map((key) => [key, undefined]))
        await (survivors % 2 ? store : found.store).write(new Map([...removal, ['head', 'last']]))
        expect((await open(client, stack)).documents).toEqual(changes({ head: 'last' }))
        expect(finished && survivors < 4).toBe(false)
      }
    },
  )

  test('does not take its own lost write, or a label from a stranger, for a rival', async () => {
    const { ns, proxy, stack, stored } = await setUp()
    const { store } = await open(proxy.client, stack)
    for (const value of ['created', 'updated']) {
      proxy.fault = () => 'lose'
      await expect(store.write(changes({ head: value }))).rejects.not.toBeInstanceOf(Fenced)
      proxy.fault = () => undefined
      await store.write(changes({ head: value }))
    }
    await ns.kubectl(['label', 'secret', segmentName(stack, 0).name, 'backup=yes'])
    await store.write(changes({ events: 'e' }))
    expect(await stored()).toEqual(changes({ head: 'updated', events: 'e' }))
  })

  test('shuts an earlier owner out of every shard, and out of new ones', async () => {
    const { client, stack, stored } = await setUp()
    const deposed = (await open(client, stack)).store
    const documents = many(40, 20)
    await deposed.write(documents)
    const successor = (await open(client, stack)).store
    await successor.fence()
    await expect(deposed.write(changes({ 'path/r39': 'stale' }))).rejects.toBeInstanceOf(Fenced)
    await successor.write(many(80, 20))
    await expect(deposed.write(many(80, 20, 'stale'))).rejects.toBeInstanceOf(Fenced)
    expect(await stored()).toEqual(many(80, 20))
  })

  test('stores the head only after the other documents of its write', async () => {
    const { proxy, stack, stored } = await setUp()
    const { store } = await open(proxy.client, stack)
    await store.write(new Map([['head', 'updating'], ...many(30, 20)]))
    proxy.fault = ({ url }) => (url.pathname.endsWith(segmentName(stack, 1).name) ? 'refuse' : undefined)
    await expect(store.write(changes({ head: 'complete', 'path/r29': 'new' }))).rejects.toThrow('500')
    expect((await stored()).get('head')).toBe('updating')
  })

  test('repeats a write that lost to a touch of its own shard', async () => {
    const { client, stack, stored } = await setUp()
    await (await open(client, stack)).store.write(changes({ head: 'old' }))
    const shard = await Segment.read(client, (await client.find<DataObject>(pathOf(SECRETS, segmentName(stack, 0))))!)
    const { first } = await pack('head', 9, 'new')
    await Promise.all([shard.touch(), shard.write(new Map([['head', first]]))])
    expect(await stored()).toEqual(changes({ head: 'new' }))
  })

  test('lets only one of two first writers win', async () => {
    const { client, stack } = await setUp()
    const [a, b] = [await open(client, stack), await open(client, stack)]
    await a.store.write(changes({ head: 'a' }))
    await expect(b.store.write(changes({ head: 'b' }))).rejects.toBeInstanceOf(Fenced)
  })

  test('keeps room in reserve, so that a delete needs no new Secret', async () => {
    const { client, stack, secrets } = await setUp()
    const { store } = await open(client, stack)
    await store.write(many(19, 20))
    await store.write(many(19, 38))
    await store.write(many(19, 48), { useReserve: true })
    await expect(store.write(many(19, 60), { useReserve: true })).rejects.toBeInstanceOf(StoreFull)
    expect(await secrets()).toHaveLength(1)
  })

  test('says so when a shard is missing or damaged, or the format is from a later release', async () => {
    const { ns, client, stack } = await setUp()
    await (await open(client, stack)).store.write(many(30, 20))
    const [headPath, shardPath] = [pathOf(SECRETS, segmentName(stack, 0)), pathOf(SECRETS, segmentName(stack, 1))]
    const says = (text: string) => ({ kind: 'unreadable', message: expect.stringContaining(text) })
    await client.patch(shardPath, { metadata: { finalizers: null }, data: { 'documents.jsonl.gz': btoa('junk') } })
    expect(await loadState(client, stack)).toMatchObject(says('is damaged'))
    const bomb = gzipSync('\n'.repeat(20_000_000)).toString('base64')
    await client.patch(shardPath, { data: { 'documents.jsonl.gz': bomb } })
    expect(await loadState(client, stack)).toMatchObject(says('is damaged'))
    await ns.kubectl(['delete', 'secret', segmentName(stack, 1).name])
    expect(await loadState(client, stack)).toMatchObject(says('is missing'))
    const manifest = readManifest((await client.find<DataObject>(headPath))!)!
    await client.patch(headPath, { data: manifestData({ ...manifest, shards: 1e9 }) })
    expect(await loadState(client, stack)).toMatchObject(says('is damaged'))
    await client.patch(headPath, { data: manifestData({ ...manifest, format: 99 }) })
    expect(await loadState(client, stack)).toMatchObject(says('Upgrade the operator'))
  })

  test('refuses state that unpacks past the limit, in one document, in several or in its shards', async () => {
    const { client, stack: first } = await setUp()
    const limits = { ...DEFAULT_LIMITS, stateBytes: 1_000_000 }
    for (const [name, documents] of Object.entries({
      one: many(1, 600),
      several: many(3, 400),
      shards: many(60, 20),
    })) {
      const stack = { ...first, name }
      await (await open(client, stack)).store.write(documents)
      const message = expect.stringContaining('past the limit of 1000000 bytes (stateBytes')
      expect(await loadState(client, stack, { limits })).toEqual({ kind: 'unreadable', damaged: false, message })
    }
  })

  test('never writes what it would refuse to read, and can always shrink', async () => {
    const { client, stack } = await setUp()
    const limits = { ...DEFAULT_LIMITS, stateBytes: 1_000_000 }
    const { store } = await open(client, stack, { limits })
    const expected = new Map<string, string>()
    const refusals = new Set<string>()
    for (const [index, kib] of [600, 300, 100, 300, 200, 100, 50, 10, 10, 5, 5, 1].entries()) {
      const [key, text] = [`path/r${index}`, index % 2 ? noise(kib) : padded('é', kib)]
      await store.write(changes({ [key]: text })).then(
        () => expected.set(key, text),
        (error: StoreFull) => refusals.add(error.message.split(' (')[0]!),
      )
      expect([...(await open(client, stack, { limits })).documents.keys()].toSorted()).toEqual(
        [...expected.keys()].toSorted(),
      )
    }
    expect([...refusals]).toEqual([
      'one of its documents would be past half of the limit of 1000000 bytes',
      'it would be past the limit of 1000000 bytes',
    ])
    await store.write(new Map([...expected.keys()].map((key) => [key, undefined])))
    await store.write(many(2, 400))
    expect((await open(client, stack, { limits })).documents.size).toBe(2)
  })

  test('records the new format before it changes any document of an older one', async () => {
    const { ns, client, stack } = await setUp()
    await (await open(client, stack)).store.write(many(30, 20))
    const headPath = pathOf(SECRETS, segmentName(stack, 0))
    const manifest = async () => readManifest((await client.find<DataObject>(headPath))!)!
    await client.patch(headPath, { data: manifestData({ ...(await manifest()), format: 1 }) })
    await (await open(client, stack)).store.write(changes({ 'path/r29': 'in the second shard' }))
    expect([(await manifest()).format, (await ns.list('secrets')).length]).toEqual([2, 2])
  })

  test('is damaged if a text that a resource names is missing', async () => {
    const { client, stack } = await setUp()
    await (await open(client, stack)).store.write(changes({ 'path/a': '[{"properties":{"$text":"abc"}}]' }))
    expect(await loadState(client, stack)).toMatchObject({ message: expect.stringContaining('is damaged') })
  })

  test('is whole or gone wherever its destruction ends', async () => {
    const { client, proxy, stack, secrets, stored } = await setUp()
    for (let survivors = 0, finished = false; !finished; survivors++) {
      await (await open(client, stack)).store.write(many(30, 20))
      proxy.seen.length = 0
      proxy.fault = () => (proxy.seen.length <= survivors ? undefined : 'refuse')
      finished = await destroyState(proxy.client, stack).then(
        () => true,
        () => false,
      )
      expect([0, 30]).toContain((await stored()).size)
      await destroyState(client, stack)
      expect(await secrets()).toEqual([])
    }
  })
})

import { describe, expect, onTestFinished, test, vi } from 'vitest'
import type { KubeClient } from '../../../src/kube/client.ts'
import { Informer } from '../../../src/kube/informer.ts'
import { CONFIG_MAPS, type DataObject, pathOf } from '../../../src/kube/objects.ts'
import { sharedCluster, startCluster } from '../../../testbed/cluster/kubernetes.ts'
import { directClient, faultyProxy, quiet, type Seen } from '../../../testbed/cluster/faulty-proxy.ts'

const PATIENCE = { timeout: 60_000 }
const isWatch = ({ url }: Seen) => url.searchParams.has('watch')

async function watchConfigMaps(client: KubeClient, namespace: string, watchSeconds?: number) {
  const stop = new AbortController()
  onTestFinished(() => stop.abort())
  const informer = new Informer<DataObject, DataObject>({
    client,
    log: quiet,
    collection: CONFIG_MAPS,
    namespaces: [namespace],
    selector: 'watched',
    metadataOnly: true,
    watchSeconds,
    keep(object) {
      if (object.metadata.name === 'poison') throw new Error('cannot handle this one')
      return object
    },
    onChange() {},
  })
  await informer.start(stop.signal)
  return Object.assign(() => informer.list().map(({ metadata }) => metadata.name), { informer })
}

function create(client: KubeClient, namespace: string, name: string) {
  const metadata = { name, labels: { watched: 'yes' } }
  return client.create(pathOf(CONFIG_MAPS, { namespace }), { metadata, data: { key: 'value' } })
}

async function setUp() {
  const cluster = await sharedCluster()
  const { name: namespace } = await cluster.namespace()
  return { namespace, direct: directClient(cluster), proxy: await faultyProxy(cluster) }
}

describe('an informer', () => {
  test('lists page by page, by metadata only, on pooled connections', async () => {
    const { namespace, proxy } = await setUp()
    await Promise.all(Array.from({ length: 260 }, (_, index) => create(proxy.client, namespace, `c${index}`)))
    const names = await watchConfigMaps(proxy.client, namespace)
    expect(names()).toHaveLength(260)
    expect(names.informer.get({ namespace, name: 'c7' })).not.toHaveProperty('data')
    expect(proxy.seen.filter(({ url }) => url.searchParams.has('continue'))).toHaveLength(1)
    expect(proxy.connections).toBeLessThan(70)
  })

  test('comes back after HTTP 500 on its list and on its watch', async () => {
    const { namespace, direct, proxy } = await setUp()
    proxy.fault = () => ([1, 3, 4].includes(proxy.seen.length) ? 'refuse' : undefined)
    const names = await watchConfigMaps(proxy.client, namespace)
    await create(direct, namespace, 'late')
    await expect.poll(names, PATIENCE).toEqual(['late'])
    expect(proxy.seen.map(isWatch)).toEqual([false, false, true, true, true])
  })

  test('gives up on a watch that says nothing', async () => {
    const { namespace, direct, proxy } = await setUp()
    proxy.fault = () => (proxy.seen.length === 2 ? 'stall' : undefined)
    const names = await watchConfigMaps(proxy.client, namespace, 1)
    await create(direct, namespace, 'late')
    await expect.poll(names, PATIENCE).toEqual(['late'])
  })

  test('lists again when its version is ahead of the server, as after a restore of etcd', async () => {
    const { namespace, direct } = await setUp()
    const pages = direct.pages.bind(direct)
    vi.spyOn(direct, 'pages').mockImplementationOnce(async function* (path, options) {
      for await (const page of pages(path, options)) yield { ...page, metadata: { resourceVersion: '999999999999' } }
      return undefined
    })
    const names = await watchConfigMaps(direct, namespace, 1)
    await create(direct, namespace, 'late')
    await expect.poll(names, PATIENCE).toEqual(['late'])
  })

  test('lists one namespace ahead of the cluster, whose older list then changes nothing in it', async () => {
    const { namespace, direct } = await setUp()
    const { name: other } = await (await sharedCluster()).namespace()
    const stop = new AbortController()
    onTestFinished(() => stop.abort())
    const doomed = await create(direct, namespace, 'doomed')
    const [read, resumed] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()]
    const pages = direct.pages.bind(direct)
    vi.spyOn(direct, 'pages').mockImplementationOnce(async function* (path, options) {
      const all = await Array.fromAsync(pages(path, options))
      read.resolve()
      await resumed.promise
      yield* all
      return undefined
    })
    const changes: string[] = []
    const informer = new Informer<DataObject, DataObject>({
      client: direct,
      log: quiet,
      collection: CONFIG_MAPS,
      namespaces: [],
      selector: 'watched',
      metadataOnly: true,
      keep: (object) => object,
      onChange: (name, now) => void (name.namespace === namespace && changes.push(`${name.name} ${Boolean(now)}`)),
    })
    const started = informer.start(stop.signal)
    await read.promise
    await direct.delete(pathOf(CONFIG_MAPS, doomed.metadata), doomed.metadata.uid)
    await create(direct, namespace, 'early')
    informer.listAhead(namespace, stop.signal)
    await expect.poll(() => informer.isPending(namespace), PATIENCE).toBe(false)
    expect(informer.isPending(other)).toBe(true)
    resumed.resolve()
    await started
    await create(direct, namespace, 'late')
    await create(direct, other, 'last')
    await expect.poll(() => informer.list(other).length + informer.list(namespace).length, PATIENCE).toBe(3)
    expect(changes).toEqual(['early true', 'late true'])
  })

  test('names a missing CRD as the cause', async () => {
    const stop = new AbortController()
    const warn = vi.fn(() => stop.abort())
    await new Informer({
      client: directClient(await sharedCluster()),
      log: { ...quiet, warn },
      collection: { apiVersion: 'absent.example/v1', plural: 'things' },
      namespaces: [],
      keep: (object) => object,
      onChange() {},
    }).start(stop.signal)
    const fields = expect.objectContaining({ error: expect.stringContaining('install its CRD') })
    expect(warn).toHaveBeenCalledWith(fields, 'watch interrupted')
  })

  test('goes on past an object that cannot be handled', async () => {
    const { namespace, direct } = await setUp()
    const names = await watchConfigMaps(direct, namespace)
    await create(direct, namespace, 'poison')
    await create(direct, namespace, 'sound')
    await expect.poll(names, PATIENCE).toEqual(['sound'])
  })

  test('comes back after the API server restarts, and lists again when its version has expired (410)', async () => {
    const cluster = await startCluster({ crds: false, controllerManager: false })
    onTestFinished(() => cluster.stop())
    const [direct, proxy] = [directClient(cluster), await faultyProxy(cluster)]
    const doomed = await create(direct, 'default', 'doomed')
    const connected = await watchConfigMaps(direct, 'default')
    const cutOff = await watchConfigMaps(proxy.client, 'default')
    proxy.fault = () => 'refuse'
    proxy.cut()
    await direct.delete(pathOf(CONFIG_MAPS, doomed.metadata), doomed.metadata.uid)
    await cluster.restartApiServer()
    await create(direct, 'default', 'after')
    proxy.fault = () => undefined
    await expect.poll(connected, PATIENCE).toEqual(['after'])
    await expect.poll(cutOff, PATIENCE).toEqual(['after'])
    expect(proxy.seen.filter((seen) => !isWatch(seen)).length).toBeGreaterThan(1)
  })
})

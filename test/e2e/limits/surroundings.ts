import { randomUUID } from 'node:crypto'
import type { RequestListener } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { request as send } from 'undici'
import { onTestFinished, vi } from 'vitest'
import { HEAT_STACKS } from '../../../src/api/heat-stack.ts'
import type { KubeClient } from '../../../src/kube/client.ts'
import { CONFIG_MAPS, pathOf, SECRETS } from '../../../src/kube/objects.ts'
import { webServer } from '../../../testbed/cloud/web-server.ts'
import { startSimulator } from '../../../testbed/simulator/index.ts'
import { configMap, heatStack, hot, ready, secret } from '../harness.ts'
import type { Surroundings } from './rows.ts'

/** Gives the clouds.yaml of a simulator whose first list of networks is empty pages of these sizes. */
async function cloudWithPages(pageBytes: readonly number[]) {
  const simulator = await startSimulator({ log: false })
  onTestFinished(() => simulator.stop())
  let listed = false
  const answer = async (...[request, response]: Parameters<RequestListener>) => {
    const { pathname, searchParams } = new URL(request.url!, origin)
    if (request.method === 'GET' && pathname.endsWith('/networks') && !listed) {
      const page = Number(searchParams.get('marker'))
      const href = `${origin}${pathname}?marker=${page + 1}`
      const body = { networks: [{ id: `${page}` }], networks_links: pageBytes[page + 1] ? [{ rel: 'next', href }] : [] }
      return response.setHeader('content-type', 'application/json').end(JSON.stringify(body).padEnd(pageBytes[page]!))
    }
    listed ||= request.method === 'POST' && pathname.endsWith('/networks')
    const { host: _host, ...headers } = request.headers
    const real = await send(simulator.url + request.url, {
      method: request.method,
      headers,
      body: await buffer(request),
    })
    const { 'content-length': _length, ...answered } = real.headers
    return response.writeHead(real.statusCode, answered).end((await real.body.text()).replaceAll(simulator.url, origin))
  }
  const origin = await webServer((...call) => void answer(...call).catch(() => call[1].destroy()), onTestFinished)
  return simulator.cloudsYaml.replaceAll(simulator.url, origin)
}

/** Servers end with the test. */
export async function surroundingsIn(namespaceName: string, client: KubeClient): Promise<Surroundings> {
  const namespace = { namespace: namespaceName }
  const pages: Parameters<Surroundings['serve']>[0][] = []
  const origin = await webServer((request, response) => {
    const page = pages[Number(request.url!.split('/')[1])]
    if (typeof page === 'function') page(request, response)
    else response.end(page)
  }, onTestFinished)
  const name = randomUUID()
  return {
    serve: (page) => `${origin}/${pages.push(page) - 1}`,
    async configMap(text) {
      await client.create(pathOf(CONFIG_MAPS, namespace), configMap(name, { text }))
      return { configMapKeyRef: { name, key: 'text' } }
    },
    async cloud(pageBytes) {
      await client.create(pathOf(SECRETS, namespace), secret(name, { 'clouds.yaml': await cloudWithPages(pageBytes) }))
      return { secretRef: { name }, name: 'demo' }
    },
    async neighbours(count) {
      const path = pathOf(HEAT_STACKS, namespace)
      const readyCount = async () =>
        (await Array.fromAsync(client.pages(path)))
          .flatMap(({ items }) => items)
          .filter((each) => ready(each)?.status === 'True').length
      const create = (index: number) =>
        client.create(path, heatStack(`neighbour-${index}`, { template: { inline: hot({}) } }))
      const earlier = await readyCount()
      await Promise.all(Array.from({ length: count - earlier }, (_, index) => create(earlier + index)))
      await vi.waitUntil(async () => (await readyCount()) === count, { timeout: 900_000, interval: 10_000 })
    },
  }
}

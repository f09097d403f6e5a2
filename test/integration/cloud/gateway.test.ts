import { randomUUID } from 'node:crypto'
import { request as forward, type ServerResponse } from 'node:http'
import { dump, load } from 'js-yaml'
import { expect, onTestFinished, test } from 'vitest'
import type { Cloud } from '../../../src/resources/cloud/cloud.ts'
import { bareServer, ref, resource } from '../../unit/resources/nova/on-cloud.ts'
import { api, testCloud, testClouds } from '../../../testbed/cloud/cloud.ts'
import { Harness } from '../../../testbed/engine/engine.ts'
import { webServer } from '../../../testbed/cloud/web-server.ts'

type Refusal = (response: ServerResponse, path: string) => void

const empty: Refusal = (response) => response.writeHead(404).end()
const REFUSALS: Record<string, Refusal> = {
  empty,
  'in its own JSON': (response) => response.writeHead(404).end('{"message": "no route", "request_id": "a1"}'),
  'after a redirect': (response, path) =>
    path === '/closed' ? empty(response, path) : response.writeHead(307, { location: '/closed' }).end(),
}

/** A gateway in front of Nova, Neutron and Cinder, which loses its routes while `refusal` is set. */
async function behindGateway() {
  const { keys, cloud } = await testCloud()
  const gateway = { refusal: undefined as Refusal | undefined }
  const config = load(keys.get('clouds.yaml')!) as { clouds: { demo: Record<string, unknown> } }
  const options = { compute: 'compute', network: 'network', volume: 'block_storage' } as const
  for (const service of ['compute', 'network', 'volume'] as const) {
    const upstream = new URL(await api(cloud, service).url([]))
    const url = await webServer((request, response) => {
      const { method, headers, url: path = '' } = request
      if (gateway.refusal) return gateway.refusal(response, path)
      const outgoing = forward(upstream.origin + path, { method, headers }, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
      )
      request.pipe(outgoing.on('error', () => response.destroy()))
    }, onTestFinished)
    config.clouds.demo[`${options[service]}_endpoint_override`] = new URL(upstream.pathname, url).href
  }
  const access = testClouds.access({ keys: new Map([['clouds.yaml', dump(config)]]), name: 'demo' }, 'test')
  return Object.assign(gateway, { access, cloud })
}

test.for(Object.entries(REFUSALS))(
  "a gateway's 404, %s, is neither drift nor the end of a delete",
  { timeout: 300_000 },
  async ([, refusal]) => {
    const gateway = await behindGateway()
    const stack = new Harness<Cloud>({ name: `gateway-${randomUUID().slice(0, 8)}`, cloud: gateway.access })
    onTestFinished(async () => {
      gateway.refusal = undefined
      await stack.delete().finally(() => stack.stop())
    })
    const resources = {
      port: resource('Neutron::Port', { network: 'private' }),
      volume: resource('Cinder::Volume', { size: 1 }),
      server: bareServer({ networks: [{ port: ref('port') }] }),
    }
    expect((await stack.apply({ resources }, { policy: { deletionPolicy: 'Delete' } })).failure).toBeUndefined()
    const { port, volume, server } = stack.ids
    const remaining = async () => {
      const found = await Promise.all([
        api(gateway.cloud, 'network').read('ports', port!),
        api(gateway.cloud, 'volume').read('volumes', volume!),
        api(gateway.cloud, 'compute').read('servers', server!),
      ])
      return found.filter(Boolean).length
    }

    gateway.refusal = refusal
    await stack.ask('check')
    expect(stack.view.drift ?? []).toEqual([])
    stack.set({ deleting: true })
    const during = await stack.until(
      ({ released, readiness }) =>
        released || (readiness.reason !== 'Progressing' && readiness.message.includes('404')),
    )
    expect(during).toMatchObject({
      released: false,
      readiness: { message: expect.stringContaining('did not come from') },
    })
    expect(during.events.filter(({ status }) => status === 'DELETE_COMPLETE')).toEqual([])
    expect(await remaining()).toBe(3)

    gateway.refusal = undefined
    await stack.until(({ released }) => released)
    expect(await remaining()).toBe(0)
  },
)

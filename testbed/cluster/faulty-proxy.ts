import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import { type RequestOptions, request as forward } from 'node:https'
import type { AddressInfo } from 'node:net'
import { KubeConfig } from '@kubernetes/client-node'
import { pino } from 'pino'
import { onTestFinished } from 'vitest'
import { KubeClient } from '../../src/kube/client.ts'

export const quiet = pino({ level: 'silent' })

export interface Seen {
  readonly method: string
  readonly url: URL
}

/** `refuse` answers 500 without asking the API server; `lose` asks it and drops the answer; `stall` says nothing; `throttle` answers 429. */
export type Fault = 'refuse' | 'lose' | 'stall' | 'throttle' | undefined

function configOf(kubeconfig: string) {
  const config = new KubeConfig()
  config.loadFromFile(kubeconfig)
  return config
}

function closing(client: KubeClient, finished = onTestFinished) {
  finished(() => client.close())
  return client
}

/** It ends with the test. A concurrent test must give its own `onTestFinished`. */
export function directClient({ kubeconfig }: { kubeconfig: string }, finished = onTestFinished) {
  return closing(new KubeClient(configOf(kubeconfig)), finished)
}

/** A loopback proxy to the real API server, and a client that goes through it. Both end with the test. */
export async function faultyProxy({ kubeconfig }: { kubeconfig: string }) {
  const upstream = configOf(kubeconfig)
  const credentials: RequestOptions = { headers: {} }
  await upstream.applyToHTTPSOptions(credentials)
  const proxy = {
    seen: [] as Seen[],
    connections: 0,
    fault: (_seen: Seen): Fault => undefined,
    cut: () => server.closeAllConnections(),
  }
  const handle = (request: IncomingMessage, response: ServerResponse) => {
    const seen = { method: request.method!, url: new URL(request.url!, upstream.getCurrentCluster()!.server) }
    proxy.seen.push(seen)
    const fault = proxy.fault(seen)
    if (fault === 'refuse') return void response.writeHead(500).end('refused by the test')
    if (fault === 'throttle') return void response.writeHead(429, { 'retry-after': '0' }).end()
    if (fault === 'stall') return response.writeHead(200).flushHeaders()
    const { host: _host, ...headers } = request.headers
    const options = { ...credentials, method: request.method, headers: { ...headers, ...credentials.headers } }
    const outgoing = forward(seen.url, options, (answer) => {
      if (fault === 'lose') return void response.destroy()
      response.writeHead(answer.statusCode!, { 'content-type': 'application/json' }).flushHeaders()
      answer.on('error', () => response.destroy()).pipe(response)
    })
    response.on('close', () => outgoing.destroy())
    request.pipe(outgoing.on('error', () => response.destroy()))
  }
  const server = createServer(handle).on('connection', () => proxy.connections++)
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  const config = new KubeConfig()
  const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  config.loadFromClusterAndUser({ name: 'proxy', server: address, skipTLSVerify: true }, { name: 'nobody' })
  return Object.assign(proxy, { client: closing(new KubeClient(config)) })
}

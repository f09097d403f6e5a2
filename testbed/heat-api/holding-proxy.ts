import { once } from 'node:events'
import { writeFile } from 'node:fs/promises'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import { type RequestOptions, request as forward } from 'node:https'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { KubeConfig } from '@kubernetes/client-node'

/** Asked once the API server has carried a write out. True keeps its answer back for good. */
export type HoldHook = (write: { readonly method: string; readonly path: string; readonly body: string }) => boolean

/** A loopback proxy to the real API server, with which a test stops a process just after one of its writes. */
export async function holdingProxy(kubeconfig: string, holds: HoldHook) {
  const upstream = new KubeConfig()
  upstream.loadFromFile(kubeconfig)
  const login: RequestOptions = { headers: {} }
  await upstream.applyToHTTPSOptions(login)

  async function pass(request: IncomingMessage, response: ServerResponse) {
    const { method = 'GET', url: path = '/' } = request
    const { host: _host, ...headers } = request.headers
    const body = await text(request)
    const options = { ...login, method, headers: { ...headers, ...login.headers } }
    const outgoing = forward(new URL(path, upstream.getCurrentCluster()!.server), options, (answer) => {
      answer.on('error', () => response.destroy())
      if (method !== 'GET' && answer.statusCode! < 300 && holds({ method, path, body })) return void answer.resume()
      response.writeHead(answer.statusCode!, { 'content-type': 'application/json' }).flushHeaders()
      answer.pipe(response)
    })
    response.on('close', () => outgoing.destroy())
    outgoing.on('error', () => response.destroy()).end(body)
  }

  const server = createServer((request, response) => void pass(request, response).catch(() => response.destroy()))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const { port } = server.address() as AddressInfo
  const config = new KubeConfig()
  config.loadFromClusterAndUser(
    { name: 'proxy', server: `http://127.0.0.1:${port}`, skipTLSVerify: true },
    { name: 'nobody' },
  )
  const path = `${kubeconfig}.${port}`
  await writeFile(path, config.exportConfig())
  return { kubeconfig: path, stop: () => server.close().closeAllConnections() }
}

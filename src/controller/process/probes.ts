import { once } from 'node:events'
import { createServer, type Server } from 'node:http'
import type { Address } from '../../program/flag-values.ts'
import type { Metrics } from '../metrics/metrics.ts'

export async function serveProbes(address: Address, isReady: () => boolean, metrics: Metrics): Promise<Server> {
  const server = createServer((request, response) => {
    const answer = (code: number, text: string): void => {
      response.writeHead(code, { 'content-type': 'text/plain' }).end(`${text}\n`)
    }
    const [path] = (request.url ?? '').split('?')
    if (path === '/healthz' || (path === '/readyz' && isReady())) answer(200, 'ok')
    else if (path === '/readyz') answer(503, 'not ready')
    else if (path !== '/metrics') answer(404, 'not found')
    else {
      metrics.scrape().then(
        (text) => response.writeHead(200, { 'content-type': metrics.contentType }).end(text),
        (error: unknown) => answer(500, String(error)),
      )
    }
  })
  await once(server.listen(address), 'listening')
  return server
}

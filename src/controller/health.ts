import { once } from 'node:events'
import { createServer, type Server } from 'node:http'

export interface Address {
  /** Undefined for every interface. */
  readonly host: string | undefined
  readonly port: number
}

export async function serveHealth(address: Address, isReady: () => boolean): Promise<Server> {
  const server = createServer((request, response) => {
    const answer = (code: number, text: string): void => {
      response.writeHead(code, { 'content-type': 'text/plain' }).end(`${text}\n`)
    }
    const [path] = (request.url ?? '').split('?')
    if (path === '/healthz' || (path === '/readyz' && isReady())) answer(200, 'ok')
    else if (path === '/readyz') answer(503, 'not ready')
    else answer(404, 'not found')
  })
  await once(server.listen(address), 'listening')
  return server
}

import { once } from 'node:events'
import { createServer, type IncomingMessage, request } from 'node:http'
import { type AddressInfo, connect } from 'node:net'
import { pipeline } from 'node:stream'
import { onTestFinished, vi } from 'vitest'

const ignore = (): void => undefined

/** An HTTP proxy that takes every host for 127.0.0.1. The proxy variables name it until the test ends. */
export async function loopbackProxy(userInfo = '') {
  const proxy = { requests: [] as string[], logins: [] as string[], refusal: undefined as number | undefined }
  const note = ({ method, url, headers }: IncomingMessage): void => {
    proxy.requests.push(`${method} ${url}`)
    proxy.logins.push(atob(headers['proxy-authorization']?.replace('Basic ', '') ?? ''))
  }
  const server = createServer((incoming, response) => {
    note(incoming)
    if (proxy.refusal) return void response.writeHead(proxy.refusal).end()
    const { port, pathname, search } = new URL(incoming.url ?? '')
    const { 'proxy-authorization': _, ...headers } = incoming.headers
    const target = { host: '127.0.0.1', port, path: pathname + search, method: incoming.method, headers }
    const outgoing = request(target, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers)),
    )
    incoming.pipe(outgoing.on('error', () => response.destroy()))
  })
  server.on('connect', (incoming, socket) => {
    note(incoming)
    if (proxy.refusal) return void socket.on('error', ignore).end(`HTTP/1.1 ${proxy.refusal} No\r\n\r\n`)
    socket.write('HTTP/1.1 200 OK\r\n\r\n')
    pipeline(socket, connect(Number(incoming.url?.split(':').at(-1)), '127.0.0.1'), socket, ignore)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  const url = `http://${userInfo}127.0.0.1:${(server.address() as AddressInfo).port}`
  for (const [name, value] of Object.entries({ HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: 'none.invalid' }))
    vi.stubEnv(name, value)
  onTestFinished(() => void vi.unstubAllEnvs())
  return proxy
}

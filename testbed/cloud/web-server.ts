import { once } from 'node:events'
import { createServer, type RequestListener } from 'node:http'
import type { AddressInfo } from 'node:net'

/** Serves on loopback until the test ends, and gives its origin. */
export async function webServer(
  listener: RequestListener,
  onTestFinished: (close: () => void) => void,
  host = '127.0.0.1',
): Promise<string> {
  const server = createServer(listener)
  await once(server.listen(0, host), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return `http://${host}:${(server.address() as AddressInfo).port}`
}

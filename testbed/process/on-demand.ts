import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'

/**
 * Offers things that the processes of one test run share, so that each is made once, and only if a test asks for it.
 * The address goes into an environment variable. `make` gives a path, and the function that is returned ends the offer.
 */
export async function offerOnDemand(variable: string, make: () => Promise<string>): Promise<() => void> {
  let made: Promise<string> | undefined
  const server = createServer((_request, response) => {
    made ??= make()
    made.then(
      (path) => response.end(path),
      (error: unknown) => response.writeHead(500).end(String(error)),
    )
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  process.env[variable] = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  return () => server.close().closeAllConnections()
}

/** The path that `offerOnDemand` gives under this variable. Undefined outside a test run. */
export async function demand(variable: string): Promise<string | undefined> {
  const address = process.env[variable]
  if (!address) return undefined
  const response = await fetch(address, { headers: { connection: 'close' } })
  const text = await response.text()
  if (!response.ok) throw new Error(`the test run's set-up failed (${variable}): ${text}`)
  return text
}

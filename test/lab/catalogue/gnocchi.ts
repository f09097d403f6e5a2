import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { addToCatalog } from '../catalog-entry.ts'

/** Before it stores an alarm, Aodh asks Gnocchi for its aggregation methods and has it try the query. */
export async function gnocchi() {
  const server = createServer((request, response) => {
    const body = request.url?.includes('capabilities') ? { aggregation_methods: ['mean', 'max'] } : { measures: {} }
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(body))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const remove = await addToCatalog('metric', `http://127.0.0.1:${(server.address() as AddressInfo).port}`)
  return () => remove().finally(() => server.close().closeAllConnections())
}

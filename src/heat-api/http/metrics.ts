import { once } from 'node:events'
import { createServer, type Server } from 'node:http'
import { Counter, Histogram, Registry } from 'prom-client'
import type { Address } from '../../program/flag-values.ts'
import { collectProcessMetrics } from '../../program/process-metrics.ts'

/** Every label has a fixed set of values, so nothing that a caller sends can show here. */
export class ApiMetrics {
  readonly #registry = new Registry()
  readonly #requests = new Counter({
    name: 'heatstack_api_requests_total',
    help: 'Requests that were answered.',
    labelNames: ['method', 'route', 'code'],
    registers: [this.#registry],
  })
  readonly #seconds = new Histogram({
    name: 'heatstack_api_request_duration_seconds',
    help: 'The time to answer a request.',
    labelNames: ['method', 'route'],
    buckets: [0.01, 0.05, 0.25, 1, 5, 20],
    registers: [this.#registry],
  })

  answered(labels: { readonly method: string; readonly route: string }, code: number, millis: number): void {
    this.#requests.inc({ ...labels, code })
    this.#seconds.observe(labels, millis / 1000)
  }

  async serve(address: Address): Promise<Server> {
    collectProcessMetrics(this.#registry)
    const server = createServer((request, response) => {
      if (request.url?.split('?')[0] !== '/metrics') return void response.writeHead(404).end()
      this.#registry.metrics().then(
        (text) => response.writeHead(200, { 'content-type': this.#registry.contentType }).end(text),
        () => response.writeHead(500).end(),
      )
    })
    await once(server.listen(address), 'listening')
    return server
  }
}

import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { accountNamed, APPLICATION_CREDENTIAL, type ApplicationCredential, cloudsYaml } from './accounts.ts'
import { census, type CensusEntry } from './census.ts'
import { type Contents, dump, restore } from './contents.ts'
import type { SimulatedRequest } from './dispatch.ts'
import { type FaultHook, HttpFrontEnd } from './http-front-end.ts'
import { seed } from './seed.ts'
import { type Timing, Simulation } from './simulation.ts'

export type { SimulatedRequest } from './dispatch.ts'
export type { Fault } from './http-front-end.ts'

export interface SimulatorOptions extends Partial<Timing> {
  /** By default, a free one. */
  readonly port?: number
  /** False keeps `requests` empty, for a long run. */
  readonly log?: boolean
  /** These two are explained in `Simulation`. */
  readonly newer?: boolean
  readonly defaultRules?: readonly object[]
  /** A server of Heat's API, to be listed in the catalog. */
  readonly heatUrl?: string
  /** What another simulator's `contents` gave. The census then has the seeded objects too. */
  readonly contents?: Contents
}

/** `cloud` is a name in `cloudsYaml`. */
export interface Simulator {
  readonly url: string
  readonly cloudsYaml: string
  /** May be changed while it runs. */
  readonly timing: Timing
  readonly novaFaults: Simulation['novaFaults']
  /** In order of arrival. Set its length to 0 to start afresh. */
  readonly requests: SimulatedRequest[]
  /** The project's objects, apart from those it was seeded with. The default is `demo`. */
  census(cloud?: string): CensusEntry[]
  contents(): Contents
  /** Every user's, apart from the one that it was seeded with. */
  applicationCredentials(): ApplicationCredential[]
  /** Returns the function that removes the hook. */
  intercept(hook: FaultHook): () => void
  expireTokens(): void
  /** `kind` is `instances`, `volumes`, or a Neutron item such as `network` or `port`. */
  setQuota(cloud: string, kind: string, limit: number): void
  /** Waits until no transition or delayed effect is under way. */
  settled(): Promise<void>
  /** Drops every connection and token, and refuses connections meanwhile. Objects stay. */
  restart(whileDown: () => Promise<unknown>): Promise<void>
  stop(): Promise<void>
}

/** Starts a simulated Keystone, Glance, Nova, Neutron and Cinder on loopback. */
export async function startSimulator({
  port = 0,
  log = true,
  contents,
  newer = false,
  defaultRules,
  heatUrl,
  ...given
}: SimulatorOptions = {}): Promise<Simulator> {
  const server = createServer({ keepAliveTimeout: 60_000 })
  await once(server.listen(port, '127.0.0.1'), 'listening')
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  const { latencyMillis = 0, transitionMillis = 30, bootMillis = transitionMillis } = given
  const timing = { tokenLifetimeMillis: 3_600_000, ...given, latencyMillis, transitionMillis, bootMillis }
  const simulation = new Simulation(url, timing)
  seed(simulation)
  simulation.newer = newer
  if (defaultRules) simulation.defaultRules = defaultRules
  simulation.heatUrl = heatUrl
  const seeded = new Set(['demo', 'other', 'tight', 'admin'].flatMap((cloud) => everything(cloud).map(({ id }) => id)))
  if (contents) restore(simulation, contents)
  const frontEnd = new HttpFrontEnd(simulation, log)
  server.on('request', (request, response) => void frontEnd.serve(request, response).catch(() => response.destroy()))

  function everything(cloud: string): CensusEntry[] {
    return census(simulation, accountNamed(cloud).projectId)
  }

  async function hangUp(): Promise<void> {
    const closed = server[Symbol.asyncDispose]()
    server.closeAllConnections()
    await closed
  }

  return {
    url,
    cloudsYaml: cloudsYaml(url),
    timing,
    novaFaults: simulation.novaFaults,
    requests: frontEnd.log,
    census: (cloud = 'demo') => everything(cloud).filter(({ id }) => !seeded.has(id)),
    contents: () => dump(simulation),
    applicationCredentials: () =>
      [...simulation.credentials.values()].filter((each) => each !== APPLICATION_CREDENTIAL),
    intercept(hook) {
      frontEnd.hooks.add(hook)
      return () => void frontEnd.hooks.delete(hook)
    },
    expireTokens: () => simulation.tokens.clear(),
    setQuota: (cloud, kind, limit) => simulation.setQuota(accountNamed(cloud).projectId, kind, limit),
    settled: () => simulation.settled(),
    async restart(whileDown) {
      await hangUp()
      simulation.tokens.clear()
      try {
        await whileDown()
      } finally {
        await once(server.listen(Number(new URL(url).port), '127.0.0.1'), 'listening')
      }
    },
    async stop() {
      simulation.stop()
      await hangUp()
    },
  }
}

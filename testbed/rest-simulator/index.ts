import type { Dispatcher } from 'undici'
import type { Clock } from '../../src/runtime/clock.ts'
import { ACCOUNTS, cloudsYaml } from '../simulator/accounts.ts'
import { census } from '../simulator/census.ts'
import { type FaultHook, HttpFrontEnd } from '../simulator/http-front-end.ts'
import { seed } from '../simulator/seed.ts'
import { Simulation } from '../simulator/simulation.ts'
import { DirectDispatcher } from './direct-dispatcher.ts'
import { respond } from './respond.ts'
import { SERVICE_RULES } from './services/index.ts'
import { Store } from './store.ts'

const TIMING = { latencyMillis: 0, transitionMillis: 50, bootMillis: 50, tokenLifetimeMillis: 3_600_000 }

export interface RestSimulator {
  /** The only way to it: it listens on no port. */
  readonly dispatcher: Dispatcher
  readonly cloudsYaml: string
  /** Each is asked before every request. */
  readonly hooks: Set<FaultHook>
  /** For a test to change an object as the service, or another user, would. */
  readonly store: Store
  /** Work that begins from now on never ends. */
  stopTransitions(): void
  /** How many objects and links of each kind all projects have. */
  census(): Record<string, number>
}

/** The core simulator, with every other service of the catalogue beside it. Transitions take `clock`'s time. */
export function createRestSimulator(clock: Clock): RestSimulator {
  const url = 'http://simulator.invalid'
  const [simulation, store] = [new Simulation(url, TIMING), new Store()]
  simulation.later = (transition, millis = TIMING.transitionMillis): void => void clock.sleep(millis).then(transition)
  seed(simulation)
  for (const [service, { collections = {} }] of Object.entries(SERVICE_RULES)) {
    for (const [path, { seeded = [], idField = 'id' }] of Object.entries(collections))
      for (const fields of seeded) store.add({ service, path, id: fields[idField], fields: structuredClone(fields) })
  }
  const frontEnd = new HttpFrontEnd(simulation, false, (_, request) => respond(simulation, store, request))
  return {
    dispatcher: new DirectDispatcher(frontEnd),
    cloudsYaml: cloudsYaml(url),
    hooks: frontEnd.hooks,
    store,
    stopTransitions: () => void (simulation.later = (): void => {}),
    census() {
      const kinds = [
        ...ACCOUNTS.flatMap(({ projectId }) => census(simulation, projectId)).map(({ collection }) => collection),
        ...simulation.neutron.routers.all().flatMap((router) => router.routes.map(() => 'route')),
        ...store.census(),
      ]
      return Object.fromEntries([...Map.groupBy(kinds, (kind) => kind)].map(([kind, { length }]) => [kind, length]))
    },
  }
}

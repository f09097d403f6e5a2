import { expect, test } from 'vitest'
import type { Clock } from '../../../src/runtime/clock.ts'
import type { CloudAccess, DesiredState } from '../../../src/engine/model/desired-state.ts'
import { Stack } from '../../../src/engine/stack/stack.ts'
import { systemClock, systemRandom } from '../../../src/runtime/system-clock.ts'
import { DEFAULT_LIMITS } from '../../../src/hot/core/limits.ts'
import { toPlain } from '../../../src/hot/value/plain.ts'
import { reveal } from '../../../src/hot/value/value.ts'
import { Clouds } from '../../../src/resources/cloud/clouds.ts'
import { catalogue } from '../../../src/resources/catalogue.ts'
import type { Cloud } from '../../../src/resources/cloud/cloud.ts'
import { type Fault, type Simulator, startSimulator } from '../../../testbed/simulator/index.ts'
import { LOOPBACK } from '../../../testbed/cloud/cloud.ts'
import { DEFAULT_POLICY, inputOf, MemoryStore } from '../../../testbed/engine/engine.ts'
import { CORE_OBJECTS, everyCoreType, type Variant } from '../../../testbed/cloud/every-core-type.ts'

const SPEED = 40
const never = new Promise<never>(() => undefined)
const fastClock: Clock = {
  ...systemClock,
  now: () => performance.now() * SPEED,
  sleep: (millis, signal) => systemClock.sleep(millis / SPEED, signal),
}

/** The real engine, types and client against the simulator, in a "process" that can be killed between any two steps. */
class Victim {
  stack!: Stack<Cloud>
  private desired: DesiredState<Cloud> | undefined
  private cloud: CloudAccess<Cloud> | undefined
  private life = new AbortController()
  private readonly store = new MemoryStore()
  private readonly clouds = new Clouds({ catalogue, network: LOOPBACK })
  private readonly access: CloudAccess<Cloud>

  constructor(simulator: Simulator) {
    this.access = this.clouds.access({ keys: new Map([['clouds.yaml', simulator.cloudsYaml]]), name: 'demo' }, 'victim')
    this.kill()
  }

  kill() {
    this.life.abort()
    const { signal } = (this.life = new AbortController())
    const mortal = <T>(work: () => Promise<T>) =>
      signal.aborted ? never : work().finally(() => (signal.aborted ? never : undefined))
    const api =
      (cloud: Cloud): Cloud['api'] =>
      (service, signals) => {
        const real = cloud.api(service, {
          signal: AbortSignal.any([signals.signal, signal]),
          forceSignal: signals.forceSignal,
        })
        return new Proxy(real, {
          get:
            (_, name) =>
            (...args: unknown[]) =>
              mortal(() => Reflect.get(real, name).apply(real, args)),
        })
      }
    const connect: CloudAccess<Cloud>['connect'] = async (stop) => {
      const connection = await this.access.connect(stop)
      return Object.create(connection, {
        cloud: { value: Object.create(connection.cloud, { api: { value: api(connection.cloud) } }) },
      })
    }
    this.cloud = { credentials: this.access.credentials, connect }
    this.stack = new Stack({
      name: 'victim',
      documents: new Map(this.store.documents),
      store: { write: (changes) => mortal(() => this.store.write(changes)), fence: () => this.store.fence() },
      clock: {
        now: fastClock.now,
        yield: () => mortal(() => fastClock.sleep(0, signal)),
        sleep: (millis, stop) => mortal(() => fastClock.sleep(millis, AbortSignal.any([stop, signal]))),
      },
      catalogue,
      limits: DEFAULT_LIMITS,
      random: systemRandom,
      onChange() {},
      onEvent() {},
      onStop: (error) => expect.unreachable(String(error)),
    })
    if (this.desired) this.stack.setDesired({ ...this.desired, cloud: this.cloud })
  }

  /** No variant deletes the stack. */
  async converge(variant?: Variant) {
    const policy = { ...DEFAULT_POLICY, rollbackOnFailure: true, timeoutMillis: Infinity }
    const input = variant && inputOf(everyCoreType('victim', variant))
    this.desired = {
      generation: 1,
      input,
      notReady: undefined,
      cloud: this.cloud,
      policy,
      requests: new Map(),
      deleting: !variant,
    }
    this.stack.setDesired(this.desired)
    const stuck = Date.now() + 40_000
    const atRest = () => this.stack.view().released || this.stack.view().readiness.kind !== 'working'
    while (!atRest() && Date.now() < stuck) await new Promise((resolve) => setTimeout(resolve, 20))
    return this.stack.view()
  }

  close() {
    this.life.abort()
    return this.clouds.close()
  }
}

type Mishap = (victim: Victim) => Fault | undefined

const killed =
  (effect: Fault['effect']): Mishap =>
  (victim) => (victim.kill(), { answer: 'drop', effect })

const MISHAPS: Record<string, Mishap> = {
  'a crash before it': killed('none'),
  'a crash after it': killed('done'),
  'a lost response': () => ({ answer: 'drop', effect: 'done' }),
  'a late landing': () => ({ answer: 504, effect: { afterMillis: 200 } }),
  'a 429': () => ({ answer: 429, retryAfterSeconds: 0 }),
  'a 500': () => ({ answer: 500, effect: 'none' }),
  // Expiring every token would also hit a neighbour's one repeat, with the token that it has just been given.
  'an expired token': () => ({ answer: 401 }),
}

test.concurrent.for(Object.entries(MISHAPS))(
  'every request that changes the cloud survives %s',
  { timeout: 240_000 },
  async ([name, mishap], { expect, onTestFinished }) => {
    const simulator = await startSimulator({ transitionMillis: 5, log: false })
    const victim = new Victim(simulator)
    onTestFinished(async () => void (await Promise.all([victim.close(), simulator.stop()])))
    const hit = new Set<string>()
    simulator.intercept(({ service, method, path, body }) => {
      const request = JSON.stringify([method, path, body])
      // A late PUT or DELETE may land after a newer one, which no client can prevent.
      const applies = name === 'a late landing' ? method === 'POST' : method !== 'GET'
      if (!applies || service === 'identity' || hit.has(request)) return undefined
      hit.add(request)
      return mishap(victim)
    })
    const step = async (variant: Variant | undefined, status: string) => {
      hit.clear()
      const view = await victim.converge(variant)
      expect(view.stackStatus, view.readiness.message).toBe(status)
      await simulator.settled()
      const ids = Object.fromEntries(view.resources.map(({ path, physicalId }) => [path, physicalId]))
      if (variant) {
        const wiring = { port_holder: ids.server, disk_holder: ids.server, address_target: '10.71.0.9' }
        expect(toPlain(reveal(view.outputs!))).toEqual(wiring)
      }
      return ids
    }
    const census = () => {
      const groups = Map.groupBy(simulator.census(), ({ collection }) => collection)
      return Object.fromEntries([...groups].map(([collection, { length }]) => [collection, length]))
    }
    const oneOfEach = async () => {
      // A duplicate that landed late is swept up once the operation has ended.
      await expect.poll(census, { timeout: 20_000 }).toEqual(CORE_OBJECTS)
    }

    const created = await step({ userData: 'one', edition: 1 }, 'CREATE_COMPLETE')
    expect(hit.size).toBeGreaterThan(14)
    await oneOfEach()
    const updated = await step({ userData: 'two', edition: 2 }, 'UPDATE_COMPLETE')
    expect(
      Object.keys(created)
        .filter((path) => created[path] !== updated[path])
        .toSorted(),
    ).toEqual(['rule', 'server', 'spare_subnet'])
    await oneOfEach()
    expect(await step({ userData: 'three', edition: 3, broken: true }, 'ROLLBACK_COMPLETE')).toEqual(updated)
    await oneOfEach()
    await step(undefined, 'DELETE_COMPLETE')
    expect(census()).toEqual({})
  },
)

import { test } from 'vitest'
import type { Clock } from '../../../src/runtime/clock.ts'
import { systemClock } from '../../../src/runtime/system-clock.ts'
import { toPlain } from '../../../src/hot/value/plain.ts'
import { reveal } from '../../../src/hot/value/value.ts'
import { Clouds } from '../../../src/resources/cloud/clouds.ts'
import { catalogue } from '../../../src/resources/catalogue.ts'
import { type Fault, startSimulator } from '../../../testbed/simulator/index.ts'
import { LOOPBACK } from '../../../testbed/cloud/cloud.ts'
import { inputOf } from '../../../testbed/engine/engine.ts'
import { CORE_OBJECTS, everyCoreType, type Variant } from '../../../testbed/cloud/every-core-type.ts'
import { KillableStack } from './killable-stack.ts'

const SPEED = 40
const fastClock: Clock = {
  ...systemClock,
  now: () => performance.now() * SPEED,
  sleep: (millis, signal) => systemClock.sleep(millis / SPEED, signal),
}

/** No variant deletes the stack. */
async function converge(stack: KillableStack, variant?: Variant) {
  const input = variant && inputOf(everyCoreType('victim', variant))
  stack.set({ input, policy: { rollbackOnFailure: true }, deleting: !variant })
  const stuck = Date.now() + 40_000
  while (!stack.isAtRest && Date.now() < stuck) await new Promise((resolve) => setTimeout(resolve, 20))
  return stack.view
}

type Mishap = (victim: KillableStack) => Fault | undefined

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
    const clouds = new Clouds({ catalogue, network: LOOPBACK })
    const access = clouds.access({ keys: new Map([['clouds.yaml', simulator.cloudsYaml]]), name: 'demo' }, 'victim')
    const victim = new KillableStack({ name: 'victim', access, clock: fastClock })
    onTestFinished(async () => {
      victim.stop()
      await Promise.all([clouds.close(), simulator.stop()])
    })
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
      const view = await converge(victim, variant)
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

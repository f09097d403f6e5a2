import { onTestFinished } from 'vitest'
import { catalogue } from '../../../src/resources/catalogue.ts'
import type { Cloud } from '../../../src/resources/cloud/cloud.ts'
import { Clouds } from '../../../src/resources/cloud/clouds.ts'
import { LOOPBACK } from '../../../testbed/cloud/cloud.ts'
import { Harness, MemoryStore } from '../../../testbed/engine/engine.ts'
import { fastClock } from '../../../testbed/engine/fast-clock.ts'
import { createRestSimulator } from '../../../testbed/rest-simulator/index.ts'

/** One project of the REST simulator, for several stacks. Those that are opened under one name have one identity. */
export function sharedProject(cloud = 'demo') {
  const clock = fastClock()
  const simulator = createRestSimulator({ ...clock, sleep: () => Promise.resolve() })
  const clouds = new Clouds({ catalogue, network: LOOPBACK, dispatcher: simulator.dispatcher })
  const access = clouds.access({ keys: new Map([['clouds.yaml', simulator.cloudsYaml]]), name: cloud }, 'test')
  const [stacks, requests]: [Harness<Cloud>[], string[]] = [[], []]
  simulator.hooks.add(({ method, path }) => void requests.push(`${method} ${path}`))
  onTestFinished(async () => {
    await Promise.all(stacks.map((stack) => stack.stop()))
    await clouds.close()
  })
  const open = (name?: string) => {
    stacks.push(new Harness({ name, cloud: access, clock }))
    return stacks.at(-1)!
  }
  /** A stack that starts from a backup of another's state. */
  const restore = async (name: string, original: Harness<Cloud>) => {
    const store = Object.assign(new MemoryStore(), { documents: new Map(original.store.documents) })
    const copy = new Harness({ name, cloud: access, clock, store, owner: 'copy', takeBack: 'restored' })
    stacks.push(copy)
    await copy.apply(original.desired.input!)
    return copy
  }
  return { simulator, access, open, restore, requests }
}

import { inputOf } from '../../../testbed/engine/engine.ts'
import type { SimulatedRequest } from '../../../testbed/simulator/index.ts'
import type { KillableStack } from '../../integration/faults/killable-stack.ts'
import { VirtualTimeCloud } from '../../integration/faults/virtual-time-cloud.ts'

const LONGEST_WAIT = 3_600_000

/** The REST simulator with one stack that is open already, and a log of its requests. */
export class SimulatedStacks extends VirtualTimeCloud {
  readonly #requests: SimulatedRequest[] = []
  readonly #stack: KillableStack
  #checks = 0

  constructor(cloud = 'demo') {
    super()
    this.#stack = this.openStack(cloud)
    this.simulator.hooks.add((request) => void this.#requests.push(request))
  }

  /** Each output is the argument of a `get_attr`. */
  async apply(resources: object, outputs: Record<string, unknown[]> = {}, stack = this.#stack) {
    const values = Object.entries(outputs).map(([name, get_attr]) => [name, { value: { get_attr } }])
    stack.set({ input: inputOf({ resources, outputs: Object.fromEntries(values) }) })
    await this.pass(LONGEST_WAIT, () => stack.isAtRest)
    return stack.view
  }

  async drift() {
    const [stack, token] = [this.#stack, String(++this.#checks)]
    stack.set({ requests: new Map([['check', token]]) })
    await this.waitUntil(() => stack.view.requests.get('check')?.value === token && stack.isAtRest)
    return stack.view.drift
  }

  /** Of the requests whose method and path begin like this. */
  bodies(start: string) {
    return this.#requests.filter(({ method, path }) => `${method} ${path}`.startsWith(start)).map(({ body }) => body)
  }

  /** The stored fields of a collection's one object, to read or to change. */
  only(service: string, path: string) {
    return this.simulator.store.list(service, path)[0]!.fields
  }
}

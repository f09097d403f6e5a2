import { setTimeout as sleep } from 'node:timers/promises'
import { catalogue } from '../../../src/resources/catalogue.ts'
import { Clouds } from '../../../src/resources/cloud/clouds.ts'
import { LOOPBACK } from '../../../testbed/cloud/cloud.ts'
import { VirtualClock } from '../../../testbed/engine/virtual-clock.ts'
import { createRestSimulator } from '../../../testbed/rest-simulator/index.ts'
import { KillableStack } from './killable-stack.ts'

const STEP_MILLIS = 5000
const MAX_STEPS = 24
/** How many steps may pass in which no timer fires. */
const MAX_REAL_WAITS = 1000

/** The REST simulator and its stacks, on a clock that stands still while a request is under way. */
export class VirtualTimeCloud implements AsyncDisposable {
  readonly #clock = new VirtualClock()
  readonly simulator = createRestSimulator(this.#clock)
  readonly #clouds = new Clouds({
    catalogue,
    network: LOOPBACK,
    dispatcher: this.simulator.dispatcher,
    limits: { firstDelayMillis: 1, longestDelayMillis: 1 },
  })
  readonly #calls = new Set<Promise<unknown>>()
  readonly #stacks: KillableStack[] = []

  /** `cloud` is a name in the simulator's clouds.yaml. */
  openStack(cloud: string): KillableStack {
    const name = `stack${this.#stacks.length}`
    const access = this.#clouds.access(
      { keys: new Map([['clouds.yaml', this.simulator.cloudsYaml]]), name: cloud },
      name,
    )
    const onCall = (call: Promise<unknown>): void => {
      const ended: Promise<unknown> = Promise.allSettled([call]).then(() => this.#calls.delete(ended))
      this.#calls.add(ended)
    }
    const stack = new KillableStack({ name, access, clock: this.#clock, onCall })
    this.#stacks.push(stack)
    return stack
  }

  /** Lets this much time pass, or less if `done` holds sooner. */
  async pass(millis: number, done: () => boolean = () => false): Promise<void> {
    const end = this.#clock.now() + millis
    while (await this.#clock.run(end - this.#clock.now(), () => this.#calls.size > 0 || done())) {
      if (this.#calls.size === 0) return
      await Promise.all(this.#calls)
    }
  }

  /** Gives up after two virtual minutes, or at a wait that no timer ends, and leaves the verdict to the caller. */
  async waitUntil(done: () => boolean): Promise<void> {
    for (let steps = 0, waits = 0; !done() && steps < MAX_STEPS && waits < MAX_REAL_WAITS;) {
      const fired = this.#clock.fired
      await this.pass(STEP_MILLIS, done)
      if (this.#clock.fired > fired) steps++
      else if (!done()) await sleep(10, waits++)
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const stack of this.#stacks) stack.stop()
    await this.#clouds.close()
  }
}

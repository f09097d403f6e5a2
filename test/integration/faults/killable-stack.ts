import { once } from 'node:events'
import { expect } from 'vitest'
import type { CloudAccess, DesiredState } from '../../../src/engine/model/desired-state.ts'
import type { StackView } from '../../../src/engine/model/stack-status.ts'
import type { Catalogue } from '../../../src/engine/resource/catalogue.ts'
import type { ObjectType } from '../../../src/engine/resource/resource-type.ts'
import { Stack } from '../../../src/engine/stack/stack.ts'
import { DEFAULT_LIMITS } from '../../../src/hot/core/limits.ts'
import { catalogue } from '../../../src/resources/catalogue.ts'
import type { Cloud } from '../../../src/resources/cloud/cloud.ts'
import type { Clock } from '../../../src/runtime/clock.ts'
import { systemRandom } from '../../../src/runtime/system-clock.ts'
import { type Amendment, amended, DEFAULT_POLICY, MemoryStore } from '../../../testbed/engine/engine.ts'

const never = new Promise<never>(() => undefined)
let processes = 0

export interface KillableOptions {
  readonly name: string
  readonly access: CloudAccess<Cloud>
  readonly clock: Clock
  /** Is given each call to the cloud, and other work that takes real time, as it begins. */
  readonly onCall?: (call: Promise<unknown>) => void
}

/** The real engine, types and client, in a "process" that can be killed between any two steps. */
export class KillableStack {
  readonly #options: KillableOptions
  readonly #store = new MemoryStore()
  #process = new AbortController()
  #stack: Stack<Cloud>
  #desired: DesiredState<Cloud> = {
    generation: 0,
    input: undefined,
    notReady: undefined,
    cloud: undefined,
    policy: { ...DEFAULT_POLICY, timeoutMillis: Infinity },
    requests: new Map(),
    deleting: false,
  }

  constructor(options: KillableOptions) {
    this.#options = options
    this.#stack = this.#start()
  }

  get view(): StackView {
    return this.#stack.view()
  }

  get isAtRest(): boolean {
    const { released, readiness } = this.view
    return released || readiness.kind !== 'working'
  }

  set(change: Amendment<Cloud>): void {
    this.#desired = amended(this.#desired, change)
    this.#stack.setDesired(this.#desired)
  }

  /** Starts a new process on the stored state. Nothing of the old one runs again, not even a `finally`. */
  kill(): void {
    this.stop()
    this.#process = new AbortController()
    this.#stack = this.#start()
    this.#stack.setDesired(this.#desired)
  }

  stop(): void {
    this.#process.abort()
  }

  #start(): Stack<Cloud> {
    const { name, clock } = this.#options
    const { signal } = this.#process
    this.#desired = { ...this.#desired, cloud: accessUntil(signal, this.#options) }
    return new Stack({
      name,
      documents: new Map(this.#store.documents),
      store: { write: (changes) => until(signal, () => this.#store.write(changes)), fence: () => this.#store.fence() },
      clock: {
        now: () => clock.now(),
        yield: () => until(signal, () => clock.sleep(0, signal)),
        sleep: (millis, stop) => until(signal, () => clock.sleep(millis, AbortSignal.any([stop, signal]))),
      },
      catalogue: reportingKeyGeneration(signal, this.#options),
      limits: DEFAULT_LIMITS,
      random: systemRandom,
      signalUrl: 'https://signals.example',
      onChange() {},
      onEvent() {},
      onStop: (error) => expect.unreachable(String(error)),
    })
  }
}

/** Work that neither begins nor returns once its process has been killed. */
function until<T>(killed: AbortSignal, work: () => Promise<T>): Promise<T> {
  return killed.aborted ? never : work().finally(() => (killed.aborted ? never : undefined))
}

/** A key pair is generated on another thread, which takes real time and no call to the cloud. */
function reportingKeyGeneration(killed: AbortSignal, { onCall }: KillableOptions): Catalogue<Cloud> {
  const name = 'OS::Nova::KeyPair'
  const keyPair = catalogue.types.get(name) as ObjectType<Cloud>
  const prepare: typeof keyPair.prepare = (context) => {
    const result = keyPair.prepare!(context)
    onCall?.(Promise.race([result, once(killed, 'abort')]))
    return result
  }
  return { ...catalogue, types: new Map(catalogue.types).set(name, { ...keyPair, prepare }) }
}

function accessUntil(killed: AbortSignal, { access, onCall }: KillableOptions): CloudAccess<Cloud> {
  const call = <T>(work: () => Promise<T>): Promise<T> =>
    until(killed, () => {
      const result = work()
      onCall?.(result)
      return result
    })
  const process = ++processes
  const cloudOf = (cloud: Cloud): Cloud => ({
    ...cloud,
    // Locks are keyed by this, and those of a killed process must not outlive it.
    authURL: `${cloud.authURL}#${process}`,
    api(service, { signal, forceSignal, onWrite }) {
      const real = cloud.api(service, { signal: AbortSignal.any([signal, killed]), forceSignal, onWrite })
      return new Proxy(real, {
        get:
          (_, name) =>
          (...args: unknown[]) =>
            call(() => Reflect.get(real, name).apply(real, args)),
      })
    },
  })
  return {
    credentials: access.credentials,
    async connect(stop) {
      const connection = await call(() => access.connect(stop))
      const lookup: typeof connection.lookup = (...args) => call(() => connection.lookup(...args))
      return { ...connection, cloud: cloudOf(connection.cloud), lookup }
    },
  }
}

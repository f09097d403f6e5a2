import { randomUUID } from 'node:crypto'
import { stackDigest } from '../../src/engine/model/marker.ts'
import { Stack } from '../../src/engine/stack/stack.ts'
import type { CloudAccess, DesiredState, Policy, RequestName } from '../../src/engine/model/desired-state.ts'
import type { Clock, Random } from '../../src/runtime/clock.ts'
import type { Catalogue } from '../../src/engine/resource/catalogue.ts'
import type { Slot, StackOptions } from '../../src/engine/stack/options.ts'
import type { StateStore } from '../../src/engine/model/state-store.ts'
import { systemClock, systemRandom } from '../../src/runtime/system-clock.ts'
import type { StackEvent, StackView } from '../../src/engine/model/stack-status.ts'
import type { StackInput } from '../../src/hot/core/definition.ts'
import { DEFAULT_LIMITS, type Limits } from '../../src/hot/core/limits.ts'
import { fromPlain, toPlain } from '../../src/hot/value/plain.ts'
import { reveal, type TermDict } from '../../src/hot/value/value.ts'
import { catalogue } from '../../src/resources/catalogue.ts'

export const DEFAULT_POLICY: Policy = {
  timeoutMillis: 3_600_000,
  rollbackOnFailure: false,
  retryIntervalMillis: undefined,
  dryRun: false,
  requireApproval: 'Never',
  drift: { mode: 'Disabled', intervalMillis: 600_000 },
  deletionPolicy: 'Delete',
  paused: false,
  powerState: 'Running',
  adopt: new Map(),
  ignoreChanges: [],
  moved: [],
}

export type Amendment<C> = Partial<Omit<DesiredState<C>, 'policy'>> & { policy?: Partial<Policy> }

export function amended<C>(desired: DesiredState<C>, change: Amendment<C>): DesiredState<C> {
  return { ...desired, ...change, policy: { ...desired.policy, ...change.policy }, generation: desired.generation + 1 }
}

export interface Extras {
  parameters?: Record<string, unknown>
  files?: Record<string, string>
  environments?: string[]
}

/** A template given as an object becomes JSON, in the newest version unless it names one. */
export function inputOf(
  template: string | object,
  { parameters = {}, files = {}, environments = [] }: Extras = {},
): StackInput {
  const text =
    typeof template === 'string'
      ? template
      : JSON.stringify({ heat_template_version: '2021-04-16', ...template }, null, 1)
  return {
    template: { path: 'template.yaml', text },
    environments: environments.map((environment, index) => ({ path: `environment-${index}.yaml`, text: environment })),
    files: Object.entries(files).map(([path, file]) => ({ path, text: file })),
    parameters: fromPlain(parameters) as TermDict,
  }
}

export class MemoryStore implements StateStore {
  documents = new Map<string, string>()
  readonly id = randomUUID()
  writes = 0
  async write(changes: ReadonlyMap<string, string | undefined>) {
    this.writes++
    for (const [key, text] of changes) {
      if (text === undefined) this.documents.delete(key)
      else this.documents.set(key, text)
    }
  }
  async fence() {}
}

export interface HarnessOptions<C> extends Pick<StackOptions<C>, 'owner' | 'takeBack'> {
  name?: string
  cloud?: CloudAccess<C>
  catalogue?: Catalogue<C>
  policy?: Partial<Policy>
  limits?: Limits
  clock?: Clock
  random?: Random
  store?: MemoryStore
  signalUrl?: string
  acquireSlot?: () => Slot
  onEvent?: (event: StackEvent) => void
}

/** Drives one stack through the real engine, as the controller would, with its state in memory. */
export class Harness<C = unknown> {
  readonly store: MemoryStore
  desired: DesiredState<C>
  stack: Stack<C>
  private readonly options: HarnessOptions<C>
  private readonly watchers = new Set<() => void>()
  private fault: unknown
  private tokens = 0

  constructor(options: HarnessOptions<C> = {}) {
    this.options = options
    this.store = options.store ?? new MemoryStore()
    const policy = { ...DEFAULT_POLICY, ...options.policy }
    this.desired = {
      generation: 0,
      input: undefined,
      notReady: undefined,
      cloud: options.cloud,
      policy,
      requests: new Map(),
      deleting: false,
    }
    this.stack = this.open()
  }

  private open() {
    const { name = 'test', limits = DEFAULT_LIMITS, clock = systemClock, random = systemRandom } = this.options
    let due = false
    const onChange = () => {
      if (due) return
      due = true
      setImmediate(() => {
        due = false
        for (const watcher of this.watchers) watcher()
      })
    }
    const onStop = (error: unknown) => {
      this.fault = error
      onChange()
    }
    const types = this.options.catalogue ?? (catalogue as Catalogue<C>)
    const { store } = this
    return new Stack<C>({
      name,
      // Tests share a project, so stacks that are not named must not take each other for their own.
      digest: stackDigest('', '', this.options.name ?? this.store.id),
      limits,
      clock,
      random,
      signalUrl: this.options.signalUrl,
      owner: this.options.owner,
      takeBack: this.options.takeBack,
      acquireSlot: this.options.acquireSlot,
      catalogue: types,
      store,
      documents: new Map(store.documents),
      onChange,
      onStop,
      onEvent: (event) => this.options.onEvent?.(event),
    })
  }

  get view() {
    return this.stack.view()
  }

  /** As plain data, secrets revealed. */
  get outputs(): Record<string, any> {
    return toPlain(reveal(this.view.outputs ?? new Map())) as Record<string, any>
  }

  /** Physical ids by path. */
  get ids(): Record<string, string> {
    return Object.fromEntries(this.view.resources.map(({ path, physicalId }) => [path, physicalId ?? '']))
  }

  /** Changes what is desired, without waiting. */
  set(change: Amendment<C>) {
    this.desired = amended(this.desired, change)
    this.stack.setDesired(this.desired)
  }

  until(test: (view: StackView) => unknown): Promise<StackView> {
    return new Promise((resolve, reject) => {
      const look = () => {
        const { view } = this
        if (this.fault) reject(new Error('the stack stopped', { cause: this.fault }))
        else if (test(view)) resolve(view)
        else return
        this.watchers.delete(look)
      }
      this.watchers.add(look)
      look()
    })
  }

  /** Until it is done, holding, waiting for a person, released, or has failed to delete. */
  settled() {
    return this.until(
      ({ readiness, released, stackStatus }) =>
        released ||
        readiness.kind !== 'working' ||
        (stackStatus === 'DELETE_FAILED' && readiness.reason === 'ProgressingWithRetry'),
    )
  }

  apply(template: string | object | StackInput, extras: Extras & { policy?: Partial<Policy> } = {}) {
    const input =
      typeof template === 'object' && 'environments' in template ? (template as StackInput) : inputOf(template, extras)
    this.set({ input, policy: extras.policy })
    return this.settled()
  }

  /** Sets an annotation, and waits for its answer. */
  async ask(name: RequestName, value = `${++this.tokens}`) {
    this.set({ requests: new Map(this.desired.requests).set(name, value) })
    const view = await this.until(({ requests }) => requests.get(name)?.value === value)
    return view.requests.get(name)!
  }

  /** Sets an annotation, and waits for all that follows. */
  async request(name: RequestName, value?: string) {
    await this.ask(name, value)
    return this.settled()
  }

  /** Compares with the cloud now. */
  /** The rows without their values. */
  async drift() {
    const { result, message } = await this.ask('check')
    if (result !== 'Accepted') throw new Error(message)
    return this.view.drift?.map(({ values: _, ...row }) => row)
  }

  /** Of the last check, by `path.property`: the wanted and the actual value. */
  get driftValues() {
    const rows = this.view.drift ?? []
    return Object.fromEntries(
      rows.flatMap(({ path, values = [] }) =>
        values.map(({ property, wanted, actual }) => [`${path}.${property}`, [wanted, actual]]),
      ),
    )
  }

  /** Gives DELETE_FAILED after one failed try; the stack keeps trying until it is stopped. */
  async delete() {
    const again = this.desired.deleting && !this.view.released
    this.set({ deleting: true })
    return again ? this.request('retry') : this.settled()
  }

  /** A clean stop, and a new engine on the stored state. */
  async restart() {
    await this.stack.stop()
    this.stack = this.open()
    this.stack.setDesired(this.desired)
  }

  stop() {
    return this.stack.stop()
  }
}

/** Creates a stack and gives its view at rest. Nothing is deleted. */
export async function runStack<C>(input: StackInput, options: HarnessOptions<C> = {}) {
  const harness = new Harness(options)
  try {
    return await harness.apply(input)
  } finally {
    await harness.stop()
  }
}

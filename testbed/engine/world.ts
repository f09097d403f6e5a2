import { conditions } from '../../src/controller/status/conditions.ts'
import { movesOf, stacksIn } from '../../src/engine/machine/move-records.ts'
import type { CloudAccess, DesiredState, Policy, RequestName } from '../../src/engine/model/desired-state.ts'
import { Failure } from '../../src/engine/model/failure.ts'
import { stackDigest } from '../../src/engine/model/marker.ts'
import type { OtherStacks } from '../../src/engine/model/moves.ts'
import type { FindOwners } from '../../src/engine/model/object-owners.ts'
import type { StackEvent, StackView } from '../../src/engine/model/stack-status.ts'
import { Fenced, type StateStore } from '../../src/engine/model/state-store.ts'
import type { StackOptions } from '../../src/engine/stack/options.ts'
import { Stack } from '../../src/engine/stack/stack.ts'
import { ownedIn } from '../../src/engine/state/owned-objects.ts'
import { readRecord, readState } from '../../src/engine/state/state.ts'
import { DEFAULT_LIMITS } from '../../src/hot/core/limits.ts'
import type { Clock } from '../../src/runtime/clock.ts'
import { brokenConditionRules } from './conditions.ts'
import { amended, type Amendment, DEFAULT_POLICY, type Extras, inputOf } from './engine.ts'
import { ToyCloud } from './toy-cloud.ts'
import { type Line, toyCatalogue } from './toy-types.ts'
import { Dice, VirtualClock } from './virtual-clock.ts'

/** `late` gives no answer and takes effect afterwards. A crash in the middle of a write stores only some documents. */
export type Fault = 'crash before' | 'crash during' | 'crash after' | 'refused' | 'lost' | 'late'
export const FAULTS: Fault[] = ['crash before', 'crash during', 'crash after', 'refused', 'lost', 'late']
export type Operation = 'GET' | 'POST' | 'PUT' | 'DELETE' | 'write'

const LATENCY = 20
const LATENESS = 12_000
const HOUR = 3_600_000
/** A new one each time, so that what waits for it can be collected. */
const never = () => new Promise<never>(() => undefined)

interface Place {
  /** Shares its cloud and clock. */
  readonly beside?: World
  readonly name?: string
  readonly cluster?: string
}

/** A cloud, a state store and an operator process that can die, all on a virtual clock. */
export class World {
  readonly clock: VirtualClock
  readonly cloud: ToyCloud
  /** All stacks in this cloud, this one included. */
  readonly worlds: World[]
  readonly name: string
  /** Stacks of one cluster know of each other. Markers do not name it, as by default. */
  readonly cluster: string
  /** Every event that was announced, with whether it was notable. */
  readonly events: (StackEvent & { notable: boolean })[] = []
  /** The ids of objects that the stack has said that it leaves in the cloud. */
  readonly left = new Set<string>()
  owner: string
  /** What the status showed before an upgrade from state format 1. */
  fetched: StackOptions<Line>['fetched']
  takeBack: StackOptions<Line>['takeBack']
  readonly documents = new Map<string, string>()
  readonly dice: Dice
  /** Image ids by name. */
  readonly images = new Map([
    ['cirros', 'image-1'],
    ['debian', 'image-2'],
  ])
  fault: (operation: Operation) => Fault | undefined = () => undefined
  calls = 0
  writes = 0
  crashes = 0
  /** Why each process stopped by itself. */
  readonly stops: unknown[] = []
  desired: DesiredState<Line>
  stack!: Stack<Line>
  private life = { alive: true }
  private epoch = 0
  /** The stack that last wrote this one's state. */
  private writer: World = this
  private changes = 0
  private readonly markers = new Map<string, string[]>()
  private tokens = 0

  constructor(policy: Partial<Policy> = {}, seed = 1, { beside, name = 'toy', cluster = 'one' }: Place = {}) {
    this.clock = beside?.clock ?? new VirtualClock()
    this.cloud = beside?.cloud ?? new ToyCloud(this.clock)
    this.worlds = beside?.worlds ?? []
    this.owner = `uid-${this.worlds.push(this)}`
    this.name = name
    this.cluster = cluster
    this.dice = beside?.dice ?? new Dice(seed)
    const base = { generation: 0, input: undefined, notReady: undefined, requests: new Map(), deleting: false }
    this.desired = { ...base, cloud: this.access(), policy: { ...DEFAULT_POLICY, ...policy } }
    this.boot()
  }

  access({ projectId = 'demo', password = 'right', authURL = 'toy' } = {}): CloudAccess<Line> {
    return {
      credentials: `${projectId} ${password} ${authURL}`,
      connect: async () => {
        if (password === 'wrong') throw new Failure('Credentials', 'the password is wrong')
        const { life } = this
        const lookup = async (_kind: string, name: string) =>
          this.images.get(name) ?? Promise.reject(new Failure('Template', `no image ${name}`))
        const call: Line['call'] = async (method, { signal, onWrite }, effect) => {
          signal.throwIfAborted()
          if (method !== 'GET') onWrite?.()
          this.calls++
          return this.perform(life, method, () => effect(Object.assign(this.cloud, { caller: this })))
        }
        const identity = { authURL, projectId, region: 'one' }
        return { identity, cloud: { call }, lookup }
      },
    }
  }

  /** Starts a process. Without `crash`, the one before it lives on, as a deposed leader does. */
  boot() {
    const life = (this.life = { alive: true })
    const clock: Clock = {
      now: () => this.clock.now(),
      yield: () => clock.sleep(0, new AbortController().signal),
      sleep: (millis, signal) => this.clock.sleep(millis, signal).finally(() => (life.alive ? undefined : never())),
    }
    const store = this.storeFor(life, this)
    const { name, owner, takeBack, findOwners } = this
    const options = {
      name,
      owner,
      findOwners,
      otherStacks: this.otherStacks(life),
      catalogue: toyCatalogue,
      limits: DEFAULT_LIMITS,
      random: this.dice,
      clock,
      store,
    }
    const onStop = (error: unknown) => {
      this.stops.push(error)
      // Another stack has written the state while it was abandoned, so the controller loads it again.
      if (life === this.life && error instanceof Fenced && this.writer !== this)
        void Promise.resolve().then(() => this.boot())
    }
    this.stack = new Stack({
      ...options,
      documents: new Map(this.documents),
      fetched: this.fetched,
      signalUrl: 'https://signals.example',
      onChange: () => void this.changes++,
      // As the controller does, until the state names this HeatStack.
      takeBack: JSON.parse(this.documents.get('head') ?? '{}').owner === owner ? undefined : takeBack,
      onEvent: (event, notable) => {
        this.events.push({ ...event, notable })
        const [, id] = /^(\S+) (?:retained|released|left as it is)/.exec(event.reason) ?? []
        if (id) this.left.add(id)
      },
      onStop,
    })
    if (this.desired.generation > 0) this.stack.setDesired(this.desired)
  }

  private storeFor(life: { alive: boolean }, writer: World): StateStore {
    let epoch = this.epoch
    return {
      write: (changes) =>
        writer.perform(life, 'write', (partly) => {
          if (epoch !== this.epoch) throw new Fenced()
          if (writer !== this || this.writer !== this) epoch = ++this.epoch
          this.writer = writer
          this.writes++
          let whole = true
          for (const [key, text] of [...changes].toSorted(([a], [b]) => Number(a === 'head') - Number(b === 'head'))) {
            if (partly && (this.dice.below(2) === 0 || (key === 'head' && !whole))) {
              whole = false
              continue
            }
            if (text === undefined) this.documents.delete(key)
            else this.documents.set(key, text)
            if (key === 'head') this.tellOthers()
            if (key.startsWith('path/'))
              this.markers.set(
                key,
                JSON.parse(text ?? '[]').flatMap((stored: { key: string; id: string }) => [stored.key, stored.id]),
              )
          }
        }),
      fence: async () => void (epoch = ++this.epoch),
    }
  }

  /** Another stack in the same cloud. */
  neighbour(place: Place, policy: Partial<Policy> = {}) {
    return new World(policy, 0, { ...place, beside: this })
  }

  /** A new HeatStack of the same name, on the state that is there. */
  recreate(state: 'abandoned' | 'restored' | 'none' = 'abandoned') {
    const takeBack = state === 'none' ? undefined : state
    this.life.alive = false
    Object.assign(this, { owner: `${this.owner}+`, takeBack })
    this.desired = { ...this.desired, generation: 0, deleting: false, deletion: undefined, requests: new Map() }
    this.boot()
    return this
  }

  private readonly findOwners: FindOwners = async ({ ids }) =>
    this.worlds
      .filter((other) => other !== this && other.cluster === this.cluster)
      .flatMap((other) => ownedIn(readState(other.documents), other.name, ids))

  /** Its HeatStack has gone, and left state. */
  get isAbandoned() {
    const head = JSON.parse(this.documents.get('head') ?? '{}')
    return head.phase?.kind === 'abandoned' && head.owner === this.owner
  }

  private get others() {
    return this.worlds.filter((other) => other !== this && other.cluster === this.cluster)
  }

  /** As the watches do, a moment later. */
  private tellOthers() {
    const moves = (world: World) =>
      world.desired.policy.moved.some(({ stack }) => stack) || world.documents.get('head')?.includes('"moves"')
    if (!this.worlds.some(moves) || this.others.length === 0) return
    void this.clock.sleep(LATENCY).then(() => this.others.forEach((other) => other.stack.otherStacksChanged()))
  }

  private otherStacks(life: { alive: boolean }): OtherStacks {
    const named = (name: string) => this.others.find((other) => other.name === name)
    const read = (name: string) => this.perform(life, 'GET', () => new Map(named(name)?.documents))
    return {
      takers: () =>
        this.others.flatMap(({ name, desired, documents, stack }) => {
          const entries = stack.released ? [] : desired.policy.moved.filter((entry) => entry.stack === this.name)
          return entries.length > 0 || stacksIn(movesOf(readRecord(documents))).includes(this.name)
            ? [{ name, entries }]
            : []
        }),
      read,
      statusOf: (name) => {
        const other = named(name)
        if (other?.isAbandoned) return 'abandoned'
        return other?.desired.input && !other.desired.deleting && other.view.readiness.reason === 'Progressing'
          ? 'busy'
          : 'idle'
      },
      digestOf: (name) => stackDigest('', '', name),
      openAbandoned: async (name) => {
        const other = named(name)
        if (!other?.isAbandoned) return undefined
        const [documents, store] = await this.perform(
          life,
          'GET',
          () => [new Map(other.documents), other.storeFor(life, this)] as const,
        )
        const destroy = () =>
          this.perform(
            life,
            'write',
            () => void (other.isAbandoned && (other.documents.clear(), other.markers.clear())),
          )
        return other.isAbandoned ? { documents, store, destroy } : undefined
      },
    }
  }

  crash() {
    this.life.alive = false
    this.crashes++
    this.boot()
  }

  private async perform<T>(life: { alive: boolean }, operation: Operation, effect: (partly: boolean) => T): Promise<T> {
    if (!life.alive) return never()
    const fault = this.fault(operation)
    const silent = () => new Failure('Transport', 'no answer', { uncertain: operation !== 'GET' })
    const quietly = (partly: boolean) => {
      try {
        effect(partly)
      } catch {}
    }
    if (fault?.startsWith('crash')) {
      const inFlight = fault === 'crash during' && operation === 'POST'
      if (inFlight) void this.clock.sleep(LATENESS).then(() => quietly(false))
      else if (fault !== 'crash before') quietly(fault === 'crash during')
      this.crash()
      return never()
    }
    await this.clock.sleep(LATENCY / 2 + this.dice.below(LATENCY))
    if (operation === 'write' && !life.alive) return never()
    if (fault === 'late' && operation === 'POST') void this.clock.sleep(LATENESS).then(() => quietly(false))
    else if (fault === 'late' || fault === 'lost') quietly(false)
    try {
      if (fault) throw fault === 'refused' ? new Failure('Transport', 'service unavailable') : silent()
      return effect(false)
    } finally {
      await (life.alive ? undefined : never())
    }
  }

  get view() {
    return this.stack.view()
  }

  get ids(): Record<string, string | undefined> {
    return Object.fromEntries(this.view.resources.map(({ path, physicalId }) => [path, physicalId]))
  }

  thing(path: string) {
    return this.cloud.things.get(this.ids[path] ?? '')!
  }

  set(change: Amendment<Line>) {
    this.desired = amended(this.desired, change)
    this.stack.setDesired(this.desired)
    this.tellOthers()
    return this
  }

  give(template: object | string, extras?: Extras) {
    return this.set({ input: inputOf(template, extras) })
  }

  annotate(name: RequestName, value = `${++this.tokens}`) {
    return this.set({ requests: new Map(this.desired.requests).set(name, value) })
  }

  /** Lets time pass, showing `test` every new state of things, until it is content. No state may be a violation. */
  pass(millis: number, test: (view: StackView) => unknown = () => false) {
    let seen = -1
    return this.clock.run(millis, () => {
      if (seen === (seen = this.changes + this.writes + this.cloud.log.length)) return false
      const { view } = this
      const violations = this.violations(view)
      if (violations.length > 0) throw new Error(violations.join('\n'))
      return test(view)
    })
  }

  async until(test: (view: StackView) => unknown, millis = 2 * HOUR) {
    if (!(await this.pass(millis, test))) {
      throw new Error(
        `still waiting: ${JSON.stringify([this.view.stackStatus, this.view.readiness, this.stops.map(String)])}`,
      )
    }
    return this.view
  }

  /** Until it no longer works, and every request is answered. */
  settle() {
    return this.until(({ readiness, released, requests }) => {
      const stored = () => JSON.parse(this.documents.get('head') ?? '{}')
      const handled = ([name, value]: [RequestName, string]) =>
        requests.get(name)?.value === value || stored().handled?.[name]?.includes(value)
      return released || (readiness.kind !== 'working' && [...this.desired.requests].every(handled))
    })
  }

  /** What no moment may show: an object that stored state does not account for, or conditions that break the rules. */
  violations(view = this.view): string[] {
    const markers = new Set(this.worlds.flatMap((world) => [...world.left, ...[...world.markers.values()].flat()]))
    const orphans = [...this.cloud.things.values()].filter(
      ({ id, marker }) => marker !== 'stranger' && !markers.has(marker.split('_')[0]!) && !markers.has(id),
    )
    const { generation = 0, readiness, drift, revision, stackStatus, failure } = view
    const status = {
      observedGeneration: generation,
      conditions: conditions({ generation, readiness, drift }, [], 0),
      revision,
      stackStatus,
      drift,
    }
    return [
      ...orphans.map(({ id }) => `${id} is an orphan`),
      ...brokenConditionRules({ metadata: this.desired, status: status as never }),
      ...(failure?.category === 'Internal' ? [failure.message] : []),
      ...this.stops
        .filter((error) => !(error instanceof Fenced))
        .map((error) => `stopped: ${error instanceof Error ? error.stack : error}`),
    ]
  }

  /** How the cloud differs from the resources in the view: each must have exactly one object, and there must be no other. */
  mismatches(): string[] {
    const rows = this.view.resources.filter(({ type }) => type.startsWith('Toy::'))
    const ids = new Set(rows.map(({ physicalId }) => physicalId))
    return [
      ...rows
        .filter(({ physicalId = '' }) => !this.cloud.things.has(physicalId))
        .map(({ path }) => `${path} has no object`),
      ...[...this.cloud.things.values()]
        .filter(({ id, marker }) => !ids.has(id) && marker !== 'stranger')
        .map(({ id }) => `${id} is extra`),
    ]
  }
}

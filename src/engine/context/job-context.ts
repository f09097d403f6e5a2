import { type Place, TemplateError } from '../../hot/core/template-error.ts'
import type { Lookup, StackIdentity } from '../../hot/core/definition.ts'
import type { Limits } from '../../hot/core/limits.ts'
import { Secret, type Term, type TermDict } from '../../hot/value/value.ts'
import { backoff } from '../../runtime/backoff.ts'
import type { Notifier } from '../../runtime/notifier.ts'
import { SizeLimit } from '../limits/size-limit.ts'
import type { Clock, Random } from '../../runtime/clock.ts'
import type { Connection } from '../model/desired-state.ts'
import { Failure } from '../model/failure.ts'
import type { Action, Instance, Progress } from '../state/instance.ts'
import { knownOf, merged } from '../state/resource-data.ts'
import type { FindOwners } from '../model/object-owners.ts'
import { Ownership } from './ownership.ts'
import { PayloadLimiter } from './payload-limiter.ts'
import type { Catalogue, ResourceContext, ResourceData, DataPatch, ObjectType } from '../resource/resource-type.ts'
import type { Schema } from '../resource/schema.ts'
import type { State } from '../state/state.ts'

/** A backend that keeps answering the same request with its own error will not get better. */
const ANSWERED_TRIES = 6
const STEPS_PER_TURN = 100

export interface StackContext<C> {
  readonly name: string
  /** The stack's identity in markers. */
  readonly digest: string
  readonly state: State
  readonly catalogue: Catalogue<C>
  readonly limits: Limits
  readonly clock: Clock
  readonly random: Random
  readonly onChange: () => void
  readonly signalUrl: string | undefined
  /** Rings when a person has cleared a hook, or a signal has come. */
  readonly notifier: Notifier
  readonly findOwners?: FindOwners
}

export interface AbortSignals {
  readonly signal: AbortSignal
  readonly forceSignal: AbortSignal
  readonly onWrite?: () => void
}

export interface Wait {
  readonly what: string
  readonly since: number
}

/** One stretch of work on a stack, with one connection to its cloud. */
export class JobContext<C> {
  readonly shop: StackContext<C>
  readonly state: State
  readonly signals: AbortSignals
  readonly sizeLimit: SizeLimit
  readonly payloads: PayloadLimiter
  /** By path. */
  readonly waits = new Map<string, Wait>()
  /** By path, the passing trouble that is being retried. */
  readonly troubles = new Map<string, Failure>()
  /** By path, where each resource is written. */
  readonly places = new Map<string, Place>()
  readonly ownership: Ownership<C> = new Ownership(this)
  private readonly connection: Connection<C> | undefined
  private pinned: ReadonlySet<string> | undefined
  private steps = 0
  private turn: Promise<void> = Promise.resolve()

  constructor(shop: StackContext<C>, connection: Connection<C> | undefined, signals: AbortSignals) {
    this.shop = shop
    this.state = shop.state
    this.connection = connection
    this.signals = signals
    this.sizeLimit = new SizeLimit(shop.limits, (id) => shop.state.texts.find(id))
    this.payloads = new PayloadLimiter(shop.state)
  }

  get identity(): StackIdentity {
    return identityOf(this.shop)
  }

  objectType({ type: name }: Pick<Instance, 'type'>): ObjectType<C> {
    const type = this.shop.catalogue.types.get(name)
    if (type?.kind !== 'object') throw new Failure('Internal', `this release has no resource type ${name}`)
    return type
  }

  known(instance: Instance, schema: Schema, terms?: TermDict): ResourceData {
    return knownOf(this.shop, instance, schema, terms)
  }

  context(
    instance: Instance,
    terms: TermDict = instance.properties,
    signals: AbortSignals = this.signals,
  ): ResourceContext<C> {
    const context = Object.assign(this.known(instance, this.objectType(instance).properties, terms), {
      ...signals,
      key: instance.key,
      marker: instance.marker ?? instance.key,
      foreign: instance.ownership !== 'own',
      clock: this.shop.clock,
      random: this.shop.random,
      save: (notes: DataPatch, peerId?: string): Promise<void> =>
        this.save(peerId === undefined ? instance : this.state.byId(peerId), notes),
      nextSignal: (millis: number): Promise<void> => this.nextSignal(millis, signals.signal),
      waitingFor: (what: string): void => this.waitingFor(instance.path, what),
      lookup: (kind: string, nameOrId: string): Promise<string> => this.lookup(kind, nameOrId, instance.region),
      secrets: (): ReturnType<ResourceContext<C>['secrets']> => this.state.secrets,
    })
    // Only a type that uses the cloud needs the stack to have one.
    const cloud = { get: (): C => this.connected(instance.region).cloud, enumerable: this.connection !== undefined }
    return Object.defineProperty(context, 'cloud', cloud) as ResourceContext<C>
  }

  get hasCloud(): boolean {
    return this.connection !== undefined
  }

  /** The stack's own object that a look-up of this kind would find by its id. Some ids are names, such as a key pair's. */
  ownObject(kind: string, id: string): Instance | undefined {
    return this.state.withId(id).find(({ type }) => this.shop.catalogue.serves?.(type, kind))
  }

  async lookup(kind: string, nameOrId: string, region?: string): Promise<string> {
    if (this.ownObject(kind, nameOrId)) return nameOrId
    return this.connected(region).lookup(kind, nameOrId, this.signals.signal)
  }

  /** Throws TemplateError if the cloud has no such thing, unless it had when the input first named it. */
  async verify(lookup: Lookup, region?: string): Promise<void> {
    const { kind, value, secret, place } = lookup
    this.pinned ??= new Set(this.state.all().flatMap(({ pins, ready }) => (ready ? pins.map(([name]) => name) : [])))
    if (this.pinned.has(`${kind}:${value}`) || this.state.record.verified.includes(lookupDigest(this.state, lookup)))
      return
    if (secret) this.state.secrets.noticeTerm(new Secret(value))
    await this.lookup(kind, value, region).catch((error: unknown) => {
      if (!(error instanceof Failure) || error.category !== 'Template') throw error
      throw TemplateError.at(place, error.message)
    })
  }

  async availabilityZones(region?: string): Promise<Term> {
    return this.connected(region).availabilityZones?.(this.signals.signal) ?? []
  }

  /** Moves an instance to a new status, with an event. */
  transition(instance: Instance, action: Action, status: Progress, reason = '', notable = false): void {
    const { serial } = this.state.record
    const now = this.shop.clock.now()
    const startedAt = instance.timing?.serial === serial ? instance.timing.startedAt : now
    const timing = { serial, startedAt, endedAt: status === 'IN_PROGRESS' ? undefined : now }
    Object.assign(instance, { action, status, reason, timing })
    this.waits.delete(instance.path)
    this.state.touch(instance)
    this.state.addEvent(instance.path, `${action}_${status}`, reason, notable || status === 'FAILED')
  }

  waitingFor(path: string, what: string): void {
    if (this.waits.get(path)?.what !== what) this.waits.set(path, { what, since: this.shop.clock.now() })
  }

  /** Repeats a step that can be repeated for as long as the cloud is out of reach, or until `giveUp` aborts. */
  async retry<T>(path: string, giveUp: AbortSignal, step: () => Promise<T>): Promise<T> {
    try {
      for (let failures = 1, answered = 0; ; failures++) {
        try {
          return await step()
        } catch (error) {
          if (!isTransient(error) || giveUp.aborted) throw error
          if (error.details.requestId !== undefined && ++answered >= ANSWERED_TRIES) throw error
          this.troubles.set(path, error)
          this.shop.onChange()
          await this.shop.clock.sleep(backoff(failures, 500, 15_000), giveUp)
        }
      }
    } finally {
      if (this.troubles.delete(path)) this.shop.onChange()
    }
  }

  /** Lets other stacks have the event loop between runs of steps that do no I/O. */
  yieldToEventLoop(): Promise<void> {
    if (++this.steps % STEPS_PER_TURN === 0) {
      this.turn = this.turn.then(() => this.shop.clock.yield())
    }
    return this.turn
  }

  private async nextSignal(millis: number, signal: AbortSignal): Promise<void> {
    const over = new AbortController()
    const either = AbortSignal.any([signal, over.signal])
    await Promise.race([this.shop.notifier.wait(either), this.shop.clock.sleep(millis, either)]).finally(() =>
      over.abort(),
    )
  }

  private async save(instance: Instance | undefined, notes: DataPatch): Promise<void> {
    if (!instance) return undefined
    instance.data = merged(instance.data, notes)
    this.state.touch(instance)
    return this.state.flush()
  }

  private connected(region: string | undefined): Connection<C> {
    const connection = region === undefined ? this.connection : this.connection?.inRegion?.(region)
    if (connection) return connection
    throw new Failure('Credentials', 'this needs a cloud, and spec.cloud is not set')
  }
}

export function lookupDigest(state: State, { kind, value }: Lookup): string {
  return state.digest(`${kind}:${value}`)
}

/** Trouble that says nothing about the request itself. */
export function isTransient(error: unknown): error is Failure {
  if (!(error instanceof Failure)) return false
  return error.category === 'Transport' || (error.details.uncertain === true && error.category !== 'Internal')
}

export function identityOf({ name, state: { record } }: Pick<StackContext<unknown>, 'name' | 'state'>): StackIdentity {
  return { name, id: record.stackId, projectId: record.cloud?.projectId ?? '', region: record.cloud?.region ?? '' }
}

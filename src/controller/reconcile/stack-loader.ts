import type { Logger } from 'pino'
import type { HeatStack } from '../../api/heat-stack.ts'
import type { Signal } from '../../engine/model/desired-state.ts'
import { Fenced } from '../../engine/model/state-store.ts'
import { backoff } from '../../runtime/backoff.ts'
import { systemRandom } from '../../runtime/system-clock.ts'
import type { ControllerContext } from './context.ts'
import type { EngineContext, Listeners } from './create-engine.ts'
import { type LoadedStack, loadStack, type Ownership } from './load-stack.ts'
import { otherStacksOf } from './other-stacks.ts'
import { StackInbox } from './stack-inbox.ts'

const FIRST_RELOAD_MILLIS = 200
const LONGEST_RELOAD_MILLIS = 60_000

type LoaderContext = EngineContext & Pick<ControllerContext, 'log' | 'metrics' | 'references'>

export interface LoaderListeners extends Pick<Listeners, 'onChange' | 'onEvent'> {
  /** `isOutdated` has become true. */
  onOutdated(): void
}

/** Holds one stack's loaded state with its engine and its inbox, and knows when they must be loaded again. */
export class StackLoader {
  loaded: LoadedStack | undefined
  /** The stored state is no longer what was loaded, or the engine has stopped. */
  isOutdated = false
  readonly #context: LoaderContext
  readonly #log: Logger
  readonly #listeners: LoaderListeners
  #inbox: StackInbox | undefined
  #reload = { count: 0, at: 0 }

  constructor(context: LoaderContext, log: Logger, listeners: LoaderListeners) {
    this.#context = context
    this.#log = log
    this.#listeners = listeners
  }

  /** The backoff that is left after the engine stopped by itself. */
  get millisUntilReload(): number {
    return Math.max(0, this.#reload.at - performance.now())
  }

  /** Those in the inbox. */
  get signals(): readonly Signal[] | undefined {
    return this.#inbox?.consumer.signals
  }

  /** Nothing has been noticed that the engine has yet to act on. */
  get isIdle(): boolean {
    return !this.isOutdated && this.#inbox?.consumer.isIdle === true
  }

  /** One of the state's Secrets has changed. `goneUid` is set if it was deleted. */
  noticeState(goneUid: string | undefined): void {
    if (this.loaded?.kind !== 'own' || (goneUid && this.loaded.store.hasSecret(goneUid))) this.#markOutdated()
  }

  readonly noticeOtherStack = (): void => this.loaded?.stack?.otherStacksChanged()

  noticeInbox(gone: boolean): void {
    this.#inbox?.notice(gone)
  }

  async load(object: HeatStack, ownership: Ownership): Promise<LoadedStack> {
    this.isOutdated = false
    this.#inbox?.close()
    const inbox = new StackInbox(this.#context.client, this.#log, object.metadata, {
      onSignals: (): void => this.#deliverSignals(),
      handledIds: (): readonly string[] => this.loaded?.stack?.handledSignals ?? [],
    })
    this.#inbox = inbox
    const listeners: Listeners = {
      onChange: () => {
        this.#listeners.onChange()
        inbox.consumer.stackChanged()
      },
      onEvent: this.#listeners.onEvent,
      onStop: (error) => this.#onEngineStop(error),
      otherStacks: otherStacksOf(this.#context, object.metadata, (other) => {
        for (const kind of ['State', 'HeatStack'] as const)
          this.#context.references.add(this.noticeOtherStack, kind, other)
      }),
    }
    const loaded = await loadStack(this.#context, object, ownership, listeners, inbox)
    if (loaded.kind === 'own') loaded.store.onWrite = (bytes): void => this.#context.metrics.stateWritten(bytes)
    this.loaded = loaded
    return loaded
  }

  /** Stops the engine at its next safe point, and stores what it knows. */
  async unload(): Promise<void> {
    const { loaded } = this
    this.#inbox?.close()
    this.#inbox = undefined
    this.loaded = undefined
    await loaded?.stack?.stop()
    this.#context.references.clear(this.noticeOtherStack)
  }

  /** Signals do not wait for a reconcile, which may be in a slow download. */
  #deliverSignals(): void {
    const { loaded } = this
    if (loaded?.kind !== 'own' || !loaded.desired) return
    loaded.desired = { ...loaded.desired, signals: this.signals }
    loaded.stack.setDesired(loaded.desired)
  }

  #onEngineStop(error: unknown): void {
    const now = performance.now()
    const count = 1 + (now - this.#reload.at > 2 * LONGEST_RELOAD_MILLIS ? 0 : this.#reload.count)
    this.#reload = { count, at: now + backoff(count, FIRST_RELOAD_MILLIS, LONGEST_RELOAD_MILLIS, systemRandom) }
    if (error instanceof Fenced) this.#log.warn({ error: error.message }, 'reading the state again')
    else this.#log.error({ err: error }, 'the engine stopped; reading the state again')
    this.#markOutdated()
  }

  #markOutdated(): void {
    this.isOutdated = true
    this.#listeners.onOutdated()
  }
}

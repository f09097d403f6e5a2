import type { Logger } from 'pino'
import type { StoredInstance } from '../../engine/machine/instance.ts'
import type { Changes, StateStore, WriteOptions } from '../../engine/model/state-store.ts'
import { catalogue } from '../../resources/catalogue.ts'
import { InboxConsumer } from '../../signals/consumer.ts'
import type { KubeClient } from '../../kube/client.ts'
import type { ObjectName } from '../../kube/objects.ts'
import type { LoadedStack } from './load-stack.ts'
import { asStoreFull } from '../../store/segment.ts'
import { InboxSecret } from '../../store/inbox-secret.ts'

function takesSignals(documents: Changes): boolean {
  const instances = [...documents].flatMap(([key, text]) =>
    key.startsWith('path/') && text?.includes('"token":') ? (JSON.parse(text) as StoredInstance[]) : [],
  )
  return instances.some(({ type }) => catalogue.types.get(type)?.endpoint?.receive !== undefined)
}

/** The leader's side of one stack's inbox, for one session. Stacks that take no signals get no inbox. */
export class SignalConsumer {
  readonly feed: InboxConsumer
  readonly #inbox: InboxSecret
  readonly #log: Logger
  #provided = false

  constructor(client: KubeClient, log: Logger, stack: ObjectName, session: () => LoadedStack | undefined) {
    this.#inbox = new InboxSecret(client, stack)
    this.#log = log
    this.feed = new InboxConsumer(this.#inbox, {
      onSignals: (): void => this.#deliver(session()),
      handledIds: (): readonly string[] => session()?.stack?.view().heard ?? [],
      onError: (error): void => this.#warn(error),
    })
  }

  async open(documents: ReadonlyMap<string, string>): Promise<void> {
    if (!takesSignals(documents)) return
    this.#provided = true
    await this.#restore()
    await this.feed.load()
  }

  /** The inbox exists before any token is stored: later, the namespace may be terminating and take no new Secret. */
  guard(store: StateStore): StateStore {
    const write = async (changes: Changes, options?: WriteOptions): Promise<void> => {
      if (!this.#provided && !options?.useReserve && takesSignals(changes)) {
        await this.#inbox.ensure().catch((error: unknown) => Promise.reject(asStoreFull(error)))
        this.#provided = true
      }
      await store.write(changes, options)
    }
    return { write, fence: (): Promise<void> => store.fence() }
  }

  notice(gone: boolean): void {
    if (!gone) this.feed.inboxChanged()
    else if (this.#provided) void this.#restore()
  }

  close(): void {
    this.#provided = false
    this.feed.close()
  }

  /** Signals do not wait for a reconcile, which may be in a slow download. */
  #deliver(session: LoadedStack | undefined): void {
    if (session?.kind !== 'own' || !session.desired) return
    session.desired = { ...session.desired, signals: this.feed.signals }
    session.stack.setDesired(session.desired)
  }

  /** Someone may have removed it by force. A stack must be able to go on without it, if only to be deleted. */
  #restore(): Promise<void> {
    return this.#inbox.ensure().catch((error: unknown) => this.#warn(error))
  }

  #warn(error: unknown): void {
    this.#log.warn({ error: String(error) }, "cannot use the stack's inbox of signals")
  }
}

import type { Logger } from 'pino'
import { takesSignals } from '../../engine/index.ts'
import type { Changes, StateStore, WriteOptions } from '../../engine/model/state-store.ts'
import type { KubeClient } from '../../kube/client.ts'
import type { ObjectName } from '../../kube/objects.ts'
import { catalogue } from '../../resources/catalogue.ts'
import { InboxConsumer, type InboxListener } from '../../signals/consumer.ts'
import { InboxSecret } from '../../store/inbox-secret.ts'
import { asStoreFull } from '../../store/segment.ts'

/** The leader's side of one stack's inbox, for one loading of its state. Stacks that take no signals get no inbox. */
export class StackInbox {
  readonly consumer: InboxConsumer
  readonly #secret: InboxSecret
  readonly #log: Logger
  #needed = false

  constructor(client: KubeClient, log: Logger, stack: ObjectName, listener: Omit<InboxListener, 'onError'>) {
    this.#secret = new InboxSecret(client, stack)
    this.#log = log
    this.consumer = new InboxConsumer(this.#secret, {
      ...listener,
      onError: (error): void => this.#warn(error),
    })
  }

  async open(documents: ReadonlyMap<string, string>): Promise<void> {
    if (!takesSignals(documents, catalogue)) return
    this.#needed = true
    await this.#restore()
    await this.consumer.load()
  }

  /** The inbox exists before any token is stored: later, the namespace may be terminating and take no new Secret. */
  ensureBeforeWrites(store: StateStore): StateStore {
    const write = async (changes: Changes, options?: WriteOptions): Promise<void> => {
      if (!this.#needed && !options?.useReserve && takesSignals(changes, catalogue)) {
        await this.#secret.ensure().catch((error: unknown) => Promise.reject(asStoreFull(error)))
        this.#needed = true
      }
      await store.write(changes, options)
    }
    return { write, fence: (): Promise<void> => store.fence() }
  }

  notice(gone: boolean): void {
    if (!gone) this.consumer.inboxChanged()
    else if (this.#needed) void this.#restore()
  }

  close(): void {
    this.#needed = false
    this.consumer.close()
  }

  /** Someone may have removed it by force. A stack must be able to go on without it, if only to be deleted. */
  #restore(): Promise<void> {
    return this.#secret.ensure().catch((error: unknown) => this.#warn(error))
  }

  #warn(error: unknown): void {
    this.#log.warn({ error: String(error) }, "cannot use the stack's inbox of signals")
  }
}

import { setTimeout as sleep } from 'node:timers/promises'
import type { Log } from '../../kube/informer.ts'
import type { Caller } from '../identity/caller.ts'
import type { Credentials } from './credentials.ts'

/** After many deletes, Keystone needs minutes to remove the credentials. Requests wait only for this long. */
const WAIT_MILLIS = 3000

interface Cleanup {
  /** Whose request has come since the current pass began. */
  next: Caller | undefined
  answerable?: Promise<unknown>
}

/** Removes unused credentials when their user makes a request, with one pass at a time for each user and namespace. */
export class CredentialCleanup {
  readonly #credentials: Pick<Credentials, 'removeUnused'>
  readonly #log: Log
  readonly #running = new Map<string, Cleanup>()

  constructor(credentials: Pick<Credentials, 'removeUnused'>, log: Log) {
    this.#credentials = credentials
    this.#log = log
  }

  /** Never throws. What it has not done when it returns goes on in the background. */
  async afterRequest(caller: Caller, namespace: string): Promise<void> {
    if (caller.isDelegated) return
    const key = `${namespace}/${caller.userId}`
    const cleanup = this.#running.get(key) ?? { next: undefined }
    cleanup.next = caller
    this.#running.set(key, cleanup)
    cleanup.answerable ??= Promise.race([this.#run(key, cleanup, namespace), sleep(WAIT_MILLIS, 0, { ref: false })])
    await cleanup.answerable
  }

  async #run(key: string, cleanup: Cleanup, namespace: string): Promise<void> {
    while (cleanup.next) {
      const caller = cleanup.next
      cleanup.next = undefined
      await this.#credentials
        .removeUnused(caller, namespace)
        .catch((error: unknown) => this.#log.warn({ error: String(error) }, 'cannot remove unused credentials'))
    }
    this.#running.delete(key)
  }
}

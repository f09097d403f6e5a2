import { setTimeout as sleep } from 'node:timers/promises'
import type { KubeClient } from '../../kube/client.ts'
import { Informer, type Log } from '../../kube/informer.ts'
import { LEASES, type ObjectName } from '../../kube/objects.ts'
import type { LeaseObject } from './lease-directory.ts'

/** The random delay separates two standbys that have just given way to each other. */
const MOST_DELAY_MILLIS = 200

/** Lets a standby ask seldom and still take over at once. If it may not watch Leases, it only takes longer. */
export class LeaseChanges {
  #changed = new AbortController()

  /** Watches until the signal is aborted. */
  constructor(client: KubeClient, log: Log, lease: ObjectName, signal: AbortSignal) {
    const debug: Log['debug'] = (fields, message) => log.debug(fields, message)
    void new Informer<LeaseObject, LeaseObject>({
      client,
      log: { debug, warn: debug, error: debug },
      collection: LEASES,
      namespaces: [lease.namespace],
      keep: (object) => object,
      onChange: ({ name }, now): void => {
        if (name === lease.name || !now?.spec?.holderIdentity) this.#changed.abort()
      },
    }).start(signal)
  }

  /** Waits this long, or until the Lease has changed or another has been freed since the last wait. */
  async wait(millis: number, signal: AbortSignal): Promise<void> {
    await sleep(millis, undefined, { signal: AbortSignal.any([signal, this.#changed.signal]) }).catch(() => {})
    await sleep(Math.random() * MOST_DELAY_MILLIS, undefined, { signal }).catch(() => {})
    this.#changed = new AbortController()
  }
}

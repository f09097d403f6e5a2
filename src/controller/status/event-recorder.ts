import { randomBytes } from 'node:crypto'
import type { Logger } from 'pino'
import type { StackEvent } from '../../engine/model/stack-status.ts'
import { API_VERSION, KIND, nameStem, OPERATOR } from '../../api/names.ts'
import type { KubeClient } from '../../kube/client.ts'
import { EVENTS, type Metadata, pathOf } from '../../kube/objects.ts'
import { clip, timestamp } from '../../api/clip.ts'
import { TokenBuckets, type TokenRate } from '../../runtime/token-bucket.ts'

const EVENT_RATE: TokenRate = { burst: 25, perSecond: 0.1 }
const MESSAGE_LENGTH = 1024

/** One stack's log lines and Kubernetes Events. Events are best effort, and bounded; the log has them all. */
export class EventRecorder {
  readonly #client: KubeClient
  readonly #log: Logger
  readonly #stack: Metadata
  /** Two buckets, so that a thousand failed resources cannot crowd out the Event for the stack's own outcome. */
  readonly #rates = new TokenBuckets<'stack' | 'resources'>(EVENT_RATE)
  #sending = Promise.resolve()

  constructor(client: KubeClient, log: Logger, stack: Metadata) {
    this.#client = client
    this.#log = log
    this.#stack = stack
  }

  engineEvent({ path, status, reason, aboutData }: StackEvent, notable: boolean): void {
    const failed = status.endsWith('_FAILED')
    this.#log[failed ? 'warn' : notable ? 'info' : 'debug']({ path: path || undefined, status }, reason)
    if (!notable || !(aboutData || this.#rates.take(path ? 'resources' : 'stack', 1, Date.now()))) return
    this.#send(failed ? 'Warning' : 'Normal', status, [path, reason].filter(Boolean).join(': ') || status)
  }

  warn(reason: string, message: string): void {
    this.#log.warn({ reason }, message)
    if (this.#rates.take('stack', 1, Date.now())) this.#send('Warning', reason, message)
  }

  flush(): Promise<void> {
    return this.#sending
  }

  #send(type: 'Normal' | 'Warning', reason: string, message: string): void {
    const { namespace, name, uid } = this.#stack
    const now = Date.now()
    const event = {
      metadata: { name: `${nameStem(name)}.${now.toString(16)}${randomBytes(3).toString('hex')}` },
      involvedObject: { apiVersion: API_VERSION, kind: KIND, namespace, name, uid },
      type,
      reason,
      message: clip(message, MESSAGE_LENGTH),
      source: { component: OPERATOR },
      firstTimestamp: timestamp(now),
      lastTimestamp: timestamp(now),
      count: 1,
    }
    this.#sending = this.#sending
      .then(() => this.#client.create(pathOf(EVENTS, { namespace }), event))
      .then(
        () => {},
        (error: unknown) => this.#log.debug({ error: String(error) }, 'cannot record an Event'),
      )
  }
}

import type { Logger } from 'pino'
import type { Dispatcher } from 'undici'
import type { Holding } from '../../engine/model/object-owners.ts'
import type { Limits } from '../../hot/core/limits.ts'
import type { TermDict } from '../../hot/value/value.ts'
import type { ByteBudget } from '../../runtime/byte-budget.ts'
import type { Clouds } from '../../resources/cloud/clouds.ts'
import type { KubeClient } from '../../kube/client.ts'
import type { ObjectName } from '../../kube/objects.ts'
import type { Meter } from '../metrics/sink.ts'
import type { Seats } from '../scheduling/operation-limiter.ts'
import type { Subscriptions } from '../watch/references.ts'
import type { Turns } from '../scheduling/fair-scheduler.ts'
import type { Watches } from '../watch/watches.ts'

/** What all stacks share. */
export interface Services {
  readonly client: KubeClient
  readonly log: Logger
  readonly meter: Meter
  readonly watches: Watches
  readonly subscriptions: Subscriptions
  readonly clouds: Clouds
  /** For template URLs: it checks the address of every connection. */
  readonly fetcher: Dispatcher
  readonly downloadBudget: ByteBudget
  readonly limits: Limits
  readonly turns: Turns
  readonly seats: Seats
  /** Part of each stack's identity in the cloud. */
  readonly clusterName: string
  readonly settleMillis: number
  readonly signalUrl?: string
  /** Both of any stack, whichever process runs it. */
  holdingsOf(stack: ObjectName, ids: ReadonlySet<string>): Promise<Holding[]>
  outputsOf(stack: ObjectName): Promise<TermDict | undefined>
}

import type { Logger } from 'pino'
import type { Dispatcher } from 'undici'
import type { ObjectOwner } from '../../engine/model/object-owners.ts'
import type { Limits } from '../../hot/core/limits.ts'
import type { TermDict } from '../../hot/value/value.ts'
import type { ByteBudget } from '../../runtime/byte-budget.ts'
import type { Clouds } from '../../resources/cloud/clouds.ts'
import type { KubeClient } from '../../kube/client.ts'
import type { ObjectName } from '../../kube/objects.ts'
import type { MetricsSink } from '../metrics/sink.ts'
import type { OperationLimiter } from '../scheduling/operation-slots.ts'
import type { References } from '../watch/references.ts'
import type { FairScheduler } from '../scheduling/fair-scheduler.ts'
import type { Watches } from '../watch/watches.ts'

/** What all stacks share. */
export interface ControllerContext {
  readonly client: KubeClient
  readonly log: Logger
  readonly meter: MetricsSink
  readonly watches: Watches
  readonly references: References
  readonly clouds: Clouds
  /** For template URLs: it checks the address of every connection. */
  readonly fetcher: Dispatcher
  readonly downloadBudget: ByteBudget
  readonly limits: Limits
  readonly scheduler: FairScheduler
  readonly limiter: OperationLimiter
  /** Part of each stack's identity in the cloud. */
  readonly clusterName: string
  readonly settleMillis: number
  readonly signalUrl?: string
  /** Both of any stack, whichever process runs it. */
  ownedBy(stack: ObjectName, ids: ReadonlySet<string>): Promise<ObjectOwner[]>
  outputsOf(stack: ObjectName): Promise<TermDict | undefined>
}

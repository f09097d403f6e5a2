import type { Logger } from 'pino'
import type { ObjectOwner } from '../../engine/model/object-owners.ts'
import type { Limits } from '../../hot/core/limits.ts'
import type { TermDict } from '../../hot/value/value.ts'
import type { ByteBudget } from '../../runtime/byte-budget.ts'
import type { Clouds } from '../../resources/cloud/clouds.ts'
import type { KubeClient } from '../../kube/client.ts'
import type { ObjectName } from '../../kube/objects.ts'
import type { Fetcher } from '../../sources/fetcher.ts'
import type { FluxPoller } from '../../sources/flux-poller.ts'
import type { Applications } from '../argocd/applications.ts'
import type { MetricsSink } from '../metrics/sink.ts'
import type { FairQueue } from '../../runtime/fair-queue.ts'
import type { ActiveStack } from '../threads/active-stack.ts'
import type { References } from '../watch/references.ts'
import type { FairScheduler } from '../scheduling/fair-scheduler.ts'
import type { ClusterCache } from '../watch/cluster-cache.ts'

/** What the stacks of one worker share. */
export interface ControllerContext {
  readonly client: KubeClient
  readonly log: Logger
  readonly metrics: MetricsSink
  readonly cache: ClusterCache
  readonly references: References
  readonly clouds: Clouds
  /** For template URLs: it checks the address of every connection. */
  readonly fetcher: Fetcher
  readonly fluxPoller: FluxPoller
  readonly applications: Applications
  readonly downloadBudget: ByteBudget
  readonly limits: Limits
  readonly scheduler: FairScheduler
  readonly operationQueue: FairQueue
  /** Set before a stack's code runs, so that the right stack is suspected if the worker dies. */
  readonly activeStack: ActiveStack
  /** Part of each stack's identity in the cloud. */
  readonly clusterName: string
  readonly settleMillis: number
  /** How long an idle stack stays loaded. */
  readonly unloadMillis: number
  readonly signalUrl?: string
  /** Only the light worker has this. It asks for a stack to be moved to the heavy worker. */
  readonly onHeavyStack: ((stack: ObjectName) => void) | undefined
  /** These two answer for any stack, whichever thread or process runs it. */
  readonly ownedBy: (stack: ObjectName, ids: ReadonlySet<string>) => Promise<ObjectOwner[]>
  readonly outputsOf: (stack: ObjectName) => Promise<TermDict | undefined>
}

import { HEAT_STACKS, type HeatStack } from '../../api/heat-stack.ts'
import { KIND } from '../../api/names.ts'
import type { InputNotReady } from '../../engine/model/desired-state.ts'
import { pathOf } from '../../kube/objects.ts'
import { listNames } from '../../sources/source-error.ts'
import type { ControllerContext } from './context.ts'
import { STALL_MILLIS } from './stall-timer.ts'
import { EventRecorder } from '../status/event-recorder.ts'
import { type Member, memberOf, type Source } from '../argocd/application.ts'
import type { Tracking } from '../argocd/applications.ts'
import { awaitsHealth, comesInLaterWave, comesWithStack } from '../argocd/sync-rules.ts'

const POLL_MILLIS = { running: 1000, failed: 5000 }
/** Something that the sync waits for may need the stack's update, so a wait that leaves the stack not Ready has an end. */
const LONGEST_WAIT_MILLIS = 600_000

export type SyncWaitContext = Pick<ControllerContext, 'applications' | 'cache' | 'client' | 'log'>

export interface Reading {
  readonly sources: readonly Source[]
  /** It is a whole input, and not the one that the engine had last. */
  readonly isNewInput: boolean
  /** The stack can go on with an earlier input of the same spec. */
  readonly hasEarlierInput: boolean
}

export type SyncVerdict =
  /** `no-application` says that no Application was found to ask. */
  | { readonly kind: 'no-application' | 'go' }
  /** Without `notReady`, the stack keeps its earlier input and its conditions. */
  | { readonly kind: 'wait'; readonly notReady?: InputNotReady; readonly pollMillis: number }

type Listed = Source & { readonly member: Member }

function describe(objects: readonly Source[]): string {
  return listNames(objects.map(({ kind, name }) => `${kind}/${name}`))
}

/** Keeps one stack's new input back while Argo CD has applied only a part of the commit that it comes from. */
export class SyncWait {
  /** The stack reads something that Argo CD applies only after it has seen the stack Healthy. */
  hasLaterSources = false
  readonly #context: SyncWaitContext
  #notReadySince: number | undefined
  #awaitedSince: number | undefined
  #hasWarned = false

  constructor(context: SyncWaitContext) {
    this.#context = context
  }

  /** The next wait gets the whole time again. */
  reset(): void {
    this.#notReadySince = undefined
    this.#awaitedSince = undefined
    this.#hasWarned = false
  }

  async judge(object: HeatStack, reading: Reading): Promise<SyncVerdict> {
    const tracking = await this.#context.applications.tracking(object)
    const sources = reading.sources.flatMap((source): Listed[] => {
      const member = tracking && memberOf(tracking.application, object.metadata.namespace, source)
      return member ? [{ ...source, member }] : []
    })
    this.hasLaterSources = sources.some(({ member }) => tracking && member.wave > tracking.stack.wave)
    if (!tracking || sources.length === 0) return { kind: 'no-application' }
    const wait =
      this.#forLaterWave(object, tracking, sources) ??
      (reading.isNewInput ? this.#forStack(object, tracking, sources, reading) : undefined)
    if (wait) return wait
    if (!reading.isNewInput || !(await this.#hasNewerSpec(object))) return { kind: 'go' }
    const notReady: InputNotReady = { reason: 'Progressing', message: 'The spec has changed, and is being read' }
    return { kind: 'wait', notReady, pollMillis: POLL_MILLIS.running }
  }

  /** The health check calls `WaitingForSync` Healthy, since Argo CD would otherwise never reach that wave. */
  #forLaterWave({ metadata }: HeatStack, tracking: Tracking, sources: readonly Listed[]): SyncVerdict | undefined {
    const { application, stack } = tracking
    const waitsToo = ({ kind, name }: Source): boolean =>
      kind === KIND &&
      this.#context.cache.summaries.get({ namespace: metadata.namespace, name })?.notReady === 'WaitingForSync'
    const awaited = sources.filter((source) => comesInLaterWave(application, stack, source.member) || waitsToo(source))
    if (awaited.length === 0 || !this.#mayStayNotReady()) return undefined
    // A health check that does not know the reason calls it Progressing.
    this.#awaitedSince = awaitsHealth(application, stack) ? (this.#awaitedSince ?? performance.now()) : undefined
    if (performance.now() - (this.#awaitedSince ?? Infinity) >= STALL_MILLIS) return undefined
    const message = `Waiting for a later wave of Argo CD's sync, because of ${describe(awaited)}`
    return { kind: 'wait', notReady: { reason: 'WaitingForSync', message }, pollMillis: POLL_MILLIS.running }
  }

  #forStack(
    { metadata }: HeatStack,
    { application, stack }: Tracking,
    sources: readonly Listed[],
    { hasEarlierInput }: Reading,
  ): SyncVerdict | undefined {
    const objects: Listed[] = [{ kind: KIND, name: metadata.name, member: stack }, ...sources]
    const awaited = objects.filter(({ member }) => comesWithStack(application, stack, member))
    if (awaited.length === 0) return undefined
    if (application.sync === 'running') {
      if (hasEarlierInput) return { kind: 'wait', pollMillis: POLL_MILLIS.running }
      if (!this.#mayStayNotReady()) return undefined
      const message = `Waiting for Argo CD to apply ${describe(awaited)}`
      return { kind: 'wait', notReady: { reason: 'Progressing', message }, pollMillis: POLL_MILLIS.running }
    }
    if (!hasEarlierInput) return undefined
    if (!this.#hasWarned) {
      const { client, log } = this.#context
      new EventRecorder(client, log.child({ namespace: metadata.namespace, stack: metadata.name }), metadata).warn(
        'WaitingForSync',
        `Argo CD's sync failed before it applied ${describe(awaited)}, so the stack keeps its earlier input. ` +
          'Finish the sync, or set heatstack.dev/retry to apply what is in the cluster now.',
      )
    }
    this.#hasWarned = true
    return { kind: 'wait', pollMillis: POLL_MILLIS.failed }
  }

  #mayStayNotReady(): boolean {
    return performance.now() - (this.#notReadySince ??= performance.now()) < LONGEST_WAIT_MILLIS
  }

  /** The watch may be behind what the Application says. */
  async #hasNewerSpec({ metadata }: HeatStack): Promise<boolean> {
    const live = await this.#context.client.find(pathOf(HEAT_STACKS, metadata), { metadataOnly: true })
    return live !== undefined && live.metadata.generation !== metadata.generation
  }
}

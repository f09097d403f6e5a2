import type { Logger } from 'pino'
import { isUninstalling } from '../../api/crd-state.ts'
import { type HeatStack, requestValue } from '../../api/heat-stack.ts'
import type { Spec } from '../../api/spec.ts'
import type { DeletionContext } from '../../engine/model/desired-state.ts'
import type { KubeClient } from '../../kube/client.ts'
import { isTerminating } from '../../kube/namespace.ts'
import { destroyState } from '../../store/destroy.ts'
import { StalledDelete, type StalledDeleteContext } from './stalled-delete.ts'
import type { EventRecorder } from '../status/event-recorder.ts'
import type { Publisher } from '../status/publisher.ts'
import { labelAbandoned } from './abandoned-state.ts'
import { removeHiddenValues } from './hidden-values.ts'
import type { LoadedStack } from './load-stack.ts'

/** Kubernetes' side of deleting one HeatStack: what the engine must know of it, and the clean-up once the engine is done. */
export class StackDeletion {
  readonly #client: KubeClient
  readonly #log: Logger
  readonly #recorder: EventRecorder
  readonly #publisher: () => Pick<Publisher, 'removeOutputs' | 'status'>
  readonly #stalled: StalledDelete
  /** It was deleted with `--cascade=orphan`. Kubernetes may take its `orphan` finalizer off at any moment. */
  #orphaned = false
  #allowed = false

  constructor(
    context: StalledDeleteContext,
    recorder: EventRecorder,
    publisher: () => Pick<Publisher, 'removeOutputs' | 'status'>,
    wake: () => void,
  ) {
    this.#client = context.client
    this.#log = context.log
    this.#stalled = new StalledDelete(context, () => publisher().status, wake)
    this.#recorder = recorder
    this.#publisher = publisher
  }

  notice(object: HeatStack): void {
    const { metadata } = object
    this.#stalled.notice(object)
    this.#orphaned ||= metadata.deletionTimestamp !== undefined && metadata.finalizers?.includes('orphan') === true
  }

  close(): void {
    this.#stalled.close()
  }

  /** Deleting the CRD deletes every HeatStack, which must not delete every cloud resource. */
  async isAllowed({ metadata }: HeatStack): Promise<boolean> {
    this.#allowed ||= !(await isUninstalling(this.#client, metadata))
    return this.#allowed
  }

  async contextFor(object: HeatStack, spec: Spec): Promise<DeletionContext> {
    const { uid, namespace } = object.metadata
    const mayWait = spec.deletionPolicy === undefined && (spec.requireApproval ?? 'Never') !== 'Never'
    return {
      orphan: this.#orphaned,
      namespaceTerminating: mayWait && (await isTerminating(this.#client, namespace)),
      trackedBy: object.trackedBy,
      forget: requestValue(object, 'forget') === uid,
      abandonBecause: this.#stalled.abandonBecause,
    }
  }

  /** Whether nothing more is to be deleted in the cloud. */
  isDoneInCloud(object: HeatStack, loaded: LoadedStack, spec: Spec | undefined): boolean {
    if (loaded.kind === 'own') return loaded.store.isEmpty || loaded.stack.released
    if (loaded.kind !== 'damaged' && loaded.kind !== 'unsupported') return true
    const abandons = spec?.deletionPolicy === 'Abandon' || spec?.dryRun === true || this.#orphaned
    return abandons || this.#stalled.abandonBecause !== undefined || Boolean(requestValue(object, 'force-delete'))
  }

  /**
   * Removes the outputs, and destroys the state or labels it as abandoned. The engine must have stopped. After a crash
   * anywhere in here, the next reconcile finds released state or none, and comes back here.
   */
  async cleanUp(object: HeatStack, loaded: LoadedStack): Promise<void> {
    const { metadata } = object
    const { abandonBecause } = this.#stalled
    if (loaded.kind !== 'own') {
      const why = abandonBecause === undefined ? ` (${loaded.readiness.reason})` : `, because ${abandonBecause}`
      this.#recorder.warn('Abandoned', `Nothing in the cloud is deleted${why}.`)
    }
    if (loaded.kind === 'damaged' || loaded.kind === 'lost') this.#logLastKnownIds(object)
    const view = loaded.kind === 'own' ? loaded.stack.view() : undefined
    if (view?.abandoned) this.#recorder.warn('Abandoned', view.stackStatusReason ?? '')
    await Promise.all([this.#orphaned || this.#publisher().removeOutputs(), this.#recorder.flush()])
    const forgotten = requestValue(object, 'forget') === metadata.uid && loaded.kind !== 'abandoned'
    // Damaged state may be repaired, so it goes only when a person has asked for the stack to go without it.
    const isUseless = loaded.kind === 'lost' || (loaded.kind === 'damaged' && abandonBecause === undefined)
    const kept = view ? view.abandoned : !isUseless && !forgotten
    await (kept ? labelAbandoned(this.#client, metadata, true) : destroyState(this.#client, metadata))
    if (view && !kept) await removeHiddenValues(this.#client, metadata)
  }

  /** The status is the last place that knows what is in the cloud, and it goes with the HeatStack. */
  #logLastKnownIds({ metadata: { namespace, name } }: HeatStack): void {
    const { stackId, cloud, resources: rows = [] } = this.#publisher().status
    const resources = rows.flatMap(({ path, type, physicalId }) => (physicalId ? { path, type, physicalId } : []))
    this.#log.warn(
      { namespace, stack: name, stackId, cloud, resources },
      'releasing a stack with state that cannot be read; the resources that its status lists stay in the cloud',
    )
  }
}

import type { Readiness } from '../../engine/model/stack-status.ts'
import type { HeatStack } from '../../api/heat-stack.ts'
import type { ControllerContext } from '../reconcile/context.ts'
import { EventRecorder } from '../status/event-recorder.ts'
import { Publisher } from '../status/publisher.ts'

/** Says in a HeatStack's status why it is not being run, without reading its state or its sources. */
export class WaitingStack {
  readonly uid: string
  readonly #publisher: Publisher

  constructor(dependencies: ControllerContext, object: HeatStack) {
    this.uid = object.metadata.uid
    const recorder = new EventRecorder(dependencies.client, dependencies.log, object.metadata)
    this.#publisher = new Publisher(dependencies, object, recorder, () => {})
  }

  show(object: HeatStack, readiness: Readiness): void {
    this.#publisher.notice(object)
    this.#publisher.show({ override: { generation: object.metadata.generation ?? 0, readiness } })
  }

  close(): Promise<void> {
    return this.#publisher.close()
  }
}

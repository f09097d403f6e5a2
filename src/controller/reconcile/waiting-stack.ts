import type { Situation } from '../../engine/model/stack-status.ts'
import type { HeatStack } from '../../api/heat-stack.ts'
import type { Services } from './dependencies.ts'
import { Recorder } from '../status/event-recorder.ts'
import { Publisher } from '../status/publisher.ts'

/** Says in a HeatStack's status why it is not being run, without reading its state or its sources. */
export class HeldStack {
  readonly uid: string
  readonly #publisher: Publisher

  constructor(services: Services, object: HeatStack) {
    this.uid = object.metadata.uid
    const recorder = new Recorder(services.client, services.log, object.metadata)
    this.#publisher = new Publisher(services, object, recorder, () => {})
  }

  show(object: HeatStack, situation: Situation): void {
    this.#publisher.notice(object)
    this.#publisher.show({ verdict: { generation: object.metadata.generation ?? 0, situation } })
  }

  close(): Promise<void> {
    return this.#publisher.close()
  }
}

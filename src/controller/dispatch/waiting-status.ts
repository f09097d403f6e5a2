import { type HeatStack, statusOf } from '../../api/heat-stack.ts'
import type { Readiness } from '../../engine/model/stack-status.ts'
import type { KubeClient } from '../../kube/client.ts'
import { conditions } from '../status/conditions.ts'
import { StatusWriter } from '../status/writer.ts'

/** Says in a HeatStack's status why no worker runs it, without reading its state or its sources. */
export async function writeWaitingStatus(client: KubeClient, object: HeatStack, readiness: Readiness): Promise<void> {
  const previous = statusOf(object)
  const generation = object.metadata.generation ?? 0
  await new StatusWriter(client, object).write({
    ...previous,
    observedGeneration: generation,
    conditions: conditions({ generation, readiness, drift: undefined }, previous.conditions ?? [], Date.now()),
  })
}

import type { DeletionContext } from '../../engine/model/desired-state.ts'
import { type HeatStack, requestValue } from '../../api/heat-stack.ts'
import type { Spec } from '../../api/spec.ts'
import type { KubeClient } from '../../kube/client.ts'
import { isTerminating } from '../../kube/namespace.ts'

export function isOrphaning({ metadata }: HeatStack): boolean {
  return metadata.deletionTimestamp !== undefined && metadata.finalizers?.includes('orphan') === true
}

export async function deletionContext(
  client: KubeClient,
  object: HeatStack,
  spec: Spec,
  orphan: boolean,
): Promise<DeletionContext> {
  const { uid, namespace } = object.metadata
  const mayWait = spec.deletionPolicy === undefined && (spec.requireApproval ?? 'Never') !== 'Never'
  const namespaceTerminating = mayWait && (await isTerminating(client, namespace))
  return { orphan, namespaceTerminating, trackedBy: object.trackedBy, forget: requestValue(object, 'forget') === uid }
}

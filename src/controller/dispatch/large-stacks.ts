import { type HeatStack, statusOf } from '../../api/heat-stack.ts'
import type { ObjectName } from '../../kube/objects.ts'
import { segmentName } from '../../store/segment.ts'
import { LIGHT_RESOURCES } from '../scheduling/light-limits.ts'

/** About 750 KiB of state. */
const LIGHT_SEGMENTS = 2

/** Whether a stack is known to be large without loading it: by the resources in its status, or its number of state Secrets. */
export function isLarge(stack: HeatStack, hasSecret: (name: ObjectName) => boolean): boolean {
  const [, resources] = statusOf(stack).progress?.split('/') ?? []
  return Number(resources) > LIGHT_RESOURCES || hasSecret(segmentName(stack.metadata, LIGHT_SEGMENTS))
}

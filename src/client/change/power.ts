import type { Spec } from '../../api/spec.ts'
import type { Cluster, LiveStack } from '../cluster/cluster.ts'
import { sendRequest } from '../cluster/requests.ts'

export type PowerState = NonNullable<Spec['powerState']>

/** Suspends or resumes a stack, or tries again if that has failed. Returns the stack status that shows it is done. */
export async function setPowerState(cluster: Cluster, stack: LiveStack, powerState: PowerState): Promise<string> {
  const action = powerState === 'Suspended' ? 'SUSPEND' : 'RESUME'
  if (stack.spec.powerState !== powerState) await cluster.patch(stack, { powerState })
  else if (stack.status.stackStatus === `${action}_FAILED`) await sendRequest(cluster, stack, { name: 'retry' })
  return `${action}_COMPLETE`
}

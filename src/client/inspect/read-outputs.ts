import type { Cluster } from '../cluster/cluster.ts'
import { readOutputsAlone } from '../cluster/state-documents.ts'
import { type Output, outputsFrom, outputsOf } from './outputs.ts'
import { readStackDetails, type StackDetails } from './stack-details.ts'

export interface StackOutputs extends Pick<StackDetails, 'whyNoState'> {
  readonly outputs: Output[]
}

/** As `outputsOf`, without reading the stack's resources where that can be avoided. */
export async function readOutputs(cluster: Cluster, name: string): Promise<StackOutputs> {
  const stack = await cluster.get(name)
  const stored = await readOutputsAlone(cluster.client, stack.metadata)
  if (stored) return { outputs: outputsFrom(stored, stack.status) }
  const details = await readStackDetails(cluster, stack)
  return { outputs: outputsOf(details), whyNoState: details.whyNoState }
}

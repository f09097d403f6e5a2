import { queryParameters } from '../../engine/index.ts'
import { DEFAULT_LIMITS as limits } from '../../hot/core/limits.ts'
import { isKnown } from '../../hot/value/value.ts'
import { catalogue } from '../../resources/catalogue.ts'
import type { Cluster } from '../cluster/cluster.ts'
import { maskedRecord } from '../text/masked.ts'
import type { StackDetails } from './stack-details.ts'

/** The parameters of a stack that has never completed, without those whose source this user cannot read. */
async function requestedParameters(
  cluster: Cluster,
  details: StackDetails,
): Promise<Record<string, unknown> | undefined> {
  const { input, staticGraph } = await (await import('./static-graph.ts')).readStaticGraph(cluster, details)
  if (!input || !staticGraph) return undefined
  const unread = new Set(
    details.spec.parametersFrom?.map(({ name }) => name).filter((name) => !input.parameters.has(name)),
  )
  return maskedRecord(new Map([...staticGraph.parameters].filter(([name, term]) => isKnown(term) && !unread.has(name))))
}

/**
 * Those of the last revision that completed, or else those that the spec asks for. They are masked, and only the template
 * tells which are hidden, so there are none if it cannot be loaded.
 */
export async function parametersOf(
  cluster: Cluster,
  details: StackDetails,
): Promise<Record<string, unknown> | undefined> {
  const { metadata, documents, status } = details
  if (status.revision?.applied === undefined) return requestedParameters(cluster, details)
  const parameters = documents && queryParameters({ name: metadata.name, documents, catalogue, limits })
  return parameters && maskedRecord(parameters)
}

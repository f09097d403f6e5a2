import { loadStaticGraph, type StaticGraph } from '../../engine/index.ts'
import type { StackIdentity, StackInput } from '../../hot/core/definition.ts'
import { DEFAULT_LIMITS as limits } from '../../hot/core/limits.ts'
import { UNKNOWN } from '../../hot/value/value.ts'
import { catalogue } from '../../resources/catalogue.ts'
import type { Cluster, LiveStack } from '../cluster/cluster.ts'
import { readInputIfAllowed } from '../cluster/sources.ts'

/** The resources that an input declares, in the given stack if there is one. Undefined if the input cannot be loaded. */
export function staticGraphOf(input: StackInput, stack?: LiveStack): StaticGraph | undefined {
  const identity: StackIdentity = {
    name: stack?.spec.stackName ?? stack?.metadata.name ?? UNKNOWN,
    id: stack?.status.stackId ?? UNKNOWN,
    projectId: stack?.status.cloud?.projectId ?? UNKNOWN,
    region: stack?.status.cloud?.region ?? UNKNOWN,
  }
  return loadStaticGraph(input, identity, { catalogue, limits })
}

/** What a stack's spec asks for, as far as the user may read it. */
export async function readStaticGraph(
  cluster: Cluster,
  stack: LiveStack,
): Promise<{ readonly input?: StackInput; readonly staticGraph?: StaticGraph }> {
  const input = await readInputIfAllowed(cluster, stack.spec)
  return { input, staticGraph: input && staticGraphOf(input, stack) }
}

import type { StackDefinition } from '../../hot/core/definition.ts'
import type { JobContext } from '../context/job-context.ts'
import type { Instance } from '../machine/instance.ts'
import { isOfType } from './decide.ts'
import type { ResourceNode, StackNode } from './graph.ts'
import { type Visitor, Walk } from './walk.ts'

const UNCHANGED = {
  kind: 'keep',
  changed: [],
  because: [],
  irreversible: [],
  unreverted: [],
  deferred: [],
  tolerated: new Map(),
} as const

const NOT_STARTED = {
  wanted: { properties: new Map(), metadata: null, pins: new Map() },
  decision: { kind: 'create' },
} as const

export interface RebuiltGraph {
  readonly root: StackNode
  /** By path, at every depth. */
  readonly nodes: ReadonlyMap<string, ResourceNode>
  /** False if it was stopped, or if some node failed, so that its members and what depends on it are missing. */
  readonly complete: boolean
}

/**
 * The graph of a stack as it stands, for evaluating outputs and attributes. A resource that is in state keeps its stored
 * properties, so no name is looked up and no attribute is fetched for it. Nothing is changed.
 */
export async function rebuildGraph(
  context: JobContext,
  stack: StackDefinition,
  draining: AbortSignal,
): Promise<RebuiltGraph> {
  const stored = ({ path, type }: ResourceNode): Instance | undefined =>
    context.state.at(path).findLast((instance) => isOfType(instance, type))
  const visitor: Visitor = {
    draining,
    recall(node) {
      const instance = stored(node)
      if (!instance) return node.type.kind === 'composite' ? undefined : NOT_STARTED
      const { properties, metadata, pins } = instance
      return { wanted: { properties, metadata, pins: new Map(pins) }, decision: { ...UNCHANGED, instance, properties } }
    },
    leaf: async (node) => void (node.instance = stored(node)),
    failed: () => undefined,
  }
  const walk = new Walk(context, { mode: 'reapply', planning: true, adopt: new Map(), unhealthy: [] }, visitor)
  const root = walk.root(stack)
  return { root, nodes: walk.nodes, complete: await walk.visit(root) }
}

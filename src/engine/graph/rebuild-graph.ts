import type { StackDefinition } from '../../hot/core/definition.ts'
import type { JobContext } from '../context/job-context.ts'
import { SizeLimit } from '../limits/size-limit.ts'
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

/** A resource that is in state keeps its stored properties, so no name is looked up and no attribute is fetched for it. */
function storedWalk(context: JobContext, draining: AbortSignal, failed: Visitor['failed']): Walk {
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
    failed,
  }
  return new Walk(context, { mode: 'reapply', planning: true, adopt: new Map(), unhealthy: [] }, visitor)
}

/** The graph of a stack as it stands, for evaluating outputs and attributes. Nothing is changed. */
export async function rebuildGraph(
  context: JobContext,
  stack: StackDefinition,
  draining: AbortSignal,
): Promise<RebuiltGraph> {
  const walk = storedWalk(context, draining, () => undefined)
  const root = walk.root(stack)
  return { root, nodes: walk.nodes, complete: await walk.visit(root) }
}

/** The same for the members of one nested stack, which a walk has skipped and has counted towards the limits already. */
export async function rebuildMembers(context: JobContext, node: ResourceNode): Promise<StackNode> {
  const { signal } = context.signals
  const errors: unknown[] = []
  const sizeLimit = new SizeLimit(context.limits, (id) => context.state.texts.find(id))
  const walk = storedWalk({ ...context, sizeLimit }, signal, (_, error) => errors.push(error))
  const copy = { ...node, stackNode: { ...node.stackNode, reads: undefined } }
  if ((await walk.visitNode(copy)) && copy.child) return copy.child
  signal.throwIfAborted()
  throw errors[0]
}

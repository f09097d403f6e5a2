import type { StackDefinition } from '../../hot/core/definition.ts'
import { createJobContext, type JobContext } from '../context/job-context.ts'
import type { ResourceNode } from '../graph/graph.ts'
import { type Visitor, Walk } from '../graph/walk.ts'
import { parentPath } from '../model/path.ts'

/** The paths that a revision has. Neither `has` nor `lacks` holds within a nested stack whose members are not known yet. */
export class TemplatePaths {
  readonly #nodes: ReadonlyMap<string, ResourceNode>

  constructor(nodes: ReadonlyMap<string, ResourceNode>) {
    this.#nodes = nodes
  }

  get all(): string[] {
    return [...this.#nodes.keys()]
  }

  has(path: string): boolean {
    return this.#nodes.has(path)
  }

  lacks(path: string): boolean {
    if (this.has(path)) return false
    let outer = parentPath(path)
    while (outer !== '' && !this.has(outer)) outer = parentPath(outer)
    const node = this.#nodes.get(outer)
    return node?.type.kind !== 'composite' || node.child?.undecided === false
  }
}

/** Expands the nested stacks and groups of a revision, and decides nothing for any other resource. */
export async function templatePaths(context: JobContext, stack: StackDefinition | undefined): Promise<TemplatePaths> {
  if (!stack) return new TemplatePaths(new Map())
  const wanted = { properties: new Map(), metadata: null, pins: new Map() }
  const visitor: Visitor = {
    draining: context.signals.signal,
    recall: ({ type }) => (type.kind === 'composite' ? undefined : { wanted, decision: { kind: 'create' } }),
    leaf: () => Promise.resolve(),
    // The plan or the operation reports it.
    failed: () => undefined,
  }
  const own = createJobContext(context, context.connection, context.signals)
  const walk = new Walk(own, { mode: 'forward', planning: true, adopt: new Map(), unhealthy: [] }, visitor)
  await walk.visit(walk.root(stack))
  context.signals.signal.throwIfAborted()
  return new TemplatePaths(walk.nodes)
}

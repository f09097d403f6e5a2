import type { ResourceDefinition, StackDefinition, StackIdentity } from '../../hot/core/definition.ts'
import type { Instance } from '../machine/instance.ts'
import type { AdoptEntry } from '../model/desired-state.ts'
import type { Expansion, ResourceType } from '../resource/resource-type.ts'

/** A resource of the revision being walked. */
export interface ResourceNode {
  readonly path: string
  readonly definition: ResourceDefinition
  readonly type: ResourceType
  readonly stackNode: StackNode
  /** Explicit and implicit. */
  readonly dependencies: ResourceNode[]
  /** The instance that serves it, once that is decided. */
  instance?: Instance
  /** What a plan cannot know of it: its attributes, or its id too. */
  unknown?: 'attributes' | 'everything'
  /** A plan made `instance` up, so it has no id. */
  placeholder?: boolean
  /** Only while nothing at its path has been completed. */
  adoptData?: AdoptEntry
  child?: StackNode
}

/** The root stack or a nested one. */
export interface StackNode {
  readonly path: string
  /** The composite that it is the expansion of. */
  readonly owner: ResourceNode | undefined
  readonly stack: StackDefinition
  readonly identity: StackIdentity
  readonly expansion: Expansion
  /** The stack's name, as physical names begin. */
  readonly name: string
  /** Absent for the root stack's. */
  readonly region?: string
  /** Keys of what its ancestors depend on. */
  readonly inherited: readonly string[]
  /** A plan cannot tell which members it or an ancestor will have. */
  readonly undecided: boolean
  readonly nodes: Map<string, ResourceNode>
  /** Something within it has been changed, or begun to be. */
  changes: number
}

/** A resource that lives in state alone is adopted by being made from its entry in `spec.adopt.valuesFrom`. */
export function isInherited({ type, adoptData }: ResourceNode): boolean {
  return type.kind === 'local' && adoptData !== undefined
}

export function parentKey(stackNode: StackNode): string {
  return stackNode.owner?.instance?.key ?? ''
}

/** Keys of the instances that must outlive this node's. */
export function requirements(node: ResourceNode): string[] {
  const own = node.dependencies.flatMap(({ instance }) => (instance ? [instance.key] : []))
  return [...new Set([...own, ...node.stackNode.inherited])]
}

/** The composites around a node, innermost first. */
export function* ancestors(node: ResourceNode): Generator<ResourceNode> {
  for (let owner = node.stackNode.owner; owner; owner = owner.stackNode.owner) yield owner
}

import type { ResourceDefinition, StackDefinition, StackIdentity } from '../../hot/core/definition.ts'
import type { Instance } from '../machine/instance.ts'
import { joinKeys } from '../machine/requirements.ts'
import type { AdoptEntry } from '../model/desired-state.ts'
import type { Expansion } from '../resource/expansion.ts'
import type { ResourceType } from '../resource/resource-type.ts'
import type { SubtreeReads } from './subtree-reads.ts'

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
  /** Set for a nested stack that was not walked. It has no `child` until `open` has made one from state. */
  skipped?: { readonly members: readonly Instance[]; open(): Promise<void> }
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
  /** For each ancestor, the joined keys of what it depends on. */
  readonly inherited: readonly string[]
  /** A plan cannot tell which members it or an ancestor will have. */
  readonly undecided: boolean
  readonly nodes: Map<string, ResourceNode>
  /** Set if it or an ancestor may be skipped next time. All work within it then uses `reads.context`. */
  readonly reads?: SubtreeReads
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

function dependencyKeys({ dependencies }: ResourceNode): string[] {
  return dependencies.flatMap(({ instance }) => (instance ? [instance.key] : []))
}

/** What must outlive this node's instance, as in `Instance.requires`. */
export function requirements(node: ResourceNode): string[] {
  return [...new Set([...dependencyKeys(node), ...node.stackNode.inherited])]
}

/** What must outlive the members of this node. */
export function inheritedWithin(node: ResourceNode): readonly string[] {
  const keys = dependencyKeys(node)
  return keys.length > 0 ? [joinKeys(keys), ...node.stackNode.inherited] : node.stackNode.inherited
}

/** The composites around a node, innermost first. */
export function* ancestors(node: ResourceNode): Generator<ResourceNode> {
  for (let owner = node.stackNode.owner; owner; owner = owner.stackNode.owner) yield owner
}

/** It exists only to keep a group in service during its batches. */
export function isTemporary(node: ResourceNode): boolean {
  return [node, ...ancestors(node)].some(({ stackNode, definition }) =>
    stackNode.expansion.temporary?.includes(definition.name),
  )
}

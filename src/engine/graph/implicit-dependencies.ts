import type { Scope } from '../../hot/core/definition.ts'
import { TemplateError } from '../../hot/core/template-error.ts'
import { isDict, mapLeaves, Secret, type Term, type TermDict, UNKNOWN } from '../../hot/value/value.ts'
import type { SizeLimit } from '../limits/size-limit.ts'
import { moveOldSpellings } from '../resource/check-properties.ts'
import type { Sibling, Siblings } from '../resource/resource-type.ts'
import type { ResourceNode } from './graph.ts'

const PREFIX = '\0resource:'

const BEFORE_CREATION: Scope = {
  reference: (name): Term => PREFIX + name,
  attribute: (): Term => UNKNOWN,
  attributes: (): Term => UNKNOWN,
}

/** Adds the dependencies that types infer from their properties, such as a port after its network's subnets. */
export function addImplicitEdges(nodes: ReadonlyMap<string, ResourceNode>, sizeLimit: SizeLimit): void {
  const views = new Map<ResourceNode, Sibling>()
  const view = (node: ResourceNode): Sibling =>
    views.get(node) ?? views.set(node, asSibling(node, sizeLimit)).get(node) ?? asSibling(node, sizeLimit)
  const byType = Map.groupBy(nodes.values(), (node) => node.type.name)
  const siblings: Siblings = {
    ofType: (type): Sibling[] => (byType.get(type) ?? []).map(view),
    referredToBy(term): Sibling | undefined {
      const node = typeof term === 'string' && term.startsWith(PREFIX) && nodes.get(term.slice(PREFIX.length))
      return node ? view(node) : undefined
    },
  }
  for (const node of nodes.values()) {
    for (const { name } of node.type.implicitDependencies?.(view(node), siblings) ?? []) {
      const first = nodes.get(name)
      if (first && !node.dependencies.includes(first) && !reaches(first, node)) node.dependencies.push(first)
    }
    sizeLimit.check(() => node.definition.place)
  }
}

function asSibling(node: ResourceNode, sizeLimit: SizeLimit): Sibling {
  const { name, dependsOn } = node.definition
  return { name, dependsOn, reference: PREFIX + name, properties: staticProperties(node, sizeLimit) }
}

function staticProperties({ type, definition }: ResourceNode, sizeLimit: SizeLimit): TermDict {
  try {
    const evaluated = sizeLimit.addResult(definition.properties, definition.properties.evaluate(BEFORE_CREATION))
    const given = mapLeaves(evaluated, (leaf): Term => (leaf instanceof Secret ? leaf.value : leaf))
    return isDict(given) ? moveOldSpellings(type, given) : new Map()
  } catch (error) {
    // The resource itself reports this when its turn comes.
    if (error instanceof TemplateError) return new Map()
    throw error
  }
}

function reaches(from: ResourceNode, target: ResourceNode): boolean {
  const seen = new Set([from])
  for (const node of seen) for (const dependency of node.dependencies) seen.add(dependency)
  return seen.has(target)
}

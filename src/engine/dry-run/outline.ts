import type { StackDefinition } from '../../hot/core/definition.ts'
import { type Dict, MASK, reveal, type Value } from '../../hot/value/value.ts'
import type { StackNode } from '../graph/graph.ts'
import { maskDict } from '../masking/mask-dict.ts'
import type { StackSecrets } from '../state/stack-secrets.ts'

/** A resource as its template declares it, whether or not it has been started. */
export interface DeclaredMember {
  readonly path: string
  readonly type: string
  readonly builtinType: string
  readonly isNested: boolean
  readonly description: string | undefined
  /** Names in the same template. */
  readonly requiredBy: readonly string[]
}

/** What the root template, or a nested one, declares. */
export interface StackOutline {
  readonly description: string | undefined
  /** With their defaults. */
  readonly parameters: Dict
  readonly jsonParameters: ReadonlySet<string>
  /** Descriptions by name. */
  readonly outputs: ReadonlyMap<string, string | undefined>
  readonly members: readonly DeclaredMember[]
}

function withHiddenMasked({ parameters, parameterDetails }: StackDefinition): Dict {
  return new Map(
    [...parameters].map(([name, term]): [string, Value] => [
      name,
      parameterDetails.get(name)?.hidden ? MASK : reveal(term),
    ]),
  )
}

/** `clear` masks only the parameters that the template hides. */
export function outlineOf({ stack, nodes }: StackNode, secrets: StackSecrets, clear: boolean): StackOutline {
  const edges = [...nodes.values()].flatMap((user) => user.dependencies.map((used) => ({ user, used })))
  const users = Map.groupBy(edges, ({ used }) => used)
  const members = [...nodes.values()].map((node) => ({
    path: node.path,
    type: node.definition.declaredType,
    builtinType: node.type.name,
    isNested: node.type.kind === 'composite',
    description: node.definition.description,
    requiredBy: [...new Set(users.get(node)?.map(({ user }) => user.definition.name))],
  }))
  const { description, outputDescriptions } = stack
  const texts = { description, members }
  return {
    ...(clear ? texts : secrets.mask(texts)),
    parameters: clear ? withHiddenMasked(stack) : maskDict(secrets.markOutputs(stack.parameters)),
    jsonParameters: new Set([...stack.parameterDetails].flatMap(([name, { type }]) => (type === 'json' ? name : []))),
    outputs: new Map([...stack.outputs.keys()].map((name) => [name, outputDescriptions.get(name)])),
  }
}

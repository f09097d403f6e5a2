import { dependenciesOf } from '../../api/heat-stack.ts'
import type { Spec } from '../../api/spec.ts'
import { type DataKind, keyOf, type ObjectName } from '../../kube/objects.ts'
import { isObject } from '../../openstack/http/fields.ts'

export interface DataReference {
  readonly kind: DataKind
  readonly name: string
  /** Such as `spec.template.configMapKeyRef`. */
  readonly field: string
}

export interface NamedSpec extends ObjectName {
  readonly spec: Spec
}

const KINDS = new Map<string, DataKind>([
  ['configMapKeyRef', 'ConfigMap'],
  ['configMapRef', 'ConfigMap'],
  ['secretKeyRef', 'Secret'],
  ['secretRef', 'Secret'],
])

function referencesIn(value: unknown, field: string): DataReference[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => referencesIn(item, `${field}[${index}]`))
  return Object.entries(isObject(value) ? value : {}).flatMap(([key, item]) => {
    const kind = KINDS.get(key)
    const name = isObject(item) && item.name
    return kind && typeof name === 'string'
      ? { kind, name, field: `${field}.${key}` }
      : referencesIn(item, `${field}.${key}`)
  })
}

/** The ConfigMaps and Secrets that a part of a spec names. */
export function dataReferences(spec: Partial<Spec>): DataReference[] {
  return referencesIn({ ...spec, parameters: undefined }, 'spec')
}

/** The stack whose `outputsTo` writes this object. */
export function publisherOf<T extends NamedSpec>(
  stacks: readonly T[],
  kind: DataKind,
  { namespace, name }: ObjectName,
): T | undefined {
  return stacks.find(
    ({ spec: { outputsTo }, ...stack }) =>
      stack.namespace === namespace && name === (kind === 'Secret' ? outputsTo?.secret : outputsTo?.configMap),
  )
}

/** The stacks that one waits for or reads, as `namespace/name`. */
export function upstreamOf({ namespace, spec }: NamedSpec, stacks: readonly NamedSpec[]): string[] {
  const publishers = dataReferences(spec).flatMap(
    ({ kind, name }) => publisherOf(stacks, kind, { namespace, name })?.name ?? [],
  )
  return [...dependenciesOf(spec), ...publishers].map((name) => keyOf({ namespace, name }))
}

/** Each stack after those that it needs, as far as cycles allow. */
export function inDependencyOrder<T extends NamedSpec>(stacks: readonly T[]): T[] {
  const unvisited = new Map(stacks.map((stack) => [keyOf(stack), stack]))
  const visit = (key: string): T[] => {
    const stack = unvisited.get(key)
    unvisited.delete(key)
    return stack ? [...upstreamOf(stack, stacks).flatMap(visit), stack] : []
  }
  return stacks.map(keyOf).flatMap(visit)
}

/** A message if the stack is on a cycle of dependencies, which the operator never starts. */
export function describeCycle({ namespace, name, spec }: NamedSpec, stacks: readonly NamedSpec[]): string | undefined {
  const chains = new Map(dependenciesOf(spec).map((next) => [next, [name, next]]))
  for (const [reached, chain] of chains) {
    if (reached === name) return `Stacks depend on each other: ${chain.join(' -> ')}`
    const stack = stacks.find((each) => each.namespace === namespace && each.name === reached)
    for (const next of stack ? dependenciesOf(stack.spec) : [])
      if (!chains.has(next)) chains.set(next, [...chain, next])
  }
  return undefined
}

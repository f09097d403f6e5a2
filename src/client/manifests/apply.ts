import { fromWire } from '../../kube/json.ts'
import type { KubeObject } from '../../kube/objects.ts'
import { isObject } from '../../openstack/http/fields.ts'
import type { Fields } from './manifests.ts'

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration'
const GITOPS_MANAGERS = /^(argocd-controller|kustomize-controller|helm-controller|helm)$/

interface ManagedFields {
  readonly manager?: string
  readonly operation?: string
  readonly subresource?: string
  readonly fieldsV1?: unknown
}

export interface LiveObject extends KubeObject {
  readonly metadata: KubeObject['metadata'] & { readonly managedFields?: readonly ManagedFields[] }
}

/** The fields that the tool which applies the manifests set last time, as trees of their names. */
interface Ownership {
  readonly trees: readonly Fields[]
  readonly isClientSide: boolean
}

function fieldsIn(value: unknown): Fields {
  return isObject(value) ? value : {}
}

function fieldOf(value: unknown, key: string): unknown {
  return isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined
}

function treeOf(fieldsV1: unknown): Fields {
  const entries = Object.entries(fieldsIn(fieldsV1)).filter(([key]) => key.startsWith('f:'))
  return Object.fromEntries(entries.map(([key, inner]) => [key.slice('f:'.length), treeOf(inner)]))
}

function lastApplied({ metadata }: LiveObject): Fields | undefined {
  try {
    return fieldsIn(fromWire(metadata.annotations?.[LAST_APPLIED] ?? ''))
  } catch {
    return undefined
  }
}

function ownershipOf(live: LiveObject): Ownership {
  const entries = (live.metadata.managedFields ?? []).filter(({ subresource }) => !subresource)
  const tools = entries.filter(
    ({ manager = '', operation }) =>
      GITOPS_MANAGERS.test(manager) && (operation === 'Apply' || manager.startsWith('helm')),
  )
  const applied = lastApplied(live)
  if (applied && tools.length === 0) return { trees: [applied], isClientSide: true }
  // Flux takes over what kubectl has set, and so undoes it.
  const isFlux = tools.some(({ manager }) => manager === 'kustomize-controller')
  const undone = isFlux ? entries.filter(({ manager }) => manager?.startsWith('kubectl')) : []
  const owners = tools.length > 0 ? [...tools, ...undone] : entries.filter(({ operation }) => operation === 'Apply')
  return { trees: owners.map(({ fieldsV1 }) => treeOf(fieldsV1)), isClientSide: false }
}

function merge(
  live: unknown,
  given: unknown,
  { trees, isClientSide }: Ownership,
  kept: string[],
  path: string,
): unknown {
  if (given === null && isClientSide) return undefined
  if (given === undefined && trees.length === 0) {
    if (live !== undefined) kept.push(path)
    return live
  }
  if (!isObject(live) || (given !== undefined && !isObject(given))) return given
  if (given === undefined && (isClientSide || trees.every((tree) => Object.keys(tree).length === 0))) return undefined
  const entries = [...new Set([...Object.keys(live), ...Object.keys(fieldsIn(given))])].flatMap((key) => {
    const inner = {
      trees: trees.filter((tree) => Object.hasOwn(tree, key)).map((tree) => fieldsIn(tree[key])),
      isClientSide,
    }
    const value = merge(fieldOf(live, key), fieldOf(given, key), inner, kept, path ? `${path}.${key}` : key)
    return value === undefined ? [] : [[key, value] as const]
  })
  return given === undefined && entries.length === 0 ? undefined : Object.fromEntries(entries)
}

export interface Applied {
  readonly fields: Fields
  /** The paths of the fields that the manifest lacks and that stay. */
  readonly kept: readonly string[]
}

/**
 * These top-level fields of an object once its manifest is applied. An apply removes only the fields that an earlier apply
 * set, so what `kubectl patch` or `kubectl create` set stays.
 */
export function applyFields(live: LiveObject | undefined, manifest: Fields, names: readonly string[]): Applied {
  const pick = (object: unknown): Fields => Object.fromEntries(names.map((name) => [name, fieldOf(object, name)]))
  const kept: string[] = []
  return {
    fields: live ? fieldsIn(merge(pick(live), pick(manifest), ownershipOf(live), kept, '')) : pick(manifest),
    kept,
  }
}

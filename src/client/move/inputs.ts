import { isDeepStrictEqual } from 'node:util'
import { nameHash, OUTPUTS_LABEL } from '../../api/names.ts'
import { trackedBy } from '../../api/tracking.ts'
import { DATA_COLLECTIONS, type DataKind, type DataObject, pathOf } from '../../kube/objects.ts'
import type { Cluster } from '../cluster/cluster.ts'
import { UserError } from '../user-error.ts'
import { type Reference, referencesOf } from './references.ts'
import { carriedStack, placeOf, type StackMove } from './stack-move.ts'

/** A Secret or ConfigMap that the target lacks. */
export interface InputCopy {
  readonly kind: DataKind
  readonly name: string
  readonly manifest: object
}

interface InputObject extends DataObject {
  readonly type?: string
  readonly immutable?: boolean
}

function findInput({ client, namespace }: Cluster, kind: DataKind, name: string): Promise<InputObject | undefined> {
  return client.find(pathOf(DATA_COLLECTIONS[kind], { namespace, name }))
}

function contentOf({ data, binaryData }: DataObject, key: string | undefined): unknown {
  const entries = new Map(Object.entries({ ...data, ...binaryData }))
  return key === undefined ? entries : entries.get(key)
}

/** The copy belongs to nobody, so it has no owner, and no label by which a tool would prune it. */
function copyOf({ metadata, type, immutable, data, binaryData }: InputObject): object {
  const labels = trackedBy(metadata) || metadata.labels?.[OUTPUTS_LABEL] ? undefined : metadata.labels
  return { metadata: { name: metadata.name, labels }, type, immutable, data, binaryData }
}

async function requireFluxSource(target: Cluster, stack: string, { kind, name }: Reference): Promise<void> {
  const plural = `${kind.toLowerCase().replace(/y$/, 'ie')}s`
  for (const version of ['v1', 'v1beta2']) {
    const collection = { apiVersion: `source.toolkit.fluxcd.io/${version}`, plural }
    if (await target.client.find(pathOf(collection, { namespace: target.namespace, name }))) return
  }
  throw new UserError(`${stack} reads ${kind} "${name}"; create that in ${placeOf(target)} first`)
}

async function copyFor(
  move: StackMove,
  reference: Reference,
  moving: readonly string[],
): Promise<InputCopy | undefined> {
  const { kind, name, key, isLogin } = reference
  const [source, target] = [move.from.cluster, move.to.cluster]
  const fromGit = !carriedStack(move)
  if (kind !== 'Secret' && kind !== 'ConfigMap') {
    if (!fromGit) await requireFluxSource(target, move.name, reference)
    return undefined
  }
  const [original, existing] = [await findInput(source, kind, name), await findInput(target, kind, name)]
  if (!original) return undefined
  const { labels, ownerReferences } = original.metadata
  const isOutput = moving.some((stack) => labels?.[OUTPUTS_LABEL] === nameHash(stack))
  // The operator, the GitOps tool or another controller makes these again.
  if (isOutput || (fromGit && (trackedBy(original.metadata) || ownerReferences?.length))) return undefined
  if (!existing) return { kind, name, manifest: copyOf(original) }
  if (isLogin || isDeepStrictEqual(contentOf(original, key), contentOf(existing, key))) return undefined
  throw new UserError(
    `${kind} "${name}" has other contents in ${placeOf(target)}, which would change ${move.name}; make them equal first`,
  )
}

/** What the target lacks of the objects that the specs name. Throws UserError for one that differs or cannot be copied. */
export async function inputsToCopy(moves: readonly StackMove[]): Promise<InputCopy[]> {
  const moving = moves.map(({ name }) => name)
  const copies = new Map<string, InputCopy>()
  for (const move of moves) {
    const references = move.from.live && !move.to.live ? referencesOf(move.from.live.spec) : []
    for (const reference of new Map(references.map((each) => [JSON.stringify(each), each])).values()) {
      const copy = await copyFor(move, reference, moving)
      if (copy) copies.set(`${copy.kind}/${copy.name}`, copy)
    }
  }
  return [...copies.values()]
}

export async function requireFreeOutputs({ name: stack, from, to }: StackMove): Promise<void> {
  const { secret, configMap } = from.live?.spec.outputsTo ?? {}
  for (const [kind, name] of [
    ['Secret', secret],
    ['ConfigMap', configMap],
  ] as const) {
    const existing = name === undefined ? undefined : await findInput(to.cluster, kind, name)
    if (!existing || existing.metadata.labels?.[OUTPUTS_LABEL] === nameHash(stack)) continue
    throw new UserError(`${stack} writes its outputs to ${kind} "${name}", which is taken in ${placeOf(to.cluster)}`)
  }
}

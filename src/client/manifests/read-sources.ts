import type { Spec } from '../../api/spec.ts'
import type { AdoptEntry } from '../../engine/model/desired-state.ts'
import type { StackInput } from '../../hot/core/definition.ts'
import { DEFAULT_LIMITS as limits } from '../../hot/core/limits.ts'
import type { ObjectName } from '../../kube/objects.ts'
import { NetworkPolicy } from '../../openstack/http/network-guard.ts'
import { readAdoptData } from '../../sources/adopt-data.ts'
import { Downloads } from '../../sources/downloads.ts'
import type { EarlierReading } from '../../sources/fetch-id.ts'
import { type ArtifactRoute, Fetcher } from '../../sources/fetcher.ts'
import { readFileTree } from '../../sources/file-tree.ts'
import type { ObjectReader } from '../../sources/object-reader.ts'
import { readParameters } from '../../sources/parameters.ts'
import type { Manifests } from './manifests.ts'
import type { DataReference } from './references.ts'

/** What kustomize appends to the name of a generated ConfigMap or Secret. */
const NAME_HASH = /-[2456789bcdfghkmt]{10}$/

export interface SourceOptions {
  readonly reader: ObjectReader
  readonly allowedNetworks: readonly string[]
  /** The entries of `parametersFrom` whose values are not known. */
  readonly unknown: ReadonlySet<string>
  /** An earlier reading, whose texts stand for what the URLs serve. */
  readonly earlier?: EarlierReading
  readonly artifactRoute: ArtifactRoute
}

export interface Sources {
  readonly input: StackInput
  readonly adoptData: ReadonlyMap<string, AdoptEntry> | undefined
}

/** A spec's input, read as the operator reads it. Throws SourceError. */
export async function readSources(
  spec: Spec,
  { reader, allowedNetworks, unknown, earlier, artifactRoute }: SourceOptions,
): Promise<Sources> {
  const given = await readParameters(reader, spec, unknown)
  const adoptData = await readAdoptData(reader, spec)
  const fetcher = new Fetcher(new NetworkPolicy(allowedNetworks), artifactRoute)
  const context = {
    reader,
    downloads: new Downloads(fetcher, limits),
    limits,
    earlier: (): EarlierReading | undefined => earlier,
  }
  const tree = await readFileTree({ ...context, signal: new AbortController().signal }, spec).finally(() =>
    fetcher.close(),
  )
  return { input: { ...tree, ...given }, adoptData }
}

/** A message if kustomize has given the object a new name and has left the reference to it as it was. */
export function describeStaleName(
  manifests: Manifests,
  { namespace }: ObjectName,
  { kind, name, field }: DataReference,
): string | undefined {
  if (manifests.find(kind, { namespace, name })) return undefined
  const generated = manifests.all.find(
    ({ metadata, ...each }) =>
      each.kind === kind && metadata.namespace === namespace && metadata.name.replace(NAME_HASH, '') === name,
  )
  return (
    generated &&
    `${field} names the ${kind} "${name}", but the manifests have it as "${generated.metadata.name}". ` +
      "Add this field to the kustomization's nameReference configuration."
  )
}

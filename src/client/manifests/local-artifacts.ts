import { createHash } from 'node:crypto'
import { Readable } from 'node:stream'
import type { Spec } from '../../api/spec.ts'
import type { KubeObject } from '../../kube/objects.ts'
import type { ArtifactRoute } from '../../sources/fetcher.ts'
import type { ObjectFinder } from '../../sources/flux-source.ts'
import { UserError } from '../user-error.ts'

/** Archives of local folders, by the names of the Flux sources whose artifacts they stand for. */
export type LocalArtifacts = ReadonlyMap<string, Uint8Array>

const SOURCE_PATH = /^\/apis\/source\.toolkit\.fluxcd\.io\/\w+\/namespaces\/[^/]+\/\w+\/([^/]+)$/

/** Answers for each of these Flux sources as if Flux had just made the local archive its artifact. */
export function servingSources(artifacts: LocalArtifacts, client: ObjectFinder | undefined): ObjectFinder {
  const findShared = async (path: string): Promise<KubeObject | undefined> => {
    const [, name = ''] = SOURCE_PATH.exec(path) ?? []
    const archive = artifacts.get(name)
    if (!archive) return client?.findShared(path)
    const artifact = {
      url: `http://local.invalid/${name}.tar.gz`,
      digest: `sha256:${createHash('sha256').update(archive).digest('hex')}`,
    }
    const source = { metadata: { name, namespace: '', uid: '', resourceVersion: '' }, status: { artifact } }
    return source
  }
  return { findShared: findShared as ObjectFinder['findShared'] }
}

export function localRoute(artifacts: LocalArtifacts, otherwise?: ArtifactRoute): ArtifactRoute {
  return (artifact, signal) => {
    const archive = artifacts.get(artifact.source.name)
    return archive ? Readable.from([archive]) : otherwise?.(artifact, signal)
  }
}

export function fluxSourcesOf({ filesFrom = [] }: Partial<Spec>): string[] {
  return filesFrom.flatMap(({ sourceRef }) => sourceRef?.name ?? [])
}

/** A misspelt name would leave the cluster's artifact in use. Throws UserError. */
export function requireAllUsed(artifacts: LocalArtifacts, specs: readonly Spec[]): void {
  const used = new Set(specs.flatMap(fluxSourcesOf))
  const unused = artifacts.keys().find((name) => !used.has(name))
  if (unused !== undefined) throw new UserError(`no valid HeatStack has a sourceRef with the name "${unused}"`)
}

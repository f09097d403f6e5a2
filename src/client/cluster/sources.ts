import { DEFAULT_LIMITS as limits } from '../../hot/core/limits.ts'
import type { Spec } from '../../api/spec.ts'
import type { StackInput } from '../../hot/core/definition.ts'
import type { TermDict } from '../../hot/value/value.ts'
import { pathOf } from '../../kube/objects.ts'
import { NetworkPolicy } from '../../openstack/http/network-guard.ts'
import { Downloads } from '../../sources/downloads.ts'
import { type ArtifactRoute, Fetcher } from '../../sources/fetcher.ts'
import { ownArtifactPath } from '../../sources/flux-source.ts'
import { readFileTree } from '../../sources/file-tree.ts'
import { ObjectReader } from '../../sources/object-reader.ts'
import { readParameters } from '../../sources/parameters.ts'
import { SourceError } from '../../sources/source-error.ts'
import { UserError } from '../user-error.ts'
import type { Cluster } from './cluster.ts'
import { readOutputsAlone, readStateDocuments } from './state-documents.ts'

export function objectReaderFor({ client, namespace }: Cluster): ObjectReader {
  const outputsOf = async (stack: { namespace: string; name: string }): Promise<TermDict | undefined> => {
    const outputs = await readOutputsAlone(client, stack)
    if (outputs) return outputs
    const stored = await readStateDocuments(client, stack)
    if ('unreadable' in stored) throw new UserError(`cannot read the outputs of ${stack.name}. ${stored.unreadable}`)
    return stored.stack.unmaskedOutputs()
  }
  return new ObjectReader({ client, outputsOf }, namespace)
}

export function rethrowAsUserError(error: unknown): never {
  throw error instanceof SourceError ? new UserError(error.message) : error
}

/** A Service's name does not resolve outside the cluster, so the API server fetches the artifact with the user's rights. */
export function serviceProxyRoute({ client }: Cluster): ArtifactRoute {
  return (artifact, signal) => {
    const { hostname, port, protocol } = new URL(artifact.url)
    const [, service, namespace] = /^([\w-]+)\.([\w-]+)\.svc(\.|$)/.exec(hostname) ?? []
    if (service === undefined || protocol !== 'http:') return undefined
    // A bare number is matched with the Service's ports, and no port at all only with one that has no name.
    const path = pathOf({ apiVersion: 'v1', plural: 'services' }, { namespace, name: `${service}:${port || 80}` })
    return client.bytes(`${path}/proxy${ownArtifactPath(artifact)}`, signal)
  }
}

/** A spec's files, read as the operator reads them but with the user's rights. */
export async function readFiles(cluster: Cluster, spec: Spec): Promise<Omit<StackInput, 'parameters'>> {
  const fetcher = new Fetcher(new NetworkPolicy(cluster.allowedNetworks), serviceProxyRoute(cluster))
  const context = { reader: objectReaderFor(cluster), downloads: new Downloads(fetcher, limits), limits }
  return readFileTree({ ...context, signal: new AbortController().signal }, spec)
    .catch(rethrowAsUserError)
    .finally(() => fetcher.close())
}

export async function readInput(cluster: Cluster, spec: Spec): Promise<StackInput> {
  const parameters = await readParameters(objectReaderFor(cluster), spec).catch(rethrowAsUserError)
  return { ...(await readFiles(cluster, spec)), ...parameters }
}

/** As much of a spec's input as this user may read. State does not keep a revision that failed, so it cannot be used. */
export async function readInputIfAllowed(cluster: Cluster, spec: Spec): Promise<StackInput | undefined> {
  const ignoreUserError = (error: unknown): undefined => {
    if (!(error instanceof UserError)) throw error
  }
  const whole = await readInput(cluster, spec).catch(ignoreUserError)
  return whole ?? readInput(cluster, { ...spec, parametersFrom: [] }).catch(ignoreUserError)
}

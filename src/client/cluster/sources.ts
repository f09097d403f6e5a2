import type { Spec } from '../../api/spec.ts'
import { SourceError } from '../../sources/source-error.ts'
import { createFetcher, Downloads } from '../../sources/downloads.ts'
import { readFileTree } from '../../sources/file-tree.ts'
import { readParameters } from '../../sources/parameters.ts'
import { ObjectReader } from '../../sources/object-reader.ts'
import { readState } from '../../engine/state/state.ts'
import type { StackInput } from '../../hot/core/definition.ts'
import { DEFAULT_LIMITS as limits } from '../../hot/core/limits.ts'
import type { TermDict } from '../../hot/value/value.ts'
import { NetworkPolicy } from '../../openstack/http/network-guard.ts'
import { UserError } from '../user-error.ts'
import type { Cluster } from './cluster.ts'
import { readStateDocuments } from '../inspect/stack-details.ts'

/** What the openstack client would reach from here. Someone else may have written the spec, so never instance metadata. */
export const NETWORK = new NetworkPolicy(['127.0.0.0/8', '::1', '10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16'])

export function objectReaderFor({ client, namespace }: Cluster): ObjectReader {
  const outputsOf = async (stack: { namespace: string; name: string }): Promise<TermDict | undefined> => {
    const stored = await readStateDocuments(client, stack)
    if ('unreadable' in stored) throw new UserError(`cannot read the outputs of ${stack.name}. ${stored.unreadable}`)
    return readState(stored.documents).outputs?.values
  }
  return new ObjectReader({ client, outputsOf }, namespace)
}

export function rethrowAsUserError(error: unknown): never {
  throw error instanceof SourceError ? new UserError(error.message) : error
}

/** A spec's texts, read as the operator reads them but with the user's rights. */
export async function readFiles(cluster: Cluster, spec: Spec): Promise<Omit<StackInput, 'parameters'>> {
  const fetcher = createFetcher(NETWORK)
  const context = { reader: objectReaderFor(cluster), downloads: new Downloads(fetcher, limits), limits }
  return readFileTree({ ...context, signal: new AbortController().signal }, spec)
    .catch(rethrowAsUserError)
    .finally(() => fetcher.close())
}

export async function readInput(cluster: Cluster, spec: Spec): Promise<StackInput> {
  const parameters = await readParameters(objectReaderFor(cluster), spec).catch(rethrowAsUserError)
  return { ...(await readFiles(cluster, spec)), ...parameters }
}

/** As much of the input that a stack last tried as this user can read. State keeps no revision that failed. */
export async function readInputIfAllowed(cluster: Cluster, spec: Spec): Promise<StackInput | undefined> {
  const ignoreUserError = (error: unknown): undefined => {
    if (!(error instanceof UserError)) throw error
  }
  const whole = await readInput(cluster, spec).catch(ignoreUserError)
  return whole ?? readInput(cluster, { ...spec, parametersFrom: [] }).catch(ignoreUserError)
}

import { CloudChanged, StackGraph } from '../../engine/index.ts'
import type { Connection } from '../../engine/model/desired-state.ts'
import { Failure } from '../../engine/model/failure.ts'
import { TemplateError } from '../../hot/core/template-error.ts'
import { NetworkPolicy } from '../../openstack/http/network-guard.ts'
import { catalogue } from '../../resources/catalogue.ts'
import type { Cloud } from '../../resources/cloud/cloud.ts'
import { Clouds } from '../../resources/cloud/clouds.ts'
import { readCredentials } from '../../sources/credentials.ts'
import { SourceError } from '../../sources/source-error.ts'
import type { Cluster } from '../cluster/cluster.ts'
import { objectReaderFor, readInputIfAllowed } from '../cluster/sources.ts'
import { ENGINE_SETTINGS } from '../plan/engine-settings.ts'
import { maskedRecord } from '../text/masked.ts'
import type { StackDetails } from './stack-details.ts'

const CLOUD_MILLIS = 10_000
/** Asking Nova for these opens a console for whoever has the URL. */
const ON_REQUEST_ONLY = ['console_urls']

export interface Attributes {
  /** Masked. */
  readonly values: Readonly<Record<string, unknown>>
  /** Why some are missing. */
  readonly notes: readonly string[]
}

interface AttributeQuery {
  readonly cluster: Cluster
  readonly details: StackDetails
  readonly path: string
  /** To read beside the usual ones. */
  readonly more: readonly string[]
}

function isExpected(error: unknown): error is Error {
  return [SourceError, Failure, CloudChanged, TemplateError, DOMException].some((kind) => error instanceof kind)
}

async function resolve(
  query: AttributeQuery,
  signal: AbortSignal,
  connection?: Connection<Cloud>,
): Promise<Attributes> {
  const { cluster, details, path, more } = query
  const { metadata, spec, state, documents = new Map<string, string>() } = details
  const { name, namespace } = metadata
  // State keeps no input of a revision that failed, and the resource may be known only to that.
  const fallbackInput = state?.input() ? undefined : await readInputIfAllowed(cluster, spec)
  const graph = await StackGraph.open({
    ...ENGINE_SETTINGS,
    name,
    namespace,
    documents,
    connection,
    fallbackInput,
    signal,
  })
  const usual = graph?.attributeNames(path).filter((each) => !ON_REQUEST_ONLY.includes(each)) ?? []
  const resolved = await graph?.attributes(path, [...new Set([...usual, ...more])])
  if (!resolved) return { values: {}, notes: [`${path} has no attributes until a revision that has it completes`] }
  const notes = [...Map.groupBy(resolved.errors, ([, message]) => message)].map(
    ([message, entries]) => `no value for ${entries.map(([key]) => key).join(', ')}: ${message}`,
  )
  return { values: maskedRecord(resolved.values), notes }
}

/** A resource's attributes, from the cloud with the stack's credentials. If that fails, it gives those that state has. */
export async function readAttributes(query: AttributeQuery): Promise<Attributes> {
  const { cluster, details } = query
  const clouds = new Clouds({ catalogue, network: new NetworkPolicy(cluster.allowedNetworks) })
  try {
    const signal = AbortSignal.timeout(CLOUD_MILLIS)
    const access = await readCredentials(objectReaderFor(cluster), clouds, details.spec, details.metadata.name)
    return await resolve(query, signal, await access?.connect(signal))
  } catch (error) {
    if (!isExpected(error)) throw error
    const stored = await resolve(query, new AbortController().signal).catch((again: unknown) => {
      if (!isExpected(again)) throw again
    })
    return { values: stored?.values ?? {}, notes: [`only stored attributes are shown: ${error.message}`] }
  } finally {
    await clouds.close()
  }
}

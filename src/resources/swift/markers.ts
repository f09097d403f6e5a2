import { Failure } from '../../engine/model/failure.ts'
import type { MarkedObject } from '../../engine/resource/resource-type.ts'
import { hasStatus } from '../cloud/cloud-failure.ts'
import type { Api } from '../cloud/cloud.ts'
import { hasDefaultForm } from '../common/recovery.ts'
import type { HookContext } from '../common/hook-context.ts'
import { textOf } from '../common/response.ts'
import { fromWire, type Headers } from './headers.ts'

export const MARKER_HEADER = 'x-container-meta-heatstack-marker'

/** A listing does not show metadata, so this many containers with names that users chose are asked for theirs. */
const MAX_METADATA_READS = 16

export function swift(context: HookContext): Api {
  return context.cloud.api('object-store', context)
}

/** Undefined if the project has no such container. Swift would take a name with a slash for an object's. */
export async function head(context: HookContext, name: string): Promise<Headers | undefined> {
  if (name.includes('/')) return undefined
  try {
    const headers = await swift(context).head([name])
    return headers && fromWire(headers)
  } catch (error) {
    // Ceph's gateway answers 400 for a name that it does not allow. It may have one namespace for all projects, and
    // then answers 403 for another's container.
    const isRefused = hasStatus(error, 400, 403) && error.details.answered
    if (!isRefused || (await containerNames(context, name)).includes(name)) throw error
    return undefined
  }
}

/** The first 10,000, newest first. An account is not there until its first container is. */
export async function containerNames(context: HookContext, prefix?: string): Promise<string[]> {
  try {
    const found = await swift(context).list([], 'items', { query: { format: 'json', prefix }, shared: true })
    const newestFirst = found.toSorted((a, b) => textOf(b.last_modified).localeCompare(textOf(a.last_modified)))
    return newestFirst.map(({ name }) => textOf(name))
  } catch (error) {
    if (!hasStatus(error, 404)) throw error
    if (error.code !== 'NoSuchBucket') return []
    throw new Failure(
      'Credentials',
      "Ceph's gateway takes the account in the URL of Swift's endpoint for a container.",
      {
        requestId: error.details.requestId,
        hint: "Set object_store_endpoint_override to that URL without the account, or ask the cloud's operator for rgw_swift_account_in_url.",
      },
    )
  }
}

/** Throws if a 404 for this container only means that the endpoint is wrong. */
export async function requireAccount(context: HookContext, name: string): Promise<void> {
  await containerNames(context, name)
}

export async function markedContainers(context: HookContext, names: readonly string[]): Promise<MarkedObject[]> {
  const found = names.map(async (id) => {
    const headers = await head(context, id)
    const marker = headers?.[MARKER_HEADER]
    return marker ? [{ id, marker, created: Number(headers['x-timestamp']) }] : []
  })
  // Tools that clone a container copy its metadata too.
  const newestFirst = (await Promise.all(found)).flat().toSorted((a, b) => b.created - a.created)
  return [...new Map(newestFirst.map(({ id, marker }) => [marker, { id, marker }])).values()]
}

export async function readMarker(context: HookContext): Promise<string | undefined> {
  return (await head(context, context.id))?.[MARKER_HEADER]
}

export async function writeMarker(context: HookContext, marker: string | undefined): Promise<void> {
  // One that the stack made had a marker, so one without was made again by someone else.
  if (!context.foreign && (await readMarker(context)) === undefined) return
  try {
    // An empty value removes the header.
    await swift(context).raw('POST', [context.id], { headers: { [MARKER_HEADER]: marker ?? '' }, idempotent: true })
  } catch (error) {
    if (!hasStatus(error, 403, 404)) throw error
  }
}

export async function listMarked(context: HookContext): Promise<MarkedObject[]> {
  const names = await containerNames(context)
  const generated = names.filter((name) => hasDefaultForm(name) && name.startsWith(`${context.stack.name}-`))
  const chosen = names.filter((name) => !hasDefaultForm(name)).slice(0, MAX_METADATA_READS)
  return markedContainers(context, [...generated, ...chosen])
}

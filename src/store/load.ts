import { hasAllTexts } from '../engine/index.ts'
import { STATE_FORMAT } from '../engine/model/state-store.ts'
import { DEFAULT_LIMITS, describeLimit, type Limits } from '../hot/core/limits.ts'
import type { KubeClient } from '../kube/client.ts'
import { destroyState } from './destroy.ts'
import { type DataObject, type ObjectName, pathOf, SECRETS } from '../kube/objects.ts'
import { TooLarge } from './compression.ts'
import { type Manifest, readManifest } from './manifest.ts'
import { SecretStore } from './secret-store.ts'
import { Segment, segmentName } from './segment.ts'

export type StoredState =
  /** `documents` is empty for a stack that has no state. */
  | { readonly kind: 'readable'; readonly store: SecretStore; readonly documents: ReadonlyMap<string, string> }
  | { readonly kind: 'unreadable'; readonly message: string; readonly damaged: boolean }

export interface LoadOptions {
  /** Otherwise it finishes a `destroyState` or `moveState` that was cut short. It writes nothing else. */
  readonly readOnly?: boolean
  readonly limits?: Limits
  /** Which documents to unpack. For reading only. */
  readonly only?: (key: string) => boolean
}

const SEGMENTS_AT_ONCE = 16
const READ_ATTEMPTS = 3

class Unreadable extends Error {}

/** Something is missing. That may only be because the Secrets, which are not read at one moment, were being written. */
class Incomplete extends Unreadable {}

/** It is sound, as far as can be told, and another release or a higher limit would read it. */
class Unsupported extends Unreadable {}

const damaged = (secret: string): string => `The state in Secret ${secret} is damaged. Restore it from a backup.`

function tooLarge(limits: Limits): Unreadable {
  const limit = describeLimit(limits, 'stateBytes')
  return new Unsupported(`The state unpacks past ${limit}, or one of its documents past half of that.`)
}

/** Whatever goes wrong in decoding is the data's fault. Its message could quote the data, so it is dropped. */
async function decode<T>(secret: string, read: () => T | Promise<T>): Promise<T> {
  try {
    return await read()
  } catch {
    throw new Unreadable(damaged(secret))
  }
}

async function readSegments(
  client: KubeClient,
  stack: ObjectName,
  first: DataObject,
  count: number,
  limits: Limits,
): Promise<Segment[]> {
  const read = async (index: number): Promise<Segment> => {
    const name = segmentName(stack, index)
    const secret = index === 0 ? first : await client.find<DataObject>(pathOf(SECRETS, name))
    if (!secret) throw new Unreadable(`Secret ${name.name}, a part of the state, is missing. Restore it from a backup.`)
    return decode(name.name, () => Segment.read(client, secret))
  }
  const segments: Segment[] = []
  while (segments.length < count) {
    const length = Math.min(SEGMENTS_AT_ONCE, count - segments.length)
    segments.push(...(await Promise.all(Array.from({ length }, (_, offset) => read(segments.length + offset)))))
    if (segments.reduce((total, { bytes }) => total + bytes, 0) > limits.stateBytes) throw tooLarge(limits)
  }
  return segments
}

/** A move has made the state whole under its new name, and has yet to remove this copy. */
async function hasMoved(client: KubeClient, { namespace }: ObjectName, { movingTo, uid }: Manifest): Promise<boolean> {
  if (movingTo === undefined) return false
  const name = segmentName({ namespace, name: movingTo }, 0)
  const first = await client.find<DataObject>(pathOf(SECRETS, name))
  const target = first && (await decode(name.name, () => readManifest(first)))
  return target?.movedFrom?.uid === uid && !target.partial
}

async function removeMovedCopy(client: KubeClient, { namespace }: ObjectName, { movedFrom }: Manifest): Promise<void> {
  if (!movedFrom) return
  const source = { namespace, name: movedFrom.name }
  const first = await client.find(pathOf(SECRETS, segmentName(source, 0)), { metadataOnly: true })
  if (first && first.metadata.uid === movedFrom.uid) await destroyState(client, source)
}

async function readOnce(client: KubeClient, stack: ObjectName, options: LoadOptions): Promise<StoredState> {
  const { readOnly = false, only = (): boolean => true } = options
  const limits: Limits = options.limits ?? DEFAULT_LIMITS
  const name = segmentName(stack, 0)
  const first = await client.find<DataObject>(pathOf(SECRETS, name))
  const manifest = first && (await decode(name.name, () => readManifest(first)))
  const obsolete = manifest && (manifest.destroyed || (await hasMoved(client, stack, manifest)))
  if (obsolete && !readOnly) await destroyState(client, stack)
  if (!first || !manifest || manifest.partial || obsolete) {
    return { kind: 'readable', store: new SecretStore(client, stack, limits), documents: new Map() }
  }
  if (manifest.format > STATE_FORMAT) {
    throw new Unsupported(
      `The state has format ${manifest.format}, and this release reads up to ${STATE_FORMAT}. Upgrade the operator.`,
    )
  }
  if (!readOnly) await removeMovedCopy(client, stack, manifest)
  const segments = await readSegments(client, stack, first, manifest.shards, limits)
  const store = new SecretStore(client, stack, limits, segments, manifest)
  const documents = await store.documents(only).catch((error: unknown) => {
    if (error instanceof TooLarge) throw tooLarge(limits)
  })
  if (!documents || !hasAllTexts(documents)) throw new Incomplete(damaged(name.name))
  return { kind: 'readable', store, documents }
}

export async function loadState(
  client: KubeClient,
  stack: ObjectName,
  options: LoadOptions = {},
): Promise<StoredState> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await readOnce(client, stack, options)
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error
      if (!(error instanceof Incomplete) || attempt === READ_ATTEMPTS)
        return { kind: 'unreadable', message: error.message, damaged: !(error instanceof Unsupported) }
    }
  }
}

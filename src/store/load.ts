import { hasAllTexts } from '../engine/state/shared-texts.ts'
import { STATE_FORMAT } from '../engine/model/state-store.ts'
import { DEFAULT_LIMITS, describeLimit, type Limits } from '../hot/core/limits.ts'
import { nameHash, STATE_FINALIZER, STATE_LABEL } from '../api/names.ts'
import type { KubeClient } from '../kube/client.ts'
import { setFinalizer } from '../kube/finalizers.ts'
import { InboxSecret } from './inbox-secret.ts'
import { type DataObject, type KubeObject, type ObjectName, pathOf, SECRETS } from '../kube/objects.ts'
import { TooLarge } from './compression.ts'
import { type Manifest, manifestData, readManifest } from './manifest.ts'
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

async function removeSecret(client: KubeClient, secret: KubeObject): Promise<void> {
  // In this order, a crash leaves a terminating Secret, which is noticed, and never an unprotected one.
  await client.delete(pathOf(SECRETS, secret.metadata), secret.metadata.uid)
  await setFinalizer(client, SECRETS, secret, { finalizer: STATE_FINALIZER, present: false })
}

/** The first Secret is marked before any is deleted, and goes last, so what a crash leaves is never taken for state with a part missing. */
export async function destroyState(client: KubeClient, stack: ObjectName): Promise<void> {
  const all = pathOf(SECRETS, { namespace: stack.namespace })
  const secrets = await client.select(all, `${STATE_LABEL}=${nameHash(stack.name)}`)
  const first = secrets.find(({ metadata }) => metadata.name === segmentName(stack, 0).name)
  const others = secrets.filter((secret) => secret !== first)
  if (first) {
    const tombstone: Manifest = { format: STATE_FORMAT, uid: first.metadata.uid, shards: 1, destroyed: true }
    await new Segment(client, first).write(new Map(), manifestData(tombstone))
  }
  await Promise.all(others.map((secret) => removeSecret(client, secret)))
  if (first) await removeSecret(client, first)
}

export type MoveOutcome =
  | { readonly kind: 'moved' }
  /** The old name has no state: it never had, or an earlier call has moved it. */
  | { readonly kind: 'absent' }
  | { readonly kind: 'refused'; readonly message: string }

async function copyInbox(client: KubeClient, from: ObjectName, to: ObjectName): Promise<void> {
  const signals = await new InboxSecret(client, from).read()
  if (!signals) return
  const inbox = new InboxSecret(client, to)
  await inbox.ensure()
  const version = (await inbox.read())?.version
  if (!version || !(await inbox.add(signals.entries, version))) throw new Error('the inbox changed while it was copied')
}

/**
 * Gives one stack's whole state another name in its namespace. No engine may be running under either name. One write,
 * which clears the target's `partial`, is the move: before it only the old name has state, and after it only the new.
 * If it throws, call it again.
 */
export async function moveState(
  client: KubeClient,
  from: ObjectName,
  to: ObjectName,
  limits: Limits = DEFAULT_LIMITS,
): Promise<MoveOutcome> {
  const refuse = (why: string): MoveOutcome => ({
    kind: 'refused',
    message: `The state of stack "${from.name}" cannot move to "${to.name}". ${why}`,
  })
  if (from.namespace !== to.namespace) return refuse('They are in different namespaces.')
  const source = await loadState(client, from, { limits })
  if (source.kind === 'unreadable') return refuse(source.message)
  if (source.documents.size === 0) return { kind: 'absent' }
  if (source.store.isCopy) return refuse('It is a restored copy. Claim it under its old name first.')
  const target = await loadState(client, to, { limits })
  if (target.kind === 'unreadable' || target.documents.size > 0) return refuse('That name has state of its own.')
  await source.store.recordMove({ movingTo: to.name })
  await source.store.fence()
  await target.store.recordMove({ partial: true, movedFrom: { name: from.name, uid: source.store.uid } })
  await target.store.write(source.documents)
  await copyInbox(client, from, to)
  // This fails if anyone has written the source since it was read.
  await source.store.fence()
  await target.store.recordMove({ partial: undefined })
  await destroyState(client, from)
  return { kind: 'moved' }
}

import { STATE_FORMAT } from '../../engine/state-store.ts'
import { nameHash, STATE_FINALIZER, STATE_LABEL } from '../api/names.ts'
import type { KubeClient } from '../kube/client.ts'
import { setFinalizer } from '../kube/finalizers.ts'
import { InboxSecret } from '../signals/inbox-secret.ts'
import { type DataObject, type KubeObject, type ObjectName, pathOf, SECRETS } from '../kube/objects.ts'
import { type Manifest, manifestData, readManifest } from './manifest.ts'
import { SecretStore } from './secret-store.ts'
import { Shard, shardName } from './shard.ts'

export type StoredState =
  /** `documents` is empty for a stack that has no state. */
  | { readonly kind: 'readable'; readonly store: SecretStore; readonly documents: ReadonlyMap<string, string> }
  | { readonly kind: 'unreadable'; readonly message: string }

class Unreadable extends Error {}

/** Whatever goes wrong in decoding is the data's fault. Its message could quote the data, so it is dropped. */
async function decode<T>(secret: string, read: () => T | Promise<T>): Promise<T> {
  try {
    return await read()
  } catch {
    throw new Unreadable(`The state in Secret ${secret} is damaged. Restore it from a backup.`)
  }
}

async function readShards(client: KubeClient, stack: ObjectName, head: DataObject, count: number): Promise<Shard[]> {
  const read = async (index: number): Promise<Shard> => {
    const name = shardName(stack, index)
    const secret = index === 0 ? head : await client.find<DataObject>(pathOf(SECRETS, name))
    if (!secret) throw new Unreadable(`Secret ${name.name}, a part of the state, is missing. Restore it from a backup.`)
    return decode(name.name, () => Shard.read(client, secret))
  }
  return Promise.all(Array.from({ length: count }, (_, index) => read(index)))
}

/** A move has made the state whole under its new name, and has yet to remove this copy. */
async function hasMoved(client: KubeClient, { namespace }: ObjectName, { movingTo, uid }: Manifest): Promise<boolean> {
  if (movingTo === undefined) return false
  const name = shardName({ namespace, name: movingTo }, 0)
  const head = await client.find<DataObject>(pathOf(SECRETS, name))
  const target = head && (await decode(name.name, () => readManifest(head)))
  return target?.movedFrom?.uid === uid && !target.partial
}

async function removeMovedCopy(client: KubeClient, { namespace }: ObjectName, { movedFrom }: Manifest): Promise<void> {
  if (!movedFrom) return
  const source = { namespace, name: movedFrom.name }
  const head = await client.find(pathOf(SECRETS, shardName(source, 0)), { metadataOnly: true })
  if (head && head.metadata.uid === movedFrom.uid) await destroyState(client, source)
}

async function readState(client: KubeClient, stack: ObjectName, readOnly: boolean): Promise<StoredState> {
  const name = shardName(stack, 0)
  const head = await client.find<DataObject>(pathOf(SECRETS, name))
  const manifest = head && (await decode(name.name, () => readManifest(head)))
  const obsolete = manifest && (manifest.destroyed || (await hasMoved(client, stack, manifest)))
  if (obsolete && !readOnly) await destroyState(client, stack)
  if (!head || !manifest || manifest.partial || obsolete) {
    return { kind: 'readable', store: new SecretStore(client, stack), documents: new Map() }
  }
  if (manifest.format > STATE_FORMAT) {
    throw new Unreadable(
      `The state has format ${manifest.format}, and this release reads up to ${STATE_FORMAT}. Upgrade the operator.`,
    )
  }
  if (!readOnly) await removeMovedCopy(client, stack, manifest)
  const store = new SecretStore(client, stack, await readShards(client, stack, head, manifest.shards), manifest)
  return { kind: 'readable', store, documents: await decode(name.name, () => store.documents()) }
}

/** Unless it is `readOnly`, it finishes a `destroyState` or `moveState` that was cut short. It writes nothing else. */
export async function loadState(
  client: KubeClient,
  stack: ObjectName,
  { readOnly = false }: { readonly readOnly?: boolean } = {},
): Promise<StoredState> {
  try {
    return await readState(client, stack, readOnly)
  } catch (error) {
    if (error instanceof Unreadable) return { kind: 'unreadable', message: error.message }
    throw error
  }
}

async function removeSecret(client: KubeClient, secret: KubeObject): Promise<void> {
  // In this order, a crash leaves a terminating Secret, which is noticed, and never an unprotected one.
  await client.delete(pathOf(SECRETS, secret.metadata), secret.metadata.uid)
  await setFinalizer(client, SECRETS, secret, { finalizer: STATE_FINALIZER, present: false })
}

/** The head is marked first and goes last, so what a crash leaves is never taken for state with a part missing. */
export async function destroyState(client: KubeClient, stack: ObjectName): Promise<void> {
  const all = pathOf(SECRETS, { namespace: stack.namespace })
  const secrets = await client.select(all, `${STATE_LABEL}=${nameHash(stack.name)}`)
  const head = secrets.find(({ metadata }) => metadata.name === shardName(stack, 0).name)
  const others = secrets.filter((secret) => secret !== head)
  if (head) {
    const tombstone: Manifest = { format: STATE_FORMAT, uid: head.metadata.uid, shards: 1, destroyed: true }
    await new Shard(client, head).write(new Map(), manifestData(tombstone))
  }
  await Promise.all(others.map((secret) => removeSecret(client, secret)))
  if (head) await removeSecret(client, head)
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
  await inbox.provide()
  const version = (await inbox.read())?.version
  if (!version || !(await inbox.add(signals.entries, version))) throw new Error('the inbox changed while it was copied')
}

/**
 * Gives one stack's whole state another name in its namespace. No engine may be running under either name. One write,
 * which clears the target's `partial`, is the move: before it only the old name has state, and after it only the new.
 * If it throws, call it again.
 */
export async function moveState(client: KubeClient, from: ObjectName, to: ObjectName): Promise<MoveOutcome> {
  const refuse = (why: string): MoveOutcome => ({
    kind: 'refused',
    message: `The state of stack "${from.name}" cannot move to "${to.name}". ${why}`,
  })
  if (from.namespace !== to.namespace) return refuse('They are in different namespaces.')
  const source = await loadState(client, from)
  if (source.kind === 'unreadable') return refuse(source.message)
  if (source.documents.size === 0) return { kind: 'absent' }
  if (source.store.isCopy) return refuse('It is a restored copy. Claim it under its old name first.')
  const target = await loadState(client, to)
  if (target.kind === 'unreadable' || target.documents.size > 0) return refuse('That name has state of its own.')
  await source.store.noteMove({ movingTo: to.name })
  await source.store.fence()
  await target.store.noteMove({ partial: true, movedFrom: { name: from.name, uid: source.store.uid } })
  await target.store.write(source.documents)
  await copyInbox(client, from, to)
  // This fails if anyone has written the source since it was read.
  await source.store.fence()
  await target.store.noteMove({ partial: undefined })
  await destroyState(client, from)
  return { kind: 'moved' }
}

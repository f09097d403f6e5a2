import { STATE_FORMAT } from '../../engine/state-store.ts'
import { nameHash, STATE_FINALIZER, STATE_LABEL } from '../api/names.ts'
import type { KubeClient } from '../kube/client.ts'
import { setFinalizer } from '../kube/finalizers.ts'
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

async function readState(client: KubeClient, stack: ObjectName, readOnly: boolean): Promise<StoredState> {
  const name = shardName(stack, 0)
  const head = await client.find<DataObject>(pathOf(SECRETS, name))
  const manifest = head && (await decode(name.name, () => readManifest(head)))
  if (manifest?.destroyed && !readOnly) await destroyState(client, stack)
  if (!head || !manifest || manifest.destroyed) {
    return { kind: 'readable', store: new SecretStore(client, stack), documents: new Map() }
  }
  if (manifest.format > STATE_FORMAT) {
    throw new Unreadable(
      `The state has format ${manifest.format}, and this release reads up to ${STATE_FORMAT}. Upgrade the operator.`,
    )
  }
  const store = new SecretStore(client, stack, await readShards(client, stack, head, manifest.shards), manifest)
  return { kind: 'readable', store, documents: await decode(name.name, () => store.documents()) }
}

/** Unless it is `readOnly`, it finishes a `destroyState` that was cut short. It writes nothing else. */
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

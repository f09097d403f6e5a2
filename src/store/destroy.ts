import { nameHash, STATE_FINALIZER, STATE_LABEL } from '../api/names.ts'
import { STATE_FORMAT } from '../engine/model/state-store.ts'
import type { KubeClient } from '../kube/client.ts'
import { setFinalizer } from '../kube/finalizers.ts'
import { type KubeObject, type ObjectName, pathOf, SECRETS } from '../kube/objects.ts'
import { type Manifest, manifestData } from './manifest.ts'
import { Segment, segmentName } from './segment.ts'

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

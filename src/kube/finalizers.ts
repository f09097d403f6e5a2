import { hasCode, type KubeClient } from './client.ts'
import { type Collection, type KubeObject, pathOf } from './objects.ts'

const ATTEMPTS = 8

/** Adds or removes one finalizer and keeps the others. Gives the metadata afterwards, or undefined if it is gone. */
export async function setFinalizer(
  client: KubeClient,
  collection: Collection,
  object: KubeObject,
  { finalizer, present }: { readonly finalizer: string; readonly present: boolean },
): Promise<KubeObject | undefined> {
  const path = pathOf(collection, object.metadata)
  let current: KubeObject | undefined = object
  for (let attempt = 1; current?.metadata.uid === object.metadata.uid; attempt++) {
    const { finalizers: before = [], resourceVersion, deletionTimestamp } = current.metadata
    // Kubernetes takes no new finalizer on an object that is being deleted.
    if (before.includes(finalizer) === present || (present && deletionTimestamp)) return current
    const finalizers = present ? [...before, finalizer] : before.filter((other) => other !== finalizer)
    try {
      return await client.patch(path, { metadata: { resourceVersion, finalizers } }, { metadataOnly: true })
    } catch (error) {
      if (!hasCode(error, 404, 409) || attempt === ATTEMPTS) throw error
      current = await client.find(path, { metadataOnly: true })
    }
  }
  return undefined
}

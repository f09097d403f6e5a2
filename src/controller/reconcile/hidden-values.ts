import { HIDDEN_VALUES_LABEL, nameHash } from '../../api/names.ts'
import type { KubeClient } from '../../kube/client.ts'
import { type ObjectName, pathOf, SECRETS } from '../../kube/objects.ts'

/** Deletes the Secrets in which the plugin has put a stack's hidden values. They have no owner reference. */
export async function removeHiddenValues(client: KubeClient, { namespace, name }: ObjectName): Promise<void> {
  const secrets = await client.select(pathOf(SECRETS, { namespace }), `${HIDDEN_VALUES_LABEL}=${nameHash(name)}`)
  await Promise.all(secrets.map(({ metadata }) => client.delete(pathOf(SECRETS, metadata), metadata.uid)))
}

import { CRD_NAME } from './names.ts'
import { hasCode, type KubeClient } from '../kube/client.ts'
import { CRDS, type Metadata, pathOf } from '../kube/objects.ts'

const FORBIDDEN =
  'Nothing is deleted until the operator can tell this deletion from an uninstall: give its service account a ' +
  `ClusterRole that allows "get" on customresourcedefinitions, with the resource name ${CRD_NAME}`

/**
 * Whether a HeatStack's deletion comes from that of the CRD. If the CRD's own finalizer was stripped, the HeatStacks stay in
 * etcd, and are served again, still terminating, under the next CRD.
 */
export async function isUninstalling(client: KubeClient, { deletionTimestamp = '' }: Metadata): Promise<boolean> {
  try {
    const crd = await client.find(pathOf(CRDS, { name: CRD_NAME }), { metadataOnly: true })
    if (!crd || crd.metadata.deletionTimestamp !== undefined) return true
    return (crd.metadata.creationTimestamp ?? '') >= deletionTimestamp
  } catch (error) {
    throw hasCode(error, 403) ? new Error(FORBIDDEN, { cause: error }) : error
  }
}

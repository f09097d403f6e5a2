import { CRD_NAME } from '../api/names.ts'
import { hasCode, type KubeClient } from './client.ts'
import { CRDS, pathOf } from './objects.ts'

const FORBIDDEN =
  'Nothing is deleted until the operator can tell this deletion from an uninstall: give its service account a ' +
  `ClusterRole that allows "get" on customresourcedefinitions, with the resource name ${CRD_NAME}`

/** Whether the HeatStack CRD is gone, or going. */
export async function isUninstalling(client: KubeClient): Promise<boolean> {
  try {
    const crd = await client.find(pathOf(CRDS, { name: CRD_NAME }), { metadataOnly: true })
    return crd === undefined || crd.metadata.deletionTimestamp !== undefined
  } catch (error) {
    throw hasCode(error, 403) ? new Error(FORBIDDEN, { cause: error }) : error
  }
}

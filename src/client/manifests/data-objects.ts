import {
  DATA_COLLECTIONS,
  type DataKind,
  type DataObject,
  type KubeObject,
  type ObjectName,
  pathOf,
} from '../../kube/objects.ts'
import { isObject } from '../../openstack/http/fields.ts'
import type { ObjectFinder } from '../../sources/flux-source.ts'
import type { Fields } from './manifests.ts'

export const DATA_FIELDS = ['data', 'binaryData', 'stringData']

function textsIn(value: unknown): [string, string][] {
  return Object.entries(isObject(value) ? value : {}).flatMap(([key, text]) =>
    typeof text === 'string' ? [[key, text]] : [],
  )
}

/** A ConfigMap or Secret as the API server would store it, which moves `stringData` into `data`. */
export function asStored(name: ObjectName, { data, binaryData, stringData }: Fields): DataObject {
  const encoded = textsIn(stringData).map(([key, text]) => [key, Buffer.from(text).toString('base64')] as const)
  return {
    metadata: { ...name, uid: '', resourceVersion: '' },
    data: Object.fromEntries([...textsIn(data), ...encoded]),
    binaryData: Object.fromEntries(textsIn(binaryData)),
  }
}

/** Answers an ObjectReader's requests for ConfigMaps and Secrets from `find`, and any other from `client`. */
export function servingData(
  namespace: string,
  find: (kind: DataKind, name: string) => Promise<DataObject | undefined> | DataObject | undefined,
  client: ObjectFinder,
): ObjectFinder {
  const findShared = async (path: string): Promise<KubeObject | undefined> => {
    for (const kind of ['ConfigMap', 'Secret'] as const) {
      const folder = `${pathOf(DATA_COLLECTIONS[kind], { namespace })}/`
      if (path.startsWith(folder)) return find(kind, decodeURIComponent(path.slice(folder.length)))
    }
    return client.findShared(path)
  }
  return { findShared: findShared as ObjectFinder['findShared'] }
}

export interface OwnerReference {
  readonly apiVersion: string
  readonly kind: string
  readonly name: string
  readonly uid: string
  readonly controller?: boolean
}

export interface Metadata {
  readonly name: string
  readonly namespace: string
  readonly uid: string
  readonly resourceVersion: string
  readonly generation?: number
  readonly creationTimestamp?: string
  readonly deletionTimestamp?: string
  readonly labels?: Readonly<Record<string, string>>
  readonly annotations?: Readonly<Record<string, string>>
  readonly finalizers?: readonly string[]
  readonly ownerReferences?: readonly OwnerReference[]
}

export interface KubeObject {
  readonly metadata: Metadata
}

/** A ConfigMap or a Secret. A Secret's `data` and a ConfigMap's `binaryData` are base64. */
export interface DataObject extends KubeObject {
  readonly data?: Readonly<Record<string, string>>
  readonly binaryData?: Readonly<Record<string, string>>
}

export interface Collection {
  readonly apiVersion: string
  readonly plural: string
}

export const SECRETS: Collection = { apiVersion: 'v1', plural: 'secrets' }
export const CONFIG_MAPS: Collection = { apiVersion: 'v1', plural: 'configmaps' }
export const EVENTS: Collection = { apiVersion: 'v1', plural: 'events' }
export const LEASES: Collection = { apiVersion: 'coordination.k8s.io/v1', plural: 'leases' }
export const CRDS: Collection = { apiVersion: 'apiextensions.k8s.io/v1', plural: 'customresourcedefinitions' }

export type DataKind = 'ConfigMap' | 'Secret'
export const DATA_COLLECTIONS: Readonly<Record<DataKind, Collection>> = { ConfigMap: CONFIG_MAPS, Secret: SECRETS }

export interface ObjectName {
  readonly namespace: string
  readonly name: string
}

export function keyOf({ namespace, name }: ObjectName): string {
  return `${namespace}/${name}`
}

/** The reverse of `keyOf`. */
export function parseKey(key: string): ObjectName {
  const [namespace = '', name = ''] = key.split('/')
  return { namespace, name }
}

export function pathOf({ apiVersion, plural }: Collection, { namespace, name }: Partial<ObjectName> = {}): string {
  const root = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`
  const scope = namespace ? `/namespaces/${encodeURIComponent(namespace)}` : ''
  return `${root}${scope}/${plural}${name ? `/${encodeURIComponent(name)}` : ''}`
}

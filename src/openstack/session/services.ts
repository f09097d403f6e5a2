/** How many items of one collection are read at once. */
export interface Collection {
  /** The key around one item. Undefined if the item is the whole body. */
  readonly singular: string | undefined
  readonly plural: string
  /** `filter`: a list takes many `id` parameters. `scan`: it does not, but gives the newest first. */
  readonly batch: 'filter' | 'scan' | 'none'
  /** What follows the collection's path in a list that has every field. */
  readonly detail?: string
  /** Values of `status` with which an item is as good as gone. */
  readonly gone?: readonly string[]
}

export interface ServiceFacts {
  readonly title: string
  /** Its names in a catalog, the preferred one first. */
  readonly types: readonly string[]
  /** The path segment of the API version that we speak. */
  readonly version: string
  /** Its URL in the catalog names an account, and is used as it is. */
  readonly verbatim?: boolean
  /** Paths need the project id, until this microversion. */
  readonly projectUntil?: string
  readonly microversions?: {
    /** The newest that the resource types are written for. */
    readonly newest: string
    /** The service's name in the OpenStack-API-Version header. */
    readonly name: string
    readonly legacyHeader?: string
  }
  /** It lists its optional features under `/extensions`. */
  readonly extensions?: boolean
  /** What holds for its collections, unless `collections` says otherwise. */
  readonly usually: Partial<Collection>
  readonly collections?: Readonly<Record<string, Partial<Collection>>>
}

export type ServiceName =
  | 'identity'
  | 'compute'
  | 'network'
  | 'volume'
  | 'image'
  | 'load-balancer'
  | 'dns'
  | 'key-manager'
  | 'object-store'
  | 'alarming'
  | 'share'
  | 'orchestration'

const UNBATCHED = { batch: 'none' } as const
const CINDER_DETAIL = { batch: 'scan', detail: 'detail', gone: ['deleted'] } as const

export const SERVICES: Readonly<Record<ServiceName, ServiceFacts>> = {
  identity: { title: 'Keystone', types: ['identity'], version: 'v3', usually: {} },
  compute: {
    title: 'Nova',
    types: ['compute'],
    version: 'v2.1',
    microversions: { newest: '2.93', name: 'compute', legacyHeader: 'x-openstack-nova-api-version' },
    usually: {},
    collections: {
      servers: { batch: 'scan', detail: 'detail', gone: ['DELETED', 'SOFT_DELETED'] },
      'os-server-groups': { batch: 'scan' },
    },
  },
  network: {
    title: 'Neutron',
    types: ['network'],
    version: 'v2.0',
    extensions: true,
    usually: { batch: 'filter' },
    collections: {
      bandwidth_limit_rules: UNBATCHED,
      dscp_marking_rules: UNBATCHED,
      minimum_bandwidth_rules: UNBATCHED,
      minimum_packet_rate_rules: UNBATCHED,
      port_forwardings: UNBATCHED,
    },
  },
  volume: {
    title: 'Cinder',
    types: ['volumev3', 'block-storage', 'block-store', 'volume'],
    version: 'v3',
    projectUntil: '3.67',
    microversions: { newest: '3.70', name: 'volume' },
    usually: {},
    collections: {
      volumes: CINDER_DETAIL,
      snapshots: CINDER_DETAIL,
      backups: CINDER_DETAIL,
      types: { singular: 'volume_type', plural: 'volume_types' },
      'qos-specs': { singular: 'qos_specs' },
    },
  },
  image: {
    title: 'Glance',
    types: ['image'],
    version: 'v2',
    usually: { singular: undefined, gone: ['deleted', 'pending_delete'] },
  },
  'load-balancer': {
    title: 'Octavia',
    types: ['load-balancer'],
    version: 'v2.0',
    usually: {},
    collections: {
      'lbaas/availabilityzones': { singular: 'availability_zone', plural: 'availability_zones' },
      'lbaas/availabilityzoneprofiles': { singular: 'availability_zone_profile', plural: 'availability_zone_profiles' },
      members: { batch: 'scan' },
    },
  },
  dns: { title: 'Designate', types: ['dns'], version: 'v2', usually: { singular: undefined, gone: ['DELETED'] } },
  'key-manager': { title: 'Barbican', types: ['key-manager'], version: 'v1', usually: { singular: undefined } },
  'object-store': { title: 'Swift', types: ['object-store'], version: 'v1', verbatim: true, usually: {} },
  alarming: {
    title: 'Aodh',
    types: ['alarming', 'alarm'],
    version: 'v2',
    usually: { singular: undefined, plural: 'items' },
  },
  orchestration: { title: 'Heat', types: ['orchestration'], version: 'v1', usually: {} },
  share: {
    title: 'Manila',
    types: ['sharev2', 'shared-file-system'],
    version: 'v2',
    projectUntil: '2.60',
    microversions: { newest: '2.73', name: 'shared-file-system', legacyHeader: 'x-openstack-manila-api-version' },
    usually: { detail: 'detail' },
    collections: {
      shares: { batch: 'scan', gone: ['deleted'] },
      types: { singular: 'share_type', plural: 'share_types', detail: undefined },
    },
  },
}

/** `path` is such as `security-groups` or `qos/policies`. A nested collection is known by its last segment. */
export function collectionOf(service: ServiceName, path: string): Collection {
  const { usually, collections } = SERVICES[service]
  const last = path.split('/').at(-1) ?? ''
  const plural = last.replace(/^os-/, '').replaceAll('-', '_')
  const singular = plural.replace(/ies$/, 'y').replace(/s$/, '')
  return { singular, plural, batch: 'none', ...usually, ...(collections?.[path] ?? collections?.[last]) }
}

import type { JsonObject } from '../../hot/value/plain.ts'
import { objectIn, objectsIn } from '../../openstack/http/fields.ts'
import type { Query } from '../../openstack/client/paging.ts'
import type { Service } from './cloud.ts'

/** How one of Heat's custom constraints finds its object. */
export interface LookupKind {
  readonly noun: string
  readonly service: Service
  readonly collection: string
  /** The query that narrows a list to a name. Without one, the whole list is read and searched for ids too. */
  readonly filter?: (name: string) => Query
  /** The service's filter decides what matches, and its database usually ignores case. */
  readonly anyCase?: boolean
  readonly microversion?: string
  /** Its ids need not be UUIDs. */
  readonly anyId?: boolean
  /** Brings an item to the shape `{id, name}`. */
  readonly normalize?: (item: JsonObject) => JsonObject
  /** Among several of one name, the project's own is meant. */
  readonly preferOwn?: boolean
  /** The cloud's operator maintains these, so they change seldom. */
  readonly steady?: boolean
  /** Neutron has it only with this extension. */
  readonly extension?: string
  /** Those that the token itself describes: a member may not list them. */
  readonly inToken?: (claims: JsonObject) => JsonObject[]
  /** It is named by a URL that ends in its id, and never by its name. */
  readonly byUrl?: boolean
  /** May be written `name{domain}`. */
  readonly inDomain?: boolean
}

function byName(name: string): Query {
  return { name }
}

function neutron(noun: string, collection: string, rest: Partial<LookupKind> = {}): LookupKind {
  return { noun, service: 'network', collection, filter: byName, anyCase: true, ...rest }
}

function cinder(noun: string, collection: string, rest: Partial<LookupKind> = {}): LookupKind {
  // From 3.31 on, a filter that the cloud's operator has not enabled is an error; before, it is ignored.
  return { noun, service: 'volume', collection, filter: byName, microversion: '3.0', ...rest }
}

function nova(noun: string, collection: string, rest: Partial<LookupKind>): LookupKind {
  return { noun, service: 'compute', collection, ...rest }
}

function keystone(noun: string, rest: Partial<LookupKind> = {}): LookupKind {
  return { noun, service: 'identity', collection: `${noun}s`, filter: byName, anyId: true, anyCase: true, ...rest }
}

function octavia(noun: string, collection: string, rest: Partial<LookupKind> = {}): LookupKind {
  return { noun, service: 'load-balancer', collection: `lbaas/${collection}`, filter: byName, ...rest }
}

function manila(noun: string, collection: string, rest: Partial<LookupKind> = {}): LookupKind {
  return { noun, service: 'share', collection, filter: byName, ...rest }
}

const KNOWN_BY_NAME: Partial<LookupKind> = { filter: undefined, normalize: ({ name }) => ({ id: name, name }) }

const KINDS: Record<string, LookupKind> = {
  'nova.flavor': nova('flavor', 'flavors', { anyId: true, steady: true }),
  'nova.keypair': nova('key pair', 'os-keypairs', {
    normalize: (item) => ({ id: objectIn(item.keypair).name, name: objectIn(item.keypair).name }),
  }),
  // Nova takes the name as a regular expression, in its database's dialect: "." is safe in all of them.
  'nova.server': nova('server', 'servers', { filter: (name) => ({ name: name.replaceAll(/[^\w -]+/g, '.+') }) }),
  'nova.host': nova('host', 'os-hypervisors', {
    normalize: (item) => ({ id: item.hypervisor_hostname, name: item.hypervisor_hostname }),
  }),
  'nova.network': neutron('network', 'networks'),

  'glance.image': {
    noun: 'image',
    service: 'image',
    collection: 'images',
    // Glance reads what comes before a colon as an operator.
    filter: (name) => ({ name: name.includes(':') ? `eq:${name}` : name }),
    anyCase: true,
    steady: true,
  },

  'neutron.network': neutron('network', 'networks'),
  'neutron.subnet': neutron('subnet', 'subnets'),
  'neutron.port': neutron('port', 'ports'),
  'neutron.router': neutron('router', 'routers'),
  'neutron.security_group': neutron('security group', 'security-groups', { preferOwn: true, anyCase: false }),
  'neutron.floatingip': neutron('floating IP', 'floatingips', {
    filter: (text) => (text.includes('.') ? { floating_ip_address: text } : { id: text }),
    normalize: ({ id, floating_ip_address }) => ({ id, name: floating_ip_address }),
  }),
  'neutron.subnetpool': neutron('subnet pool', 'subnetpools'),
  'neutron.address_scope': neutron('address scope', 'address-scopes', { extension: 'address-scope' }),
  'neutron.qos_policy': neutron('QoS policy', 'qos/policies', { extension: 'qos' }),
  'neutron.segment': neutron('segment', 'segments', { extension: 'segment' }),
  'neutron.port_pair': neutron('port pair', 'sfc/port_pairs', { extension: 'sfc' }),
  'neutron.port_pair_group': neutron('port pair group', 'sfc/port_pair_groups', { extension: 'sfc' }),
  'neutron.flow_classifier': neutron('flow classifier', 'sfc/flow_classifiers', { extension: 'flow_classifier' }),
  'neutron.taas.tap_service': neutron('tap service', 'taas/tap_services', { extension: 'taas' }),
  'neutron.taas.tap_flow': neutron('tap flow', 'taas/tap_flows', { extension: 'taas' }),

  'cinder.volume': cinder('volume', 'volumes'),
  'cinder.snapshot': cinder('volume snapshot', 'snapshots'),
  'cinder.backup': cinder('volume backup', 'backups'),
  'cinder.vtype': cinder('volume type', 'types', { filter: undefined, steady: true }),
  'cinder.qos_specs': cinder('QoS specification', 'qos-specs', { filter: undefined }),

  'octavia.loadbalancer': octavia('load balancer', 'loadbalancers'),
  'octavia.listener': octavia('listener', 'listeners'),
  'octavia.pool': octavia('pool', 'pools'),
  'octavia.l7policy': octavia('L7 policy', 'l7policies'),
  'octavia.flavor': octavia('load balancer flavor', 'flavors'),
  'octavia.flavorprofile': octavia('flavor profile', 'flavorprofiles'),
  'octavia.availabilityzone': octavia('availability zone', 'availabilityzones', KNOWN_BY_NAME),
  'octavia.availabilityzoneprofile': octavia('availability zone profile', 'availabilityzoneprofiles'),
  'neutron.lbaas.loadbalancer': octavia('load balancer', 'loadbalancers'),
  'neutron.lbaas.listener': octavia('listener', 'listeners'),
  'neutron.lbaas.pool': octavia('pool', 'pools'),
  'neutron.lbaas.provider': octavia('load balancer provider', 'providers', { ...KNOWN_BY_NAME, steady: true }),

  'designate.zone': { noun: 'DNS zone', service: 'dns', collection: 'zones', filter: byName, anyCase: true },

  'barbican.secret': { noun: 'secret', service: 'key-manager', collection: 'secrets', byUrl: true },
  'barbican.container': { noun: 'secret container', service: 'key-manager', collection: 'containers', byUrl: true },

  'manila.share_network': manila('share network', 'share-networks'),
  'manila.share_snapshot': manila('share snapshot', 'snapshots'),
  'manila.share_type': manila('share type', 'types', { filter: () => ({ is_public: 'all' }) }),
  'manila.security_service': manila('security service', 'security-services'),

  'keystone.user': keystone('user', { inDomain: true, inToken: ({ user }) => [objectIn(user)] }),
  'keystone.project': keystone('project', { inDomain: true, inToken: ({ project }) => [objectIn(project)] }),
  'keystone.role': keystone('role', { inDomain: true, inToken: ({ roles }) => objectsIn(roles) }),
  'keystone.group': keystone('group', { inDomain: true }),
  'keystone.domain': keystone('domain', {
    inToken: ({ user, project }) => [user, project].map((owner) => objectIn(objectIn(owner).domain)),
  }),
  'keystone.service': keystone('service', { inToken: ({ catalog }) => objectsIn(catalog) }),
  'keystone.region': keystone('region', { filter: undefined, normalize: ({ id }) => ({ id, name: id }) }),
}

export const LOOKUP_KINDS: ReadonlyMap<string, LookupKind> = new Map(Object.entries(KINDS))

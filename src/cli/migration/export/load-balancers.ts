import type { Json, JsonObject } from '../../../hot/value/plain.ts'
import { objectIn, objectsIn } from '../../../openstack/http/fields.ts'
import { type TemplateBuilder, pick } from './template-builder.ts'
import type { Kind } from './inventory.ts'

/** The field that holds the id, or a list of one object, and what to call the object. */
type Link = readonly [field: string, noun: string]

interface Part {
  readonly kind: Kind
  readonly type: string
  readonly noun: string
  /** The key in `links` of its parent. It is exported only if its parent is. */
  readonly owner?: string
  /** Properties that have the same name and value in Octavia, besides `admin_state_up`. */
  readonly copied: readonly string[]
  readonly links: Readonly<Record<string, Link>>
  more?(object: JsonObject, builder: TemplateBuilder): JsonObject
}

const LABELS = ['name', 'description']
const BALANCER: Link = ['loadbalancers', 'load balancer']

/** A parent comes before its children. */
const PARTS: readonly Part[] = [
  {
    kind: 'loadbalancers',
    type: 'LoadBalancer',
    noun: 'balancer',
    copied: [...LABELS, 'provider', 'availability_zone'],
    links: { vip_subnet: ['vip_subnet_id', 'subnet'], flavor: ['flavor_id', 'load balancer flavor'] },
    more: (balancer, builder) => (builder.has(balancer.vip_subnet_id) ? pick(balancer, 'vip_address') : {}),
  },
  {
    kind: 'pools',
    type: 'Pool',
    noun: 'pool',
    owner: 'loadbalancer',
    copied: [...LABELS, 'protocol', 'lb_algorithm', 'tls_enabled'],
    links: { loadbalancer: BALANCER },
    more: ({ session_persistence: given }) =>
      given ? { session_persistence: pick(objectIn(given), 'type', 'cookie_name') } : {},
  },
  {
    kind: 'listeners',
    type: 'Listener',
    noun: 'listener',
    owner: 'loadbalancer',
    copied: [...LABELS, 'protocol', 'protocol_port', 'connection_limit', 'allowed_cidrs', 'sni_container_refs'],
    links: {
      loadbalancer: BALANCER,
      default_pool: ['default_pool_id', 'pool'],
      default_tls_container_ref: ['default_tls_container_ref', 'TLS container'],
    },
  },
  {
    kind: 'members',
    type: 'PoolMember',
    noun: 'member',
    owner: 'pool',
    copied: ['address', 'protocol_port', 'weight', 'monitor_address', 'monitor_port', 'tags'],
    links: { pool: ['pool_id', 'pool'], subnet: ['subnet_id', 'subnet'] },
  },
  {
    kind: 'healthmonitors',
    type: 'HealthMonitor',
    noun: 'monitor',
    owner: 'pool',
    copied: ['type', 'delay', 'timeout', 'max_retries', 'http_method', 'url_path', 'expected_codes'],
    links: { pool: ['pools', 'pool'] },
  },
  {
    kind: 'l7policies',
    type: 'L7Policy',
    noun: 'policy',
    owner: 'listener',
    copied: [...LABELS, 'action', 'redirect_url', 'position'],
    links: { listener: ['listener_id', 'listener'], redirect_pool: ['redirect_pool_id', 'pool'] },
  },
  {
    kind: 'rules',
    type: 'L7Rule',
    noun: 'rule',
    owner: 'l7policy',
    copied: ['type', 'compare_type', 'key', 'value', 'invert'],
    links: { l7policy: ['l7policy_id', 'L7 policy'] },
  },
]

function follow(object: JsonObject, [field]: Link): Json | undefined {
  return objectsIn(object[field])[0]?.id ?? object[field]
}

export function nameLoadBalancers(builder: TemplateBuilder): void {
  for (const { kind, noun, owner = '', links } of PARTS) {
    const link = links[owner]
    for (const object of builder.all(kind))
      if (!link || builder.has(follow(object, link))) builder.include(object, noun)
  }
}

export function describeLoadBalancers(builder: TemplateBuilder): void {
  for (const part of PARTS) {
    for (const object of builder.included(part.kind)) {
      const links = Object.entries(part.links).map(
        ([key, link]) => [key, builder.reference(follow(object, link), link[1])] as const,
      )
      builder.describe(object, `OS::Octavia::${part.type}`, {
        ...pick(object, ...part.copied, 'admin_state_up'),
        ...Object.fromEntries(links),
        ...part.more?.(object, builder),
      })
    }
  }
}

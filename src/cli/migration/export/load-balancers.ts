import type { Json, JsonObject } from '../../../hot/plain.ts'
import { objectIn, objectsIn } from '../../../openstack/fields.ts'
import { type Draft, pick } from './draft.ts'
import type { Kind } from './inventory.ts'

interface Part {
  readonly kind: Kind
  readonly type: string
  readonly noun: string
  /** The id of what it belongs to. It is exported only if that is. */
  owner?(object: JsonObject): Json | undefined
  properties(draft: Draft, object: JsonObject): JsonObject
}

const LABELS = ['name', 'description', 'admin_state_up']

function firstId(list: Json | undefined): Json | undefined {
  return objectsIn(list)[0]?.id
}

/** Owners come first. */
export const BALANCER_PARTS: readonly Part[] = [
  {
    kind: 'loadbalancers',
    type: 'OS::Octavia::LoadBalancer',
    noun: 'balancer',
    properties: (draft, balancer) => ({
      ...pick(balancer, ...LABELS, 'provider', 'availability_zone'),
      vip_subnet: draft.refer(balancer.vip_subnet_id, 'subnet'),
      ...(draft.has(balancer.vip_subnet_id) && pick(balancer, 'vip_address')),
      flavor: draft.refer(balancer.flavor_id, 'load balancer flavor'),
    }),
  },
  {
    kind: 'pools',
    type: 'OS::Octavia::Pool',
    noun: 'pool',
    owner: (pool) => firstId(pool.loadbalancers),
    properties: (draft, pool) => ({
      ...pick(pool, ...LABELS, 'protocol', 'lb_algorithm', 'tls_enabled'),
      loadbalancer: draft.refer(firstId(pool.loadbalancers), 'load balancer'),
      session_persistence: pool.session_persistence
        ? pick(objectIn(pool.session_persistence), 'type', 'cookie_name')
        : undefined,
    }),
  },
  {
    kind: 'listeners',
    type: 'OS::Octavia::Listener',
    noun: 'listener',
    owner: (listener) => firstId(listener.loadbalancers),
    properties: (draft, listener) => ({
      ...pick(
        listener,
        ...LABELS,
        'protocol',
        'protocol_port',
        'connection_limit',
        'allowed_cidrs',
        'sni_container_refs',
      ),
      loadbalancer: draft.refer(firstId(listener.loadbalancers), 'load balancer'),
      default_pool: draft.refer(listener.default_pool_id, 'pool'),
      default_tls_container_ref: draft.refer(listener.default_tls_container_ref, 'TLS container'),
    }),
  },
  {
    kind: 'members',
    type: 'OS::Octavia::PoolMember',
    noun: 'member',
    owner: (member) => member.pool_id,
    properties: (draft, member) => ({
      pool: draft.refer(member.pool_id, 'pool'),
      ...pick(
        member,
        'address',
        'protocol_port',
        'weight',
        'admin_state_up',
        'monitor_address',
        'monitor_port',
        'tags',
      ),
      subnet: draft.refer(member.subnet_id, 'subnet'),
    }),
  },
  {
    kind: 'healthmonitors',
    type: 'OS::Octavia::HealthMonitor',
    noun: 'monitor',
    owner: (monitor) => firstId(monitor.pools),
    properties: (draft, monitor) => ({
      pool: draft.refer(firstId(monitor.pools), 'pool'),
      ...pick(monitor, 'type', 'delay', 'timeout', 'max_retries', 'admin_state_up'),
      ...pick(monitor, 'http_method', 'url_path', 'expected_codes'),
    }),
  },
  {
    kind: 'l7policies',
    type: 'OS::Octavia::L7Policy',
    noun: 'policy',
    owner: (policy) => policy.listener_id,
    properties: (draft, policy) => ({
      listener: draft.refer(policy.listener_id, 'listener'),
      ...pick(policy, ...LABELS, 'action', 'redirect_url', 'position'),
      redirect_pool: draft.refer(policy.redirect_pool_id, 'pool'),
    }),
  },
  {
    kind: 'rules',
    type: 'OS::Octavia::L7Rule',
    noun: 'rule',
    owner: (rule) => rule.l7policy_id,
    properties: (draft, rule) => ({
      l7policy: draft.refer(rule.l7policy_id, 'L7 policy'),
      ...pick(rule, 'type', 'compare_type', 'key', 'value', 'invert', 'admin_state_up'),
    }),
  },
]

export function describeLoadBalancers(draft: Draft): void {
  for (const part of BALANCER_PARTS) {
    for (const object of draft.chosen(part.kind)) draft.describe(object, part.type, part.properties(draft, object))
  }
}

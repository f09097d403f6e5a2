import type { ResourceType } from '../../engine/resource/resource-type.ts'
import { integer, list, listOf, type Schema, string } from '../../engine/resource/schema.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { atLeastOne, isGiven, problemIf } from '../common/property-rules.ts'
import {
  adminStateUp,
  balancerFor,
  balancerPart,
  description,
  type ConstraintPrefix,
  foreignChildren,
  name,
  parent,
  tenantId,
} from './octavia-resource.ts'

const PROTOCOLS = ['TCP', 'HTTP', 'HTTPS', 'TERMINATED_HTTPS']

function listener(
  type: string,
  prefix: ConstraintPrefix,
  protocols: readonly string[],
  more: Schema,
): ResourceType<Cloud> {
  return balancerPart(type, {
    summary: 'A port on which a load balancer takes traffic.',
    collection: 'lbaas/listeners',
    item: 'listener',
    properties: {
      name,
      description: description.default(''),
      admin_state_up: adminStateUp,
      loadbalancer: parent(prefix, 'loadbalancer', 'Its load balancer.').sentAs('loadbalancer_id'),
      protocol: string('The protocol that it speaks.')
        .required()
        .oneOf(...protocols),
      protocol_port: integer('The port that it listens on.').required().range({ min: 1, max: 65_535 }),
      default_pool: parent(prefix, 'pool', 'The pool for traffic that no L7 policy matches.')
        .sentAs('default_pool_id')
        .updatable(),
      connection_limit: integer('The most connections at once; -1 for no limit.')
        .default(-1)
        .range({ min: -1 })
        .updatable(),
      default_tls_container_ref: string('The Barbican URL of its certificate and key.').updatable(),
      sni_container_refs: list('The Barbican URLs of certificates to choose from by server name.').updatable(),
      tenant_id: tenantId,
      ...more,
    },
    attributes: {
      default_pool_id: { description: 'The id of its default pool.', live: true },
      loadbalancers: 'Its load balancer, in a list.',
    },
    cleared: { default_tls_container_ref: () => null },

    validate: ({ protocol }, terms) => [
      ...atLeastOne(terms, 'loadbalancer', 'default_pool'),
      ...problemIf(
        protocol === 'TERMINATED_HTTPS' && !isGiven(terms.get('default_tls_container_ref')),
        'protocol',
        'TERMINATED_HTTPS needs "default_tls_container_ref".',
      ),
    ],
    extraCreateFields: async (context) => ({ loadbalancer_id: await balancerFor(context) }),
    exclusives: ({ loadbalancer, default_pool, protocol, protocol_port }) => [
      { key: `listener:${loadbalancer || default_pool}:${protocol === 'UDP' ? 'udp' : 'tcp'}:${protocol_port}` },
    ],
    cascadeBlockers: foreignChildren('lbaas/listeners'),
  })
}

export const listenerTypes = [
  listener('OS::Octavia::Listener', 'octavia', [...PROTOCOLS, 'PROXY', 'UDP'], {
    allowed_cidrs: listOf(
      'The networks that may connect. By default, all.',
      string('A network.').custom('net_cidr'),
    ).updatable(),
  }),
  listener('OS::Neutron::LBaaS::Listener', 'neutron.lbaas', PROTOCOLS, {}),
]

import type { ResourceType } from '../../engine/resource/resource-type.ts'
import { type Attributes, integer, list, reference, type Schema, string } from '../../engine/resource/schema.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { canonicalAddress } from '../common/addresses.ts'
import { adminStateUp, balancerPart, type ConstraintPrefix, parent } from './octavia-resource.ts'

const PORTS = { min: 1, max: 65_535 }
const subnet = reference('neutron.subnet', 'The subnet on which it is reached.').sentAs('subnet_id')

function member(type: string, prefix: ConstraintPrefix, more: Schema, attributes: Attributes): ResourceType<Cloud> {
  return balancerPart(type, {
    summary: 'One server in a pool.',
    collection: ({ pool }) => `lbaas/pools/${pool}/members`,
    item: 'member',
    link: true,
    properties: {
      pool: parent(prefix, 'pool', 'Its pool.').required().sentAs(false),
      address: string('Its IP address.').required().custom('ip_addr'),
      protocol_port: integer('The port that it serves on.').required().range(PORTS),
      weight: integer('Its share of the traffic; 0 drains it.').default(1).range({ min: 0, max: 256 }).updatable(),
      admin_state_up: adminStateUp,
      ...more,
    },
    attributes,
    attribute: ({ properties }, name, shown) => (name === 'pool_id' ? properties.pool : (shown.get(name) ?? null)),
    exclusives: ({ pool, address, protocol_port }) => [
      { key: `member:${pool}:${canonicalAddress(address)}:${protocol_port}` },
    ],
  })
}

export const poolMemberTypes = [
  member(
    'OS::Octavia::PoolMember',
    'octavia',
    {
      subnet,
      monitor_address: string('Another address for the health monitor to probe.').custom('ip_addr'),
      monitor_port: integer('Another port for the health monitor to probe.').range(PORTS),
      tags: list('Its tags.').updatable(),
    },
    {},
  ),
  member(
    'OS::Neutron::LBaaS::PoolMember',
    'neutron.lbaas',
    { subnet: subnet.required() },
    { address: 'Its IP address.', pool_id: 'The id of its pool.' },
  ),
]

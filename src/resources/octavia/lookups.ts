import { type LookupKind, nameFilter } from '../cloud/lookup-kind.ts'

function kind(noun: string, collection: string, rest: Partial<LookupKind> = {}): LookupKind {
  return { noun, service: 'load-balancer', collection: `lbaas/${collection}`, filter: nameFilter, ...rest }
}

function inBothNamespaces(type: string): Partial<LookupKind> {
  return { types: [`OS::Octavia::${type}`, `OS::Neutron::LBaaS::${type}`] }
}

const KNOWN_BY_NAME: Partial<LookupKind> = { filter: undefined, normalize: ({ name }) => ({ id: name, name }) }

const loadBalancer = kind('load balancer', 'loadbalancers', inBothNamespaces('LoadBalancer'))
const listener = kind('listener', 'listeners', inBothNamespaces('Listener'))
const pool = kind('pool', 'pools', inBothNamespaces('Pool'))

export const lookups: Readonly<Record<string, LookupKind>> = {
  'octavia.loadbalancer': loadBalancer,
  'octavia.listener': listener,
  'octavia.pool': pool,
  'octavia.l7policy': kind('L7 policy', 'l7policies', inBothNamespaces('L7Policy')),
  'octavia.flavor': kind('load balancer flavor', 'flavors', { types: ['OS::Octavia::Flavor'] }),
  'octavia.flavorprofile': kind('flavor profile', 'flavorprofiles', { types: ['OS::Octavia::FlavorProfile'] }),
  'octavia.availabilityzone': kind('availability zone', 'availabilityzones', {
    ...KNOWN_BY_NAME,
    types: ['OS::Octavia::AvailabilityZone'],
  }),
  'octavia.availabilityzoneprofile': kind('availability zone profile', 'availabilityzoneprofiles', {
    types: ['OS::Octavia::AvailabilityZoneProfile'],
  }),
  'neutron.lbaas.loadbalancer': loadBalancer,
  'neutron.lbaas.listener': listener,
  'neutron.lbaas.pool': pool,
  'neutron.lbaas.provider': kind('load balancer provider', 'providers', { ...KNOWN_BY_NAME, rarelyChanges: true }),
}

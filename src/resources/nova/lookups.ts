import { objectIn } from '../../openstack/http/fields.ts'
import type { LookupKind } from '../cloud/lookup-kind.ts'

function kind(noun: string, collection: string, rest: Partial<LookupKind>): LookupKind {
  return { noun, service: 'compute', collection, ...rest }
}

export const lookups: Readonly<Record<string, LookupKind>> = {
  'nova.flavor': kind('flavor', 'flavors', { types: ['OS::Nova::Flavor'], anyId: true, rarelyChanges: true }),
  'nova.keypair': kind('key pair', 'os-keypairs', {
    types: ['OS::Nova::KeyPair'],
    allowsEmpty: true,
    normalize: (item) => ({ id: objectIn(item.keypair).name, name: objectIn(item.keypair).name }),
  }),
  'nova.server': kind('server', 'servers', {
    types: ['OS::Nova::Server', 'AWS::EC2::Instance'],
    // Nova takes the name as a regular expression, in its database's dialect: "." is safe in all of them.
    filter: (name) => ({ name: name.replaceAll(/[^\w -]+/g, '.+') }),
  }),
  // An aggregate takes the host of the compute service, whose hypervisor often has a longer name. Either finds it.
  'nova.host': kind('host', 'os-hypervisors/detail', {
    // From 2.88 on, Nova may ask each host for its uptime.
    microversion: '2.1',
    normalize: (item) => ({ id: objectIn(item.service).host, name: item.hypervisor_hostname }),
  }),
}

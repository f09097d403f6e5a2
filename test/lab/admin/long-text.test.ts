import { expect, test } from 'vitest'
import { unique } from '../catalogue/row.ts'
import { ref, resource } from '../catalogue/shorthand.ts'
import { expectDone, withStack } from './stacks.ts'

const profile = { provider_name: 'amphora', flavor_data: '{"loadbalancer_topology": "SINGLE"}' }
const zone = { name: `${unique('long')}.example.org.`, email: 'admin@example.org' }

test.concurrent.for([
  ['Neutron::QoSPolicy', 'description', 255, {}],
  ['Neutron::AddressScope', 'name', 255, {}],
  ['Octavia::LoadBalancer', 'description', 255, { vip_subnet: 'private-subnet' }],
  ['Octavia::FlavorProfile', 'name', 255, profile],
  ['Octavia::Flavor', 'description', 255, { flavor_profile: ref('profile') }],
  ['Designate::Zone', 'description', 160, zone],
  ['Barbican::Secret', 'name', 255, {}],
  ['Aodh::EventAlarm', 'description', 1000, {}],
  ['Keystone::Region', 'description', 255, {}],
  ['Keystone::Project', 'description', 1000, {}],
] as const)('the marker takes nothing from an OS::%s whose %s has %d characters', ([type, field, longest, more]) =>
  withStack(async (stack) => {
    const text = 'é'.repeat(longest)
    const around = type === 'Octavia::Flavor' && { profile: resource('Octavia::FlavorProfile', profile) }
    const resources = { ...around, long: resource(type, { ...more, [field]: text }) }
    expectDone(await stack.apply({ resources, outputs: { text: { value: { get_attr: ['long', 'show', field] } } } }))
    expect([stack.outputs.text, await stack.drift()]).toEqual([text, []])
  }),
)

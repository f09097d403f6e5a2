import { expect, test } from 'vitest'
import { inputOf, runStack } from '../../../testbed/engine/engine.ts'
import { scriptedCloud } from '../../../testbed/cloud/scripted-cloud.ts'

const pool = { listener: 'l', protocol: 'HTTP', lb_algorithm: 'ROUND_ROBIN' }
const binary = { payload_content_type: 'application/octet-stream' }

test.for([
  ['Octavia::Listener', { protocol: 'TCP', protocol_port: 1 }, '"loadbalancer" or "default_pool"'],
  [
    'Octavia::Listener',
    { loadbalancer: 'b', protocol: 'TERMINATED_HTTPS', protocol_port: 1 },
    'default_tls_container_ref',
  ],
  ['Octavia::Pool', { ...pool, session_persistence: { type: 'APP_COOKIE' } }, 'needs "cookie_name"'],
  [
    'Octavia::Pool',
    { ...pool, session_persistence: { type: 'SOURCE_IP', cookie_name: 'c' } },
    'takes no "cookie_name"',
  ],
  ['Octavia::L7Policy', { listener: 'l', action: 'REDIRECT_TO_URL' }, 'needs "redirect_url"'],
  [
    'Octavia::L7Policy',
    { listener: 'l', action: 'REJECT', redirect_pool: 'p' },
    'only for the action REDIRECT_TO_POOL',
  ],
  ['Octavia::L7Rule', { l7policy: 'p', type: 'COOKIE', compare_type: 'REGEX', value: 'v' }, 'needs "key"'],
  ['Octavia::FlavorProfile', { flavor_data: '{nope' }, 'not JSON'],
  ['Octavia::AvailabilityZoneProfile', { availability_zone_data: '[1,]' }, 'not JSON'],
  ['Neutron::ProviderNet', { network_type: 'flat', segmentation_id: 7 }, 'cannot have it'],
  [
    'Neutron::RBACPolicy',
    { object_type: 'security_group', object_id: 'g', action: 'access_as_external', target_tenant: '*' },
    'only for networks',
  ],
  ['Designate::Zone', { name: 'example.org.' }, 'needs "email"'],
  ['Designate::Zone', { name: 'example.org.', type: 'SECONDARY' }, 'needs "primaries"'],
  ['Swift::Container', { 'X-Container-Meta': { heatstack_marker: 'x' } }, 'for itself'],
  ['Swift::Container', { name: 'other/object' }, 'slash'],
  ['Swift::Container', { 'X-Container-Meta': { a: 'b\r\nX-Container-Read: .r:*' } }, 'line break'],
  ['Swift::Container', { 'X-Account-Meta': { 'a: b': 'c' } }, 'name of a header'],
  ['Barbican::Secret', { ...binary, payload: 'AA==' }, 'needs "payload_content_encoding"'],
  ['Barbican::Secret', { ...binary, payload: 'not base64!', payload_content_encoding: 'base64' }, 'not base64'],
  ['Barbican::RSAContainer', { public_key_ref: 'same', private_key_ref: 'same' }, 'given twice'],
  ['Barbican::Order', { type: 'key', algorithm: 'aes' }, 'needs "bit_length"'],
  ['Barbican::Order', { type: 'certificate', algorithm: 'aes' }, 'does not take it'],
  ['Manila::ShareNetwork', { neutron_network: 'n' }, 'needs "neutron_subnet"'],
  ['Manila::ShareNetwork', { nova_network: 'n' }, 'nova-network is gone'],
] as const)('OS::%s with %j is refused before anything is made', async ([type, properties, words]) => {
  const cloud = await scriptedCloud()
  const input = inputOf({ resources: { subject: { type: `OS::${type}`, properties } } })
  const { readiness } = await runStack(input, { cloud: cloud.clouds.access({ keys: cloud.keys }, 'stack') })
  expect(readiness).toMatchObject({ reason: 'Invalid', message: expect.stringContaining(words) })
})

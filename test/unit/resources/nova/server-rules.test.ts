import { expect, test } from 'vitest'
import { keyPair } from '../../../../src/resources/nova/key-pair/key-pair.ts'
import { server } from '../../../../src/resources/nova/server/server.ts'
import { serverGroup } from '../../../../src/resources/nova/server-group.ts'
import { checked, LATER, verdict } from './checked.ts'

const base = { flavor: 'small', image: 'cirros' }
const v2 = (...devices: object[]) => ({ image: null, block_device_mapping_v2: devices })

test.for<[object, string]>([
  [{ image: null }, 'nothing to boot from'],
  [v2({ volume_id: 'a', boot_index: -1 }), 'nothing to boot from'],
  [v2({ volume_id: 'a' }, { snapshot_id: 'b' }), 'more than one thing to boot from'],
  [{ block_device_mapping_v2: [{ volume_id: LATER }] }, 'more than one thing to boot from'],
  [v2({ volume_id: 'a', image_id: 'b' }), 'block_device_mapping_v2[0] has more than one source'],
  [v2({ volume_id: 'a' }, { device_name: 'vdb' }), 'block_device_mapping_v2[1] needs volume_id'],
  [v2({ volume_id: 'a', volume_type: 'fast' }), 'needs image or snapshot_id'],
  [{ block_device_mapping: [{ device_name: 'vdb' }] }, 'needs volume_id or snapshot_id'],
  [{ ...v2({ volume_id: 'a' }), block_device_mapping: [{ device_name: 'vdb', volume_id: 'b' }] }, 'together'],
  [{ networks: [{ fixed_ip: '10.0.0.1' }] }, 'networks[0] needs network'],
  [{ networks: [{ allocate_network: 'auto' }, { network: 'a' }] }, 'cannot be combined'],
  [{ networks: [{ port: LATER, fixed_ip: '10.0.0.1' }] }, 'both port and fixed_ip'],
  [{ networks: [{ network: 'a', floating_ip: LATER }] }, 'needs port, subnet or port_extra_properties'],
  [{ networks: [{ port: LATER }], security_groups: ['web'] }, 'set them on the port'],
  [
    {
      user_data_format: 'SOFTWARE_CONFIG',
      software_config_transport: 'POLL_TEMP_URL',
      deployment_swift_data: { container: 'mine' },
    },
    'not kept in Swift',
  ],
])('a server with %j is refused', ([given, message]) => {
  expect(() => checked(server, { ...base, ...given })).toThrow(message)
})

test.for<object>([
  { image: LATER, networks: LATER },
  { image: null, block_device_mapping_v2: LATER },
  { image: '', key_name: '', block_device_mapping: [{ device_name: 'vda', volume_id: LATER }] },
  v2({ volume_id: LATER }, { swap_size: 512 }, { ephemeral_size: 1, ephemeral_format: 'ext4' }),
  { block_device_mapping_v2: [{ volume_id: 'a', boot_index: -1 }] },
  { networks: [{ uuid: 'a' }, { subnet: LATER, floating_ip: LATER }], security_groups: ['web'] },
])('a server with %j is accepted', (given) => {
  expect(checked(server, { ...base, ...given })).toMatchObject({ flavor: 'small' })
})

test.for<[object, object | undefined]>([
  [{ flavor: 'large' }, undefined],
  [
    { flavor: 'large', flavor_update_policy: 'REPLACE' },
    { action: 'replace', because: ['flavor'] },
  ],
  [{ image: 'new' }, { action: 'rebuild', because: ['image'] }],
  [
    { image: 'new', image_update_policy: 'REBUILD_PRESERVE_EPHEMERAL' },
    { action: 'rebuild', because: ['image'] },
  ],
  [
    { image: 'new', user_data: 'new' },
    { action: 'replace', because: ['user_data'] },
  ],
  [
    { user_data: 'new', user_data_update_policy: 'REBUILD' },
    { action: 'rebuild', because: ['user_data'] },
  ],
  [{ user_data: 'new', user_data_update_policy: 'IGNORE' }, undefined],
])('the update policies decide what %j does', ([change, expected]) => {
  expect(verdict(server, base, change)).toEqual(expected)
})

test('a server can give up all that it holds but the volume it boots from', () => {
  const properties = checked(server, {
    ...base,
    ...v2({ volume_id: 'root' }, { volume_id: 'data', boot_index: -1 }),
    networks: [
      { port: 'p', floating_ip: 'f' },
      { network: 'n', fixed_ip: '2001:DB8:0::1' },
    ],
  })
  expect(server.kind === 'object' && server.exclusives?.(properties, () => undefined)).toEqual([
    { key: 'port:p', releasable: true },
    { key: 'floating-ip:f', releasable: true },
    { key: 'fixed-ip:n:2001:db8::1', releasable: true },
    { key: 'volume:root', releasable: false },
    { key: 'volume:data', releasable: true },
  ])
})

test('an x509 key pair needs its certificate, and a server group a policy', () => {
  expect(() => checked(keyPair, { name: 'a', type: 'x509' })).toThrow('only ssh keys are generated')
  expect(() => checked(serverGroup, { policies: [] })).toThrow('policies is empty')
})

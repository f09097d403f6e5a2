import { randomBytes } from 'node:crypto'
import { expect } from 'vitest'
import type { Row } from '../row.ts'

const mac = () => `52:54:${randomBytes(4).toString('hex').match(/../g)!.join(':')}`
const [first, second] = [mac(), mac()]

export const rows: Row[] = [
  {
    type: 'OS::Ironic::Port',
    cloud: 'admin',
    properties: {
      node: 'node-0',
      address: first.toUpperCase(),
      local_link_connection: { switch_id: '0A:1B:2C:3D:4E:5F', port_id: 'Ethernet3/1' },
      pxe_enabled: false,
      physical_network: 'physnet1',
      extra: { rack: '7', slot: '2' },
    },
    update: {
      address: second,
      portgroup: 'bond-0',
      local_link_connection: undefined,
      pxe_enabled: undefined,
      physical_network: undefined,
      extra: { rack: '8' },
    },
    replace: { node: 'node-1', portgroup: 'bond-1' },
    attributes: {
      address: first,
      local_link_connection: { switch_id: '0a:1b:2c:3d:4e:5f' },
      pxe_enabled: false,
      physical_network: 'physnet1',
      extra: { rack: '7', slot: '2' },
    },
    updated: {
      address: second,
      node_uuid: '00000000-0000-4000-8000-000000000000',
      portgroup_uuid: expect.any(String),
      local_link_connection: expect.toSatisfy((link: object) => Object.keys(link ?? {}).length === 0),
      pxe_enabled: true,
      physical_network: null,
      extra: expect.toSatisfy((extra: object) => JSON.stringify(extra) === '{"rack":"8"}'),
    },
  },
]

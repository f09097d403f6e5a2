import { expect } from 'vitest'
import { api } from '../../../../testbed/cloud/cloud.ts'
import { type Row, unique } from '../row.ts'
import { BALANCER } from './octavia.ts'

const client = (access_to: string, access_level?: string) => ({ access_type: 'ip', access_to, access_level })
const directory = (type: string) => ({ type: 'OS::Manila::SecurityService', properties: { type } })

export const rows: Row[] = [
  {
    type: 'OS::Manila::Share',
    properties: {
      share_protocol: 'NFS',
      size: 1,
      share_type: 'default',
      metadata: { tier: 1, old: 'yes' },
      access_rules: [client('10.0.0.0/24'), client('10.0.1.1')],
    },
    update: {
      name: 'files',
      description: 'Shared',
      metadata: { tier: 2 },
      access_rules: [client('10.0.0.0/24', 'ro')],
    },
    replace: { size: 2 },
    attributes: { status: 'available', export_locations: expect.arrayContaining([expect.any(String)]) },
    updated: { show: { name: 'files', description: 'Shared', metadata: expect.not.objectContaining({ old: 'yes' }) } },
    async check(cloud, { subject }, stage) {
      if (stage !== 'updated') return
      const rules = await api(cloud, 'share').list(['share-access-rules'], 'access_list', {
        query: { share_id: subject },
      })
      expect(rules).toMatchObject([{ access_to: '10.0.0.0/24', access_level: 'ro', state: 'active' }])
    },
  },
  {
    type: 'OS::Manila::ShareNetwork',
    base: BALANCER,
    around: { ldap: directory('ldap'), kerberos: directory('kerberos') },
    properties: { neutron_subnet: 'private-subnet', security_services: [{ get_resource: 'ldap' }] },
    update: {
      neutron_subnet: { get_param: 'subnet' },
      name: 'moved',
      security_services: [{ get_resource: 'kerberos' }],
    },
    attributes: { show: { neutron_net_id: expect.any(String) } },
    updated: (ids) => ({ show: { name: 'moved', neutron_net_id: ids.net, neutron_subnet_id: ids.subnet } }),
  },
  {
    type: 'OS::Manila::SecurityService',
    properties: { type: 'ldap', server: 'ldap.example', user: 'reader', password: 'first password' },
    update: { server: undefined, password: 'second password', dns_ip: '192.0.2.53' },
    replace: { type: 'kerberos' },
    attributes: { show: { server: 'ldap.example' } },
    updated: { show: { server: '', dns_ip: '192.0.2.53', password: 'second password' } },
  },
  {
    type: 'OS::Manila::ShareType',
    cloud: 'admin',
    properties: {
      name: unique('gold'),
      driver_handles_share_servers: false,
      is_public: false,
      extra_specs: { speed: 1 },
    },
    update: { extra_specs: { colour: 'gold' } },
    replace: { snapshot_support: false },
    attributes: { show: { extra_specs: { speed: '1', snapshot_support: 'True' } } },
    updated: { show: { extra_specs: expect.not.objectContaining({ speed: '1' }) } },
  },
]

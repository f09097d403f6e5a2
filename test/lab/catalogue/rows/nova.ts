import { expect } from 'vitest'
import { api } from '../../../../testbed/cloud/cloud.ts'
import { type Row, unique } from '../row.ts'
import { param, PROJECTS, quotaRow, ref, resource, ROUTED } from '../shorthand.ts'

const booting = { image: 'cirros', flavor: 'm1.tiny', networks: [{ network: param('net') }] }
const server = resource('Nova::Server', booting)

export const rows: Row[] = [
  {
    type: 'OS::Nova::Server',
    base: ROUTED,
    properties: { ...booting, metadata: { role: 'web' }, tags: ['a'] },
    update: { name: 'renamed', metadata: { tier: 1 } },
    replace: { user_data: '#!/bin/sh' },
    attributes: { first_address: expect.stringMatching(/^10\.71\./), tags: ['a'], show: { status: 'ACTIVE' } },
    updated: { name: 'renamed', show: { metadata: { tier: '1' } } },
  },
  {
    type: 'OS::Nova::KeyPair',
    properties: { name: unique('key'), save_private_key: true },
    replace: { name: unique('other key') },
    attributes: { public_key: expect.stringMatching(/^ssh-/) },
  },
  {
    type: 'OS::Nova::ServerGroup',
    properties: { name: unique('apart'), rules: { max_server_per_host: 2 } },
    replace: { policies: ['affinity'], rules: undefined },
    attributes: { show: { policy: 'anti-affinity', rules: { max_server_per_host: 2 } } },
  },
  {
    type: 'OS::Nova::FloatingIP',
    properties: {},
    replace: { pool: 'public' },
    attributes: { ip: expect.stringMatching(/^198\.18\./), pool: expect.stringMatching(/^[\w-]{36}$/) },
  },
  {
    type: 'OS::Nova::FloatingIPAssociation',
    base: ROUTED,
    around: { address: resource('Nova::FloatingIP'), left: server, right: server },
    properties: { floating_ip: ref('address'), server_id: ref('left') },
    update: { server_id: ref('right') },
    async check(cloud, ids, stage) {
      if (stage === 'deleted') return
      const { port_id } = (await api(cloud, 'network').read('floatingips', ids.address!)) as { port_id: string }
      const port = await api(cloud, 'network').read('ports', port_id)
      expect(port!.device_id).toBe(stage === 'created' ? ids.left : ids.right)
    },
  },
  {
    type: 'OS::Nova::Flavor',
    cloud: 'admin',
    base: PROJECTS,
    properties: {
      name: unique('flavor'),
      flavorid: unique('id'),
      ram: 64,
      vcpus: 1,
      ephemeral: 1,
      is_public: false,
      extra_specs: { 'hw:cpu_cores': 1, colour: 'red' },
    },
    update: { tenants: [param('first')], extra_specs: { colour: 'blue' } },
    replace: { ram: 128 },
    attributes: { is_public: false, extra_specs: { 'hw:cpu_cores': '1' }, show: { id: unique('id') } },
    updated: {
      extra_specs: expect.not.objectContaining({ 'hw:cpu_cores': '1' }),
      show: { extra_specs: { colour: 'blue' } },
    },
    async check(cloud, ids, stage) {
      if (stage === 'deleted') return
      const access = await api(cloud, 'compute').list(['flavors', ids.subject!, 'os-flavor-access'], 'flavor_access')
      expect(access).toMatchObject([{ tenant_id: stage === 'created' ? cloud.projectId : ids.first }])
    },
  },
  {
    type: 'OS::Nova::HostAggregate',
    title: 'is a zone',
    cloud: 'admin',
    properties: { name: unique('zone'), availability_zone: unique('zone'), metadata: { ssd: true, rack: 1 } },
    update: { name: unique('rack'), availability_zone: unique('rack'), metadata: { rack: 2 } },
    replace: { availability_zone: undefined },
    attributes: { show: { availability_zone: unique('zone'), metadata: { ssd: 'True', rack: '1' } } },
    updated: { show: expect.objectContaining({ metadata: { availability_zone: unique('rack'), rack: '2' } }) },
  },
  {
    type: 'OS::Nova::HostAggregate',
    // Without a zone, so that the lab's only host stays where others expect it.
    title: 'has hosts',
    cloud: 'admin',
    properties: { name: unique('hosts') },
    update: { hosts: ['lab'] },
    updated: { show: { hosts: ['lab'] } },
  },
  quotaRow('OS::Nova::Quota', 'compute', 'os-quota-sets', ['cores', 'instances'], { injected_files: 3 }),
]

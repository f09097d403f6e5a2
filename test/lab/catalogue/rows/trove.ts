import { readFileSync } from 'node:fs'
import { expect } from 'vitest'
import { api } from '../../../../testbed/cloud/cloud.ts'
import { type Resources, type Row, unique } from '../row.ts'
import { param, ref, resource } from '../shorthand.ts'

const NETWORK: Resources = {
  net: resource('Neutron::Net'),
  subnet: resource('Neutron::Subnet', {
    network: ref('net'),
    cidr: '10.74.0.0/24',
    allocation_pools: [{ start: '10.74.0.10', end: '10.74.0.199' }],
  }),
}

const SMALL = { flavor: 'm1.tiny', size: 1, networks: [{ network: param('net') }] }
const member = { flavor: 'm1.tiny', volume_size: 1, networks: SMALL.networks }
const databases = (...names: string[]) => names.map((name) => ({ name }))

/** No API shows a password, so this reads what the lab's guest agent was told. */
function passwordOf(instance: string, account: string) {
  const file = `${process.env.LAB_DIR ?? '/var/tmp/openstack-lab'}/data/trove/${instance}.json`
  return JSON.parse(readFileSync(file, 'utf8'))[1][account]['_password']
}

export const rows: Row[] = [
  {
    type: 'OS::Trove::Instance',
    base: NETWORK,
    properties: {
      ...SMALL,
      datastore_type: 'mysql',
      datastore_version: '5.7.29',
      networks: [{ network: param('net'), fixed_ip: '10.74.0.200' }],
      databases: databases('shop', 'blog', 'old'),
      users: [
        { name: 'app', password: 'first_password', databases: ['shop', 'blog'] },
        { name: 'leaver', host: '10.74.0.5', password: 'other_password', databases: ['old'] },
      ],
    },
    update: {
      name: unique('renamed'),
      flavor: 'm1.small',
      size: 2,
      databases: databases('shop', 'blog', 'wiki'),
      users: [
        { name: 'app', password: 'second_password', databases: ['shop', 'wiki'] },
        { name: 'joiner', password: 'third_password', databases: ['blog'] },
      ],
    },
    replace: { networks: SMALL.networks },
    attributes: (ids) => ({ hostname: '10.74.0.200', href: expect.stringContaining(`/instances/${ids.subject}`) }),
    updated: { show: { name: unique('renamed'), status: 'ACTIVE', volume: { size: 2 } } },
    async check(cloud, { subject }, stage) {
      if (stage !== 'updated') return
      const list = (key: string) => api(cloud, 'database').list(['instances', subject!, key], key)
      expect(await list('databases')).toEqual(databases('blog', 'shop', 'wiki'))
      expect(await list('users')).toEqual([
        { name: 'app', host: '%', databases: databases('shop', 'wiki') },
        { name: 'joiner', host: '%', databases: databases('blog') },
      ])
      expect(passwordOf(subject!, 'app@%')).toBe('second_password')
    },
  },
  {
    type: 'OS::Trove::Instance',
    title: 'makes several replicas, and deletes them all',
    base: NETWORK,
    around: { source: resource('Trove::Instance', SMALL) },
    properties: { ...SMALL, name: unique('replica'), replica_of: ref('source'), replica_count: 2 },
    attributes: (ids) => ({ show: { name: unique('replica'), replica_of: { id: ids.source } } }),
    async check(cloud, _, stage) {
      const names = (await api(cloud, 'database').list(['instances'], 'instances')).map(({ name }) => String(name))
      expect(names.filter((name) => name.startsWith(unique('replica'))).toSorted()).toEqual(
        stage === 'deleted' ? [] : [unique('replica'), `${unique('replica')}-1`],
      )
    },
  },
  {
    type: 'OS::Trove::Cluster',
    base: NETWORK,
    properties: {
      datastore_type: 'mariadb',
      datastore_version: '10.4.12',
      instances: [member, member],
    },
    replace: { instances: [{ ...member, volume_size: 2 }] },
    attributes: {
      instances: [expect.any(String), expect.any(String)],
      ip: [{ address: expect.stringMatching(/^10\.74\./) }, { address: expect.stringMatching(/^10\.74\./) }],
      show: { task: { name: 'NONE' } },
    },
  },
]

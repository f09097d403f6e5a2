import { expect } from 'vitest'
import { api } from '../../../../testbed/cloud/cloud.ts'
import { type Row, unique } from '../row.ts'
import { param, PROJECTS, quotaRow, ref, resource, ROUTED } from '../shorthand.ts'

const volumeType = (name: string) => resource('Cinder::VolumeType', { name: unique(name), is_public: false })
const volume = resource('Cinder::Volume', { size: 1 })
const specs = resource('Cinder::QoSSpecs', { specs: { read_iops_sec: 10 } })

export const rows: Row[] = [
  {
    type: 'OS::Cinder::Volume',
    properties: { size: 1, description: 'Data', metadata: { a: 'b' } },
    update: { size: 2, name: 'renamed', read_only: true },
    replace: { image: 'cirros' },
    attributes: { size: '1', status: 'available', display_description: 'Data' },
    updated: { size: '2', display_name: 'renamed' },
  },
  {
    type: 'OS::Cinder::VolumeAttachment',
    base: ROUTED,
    around: {
      left: volume,
      right: volume,
      server: resource('Nova::Server', { image: 'cirros', flavor: 'm1.tiny', networks: [{ network: param('net') }] }),
    },
    properties: { instance_uuid: ref('server'), volume_id: ref('left') },
    replace: { volume_id: ref('right') },
    without: { update: 'An update detaches and attaches anew, under another id, so it is checked as a replacement' },
    async check(cloud, ids, stage) {
      if (stage === 'deleted') return
      const attached = await api(cloud, 'compute').list(
        ['servers', ids.server!, 'os-volume_attachments'],
        'volumeAttachments',
      )
      expect(attached).toMatchObject([{ volumeId: stage === 'created' ? ids.left : ids.right }])
    },
  },
  {
    type: 'OS::Cinder::VolumeType',
    cloud: 'admin',
    base: PROJECTS,
    properties: { name: unique('gold'), is_public: false, projects: [param('first')], metadata: { a: 1, b: 'x' } },
    update: { name: unique('silver'), description: 'Slower', projects: [param('second')], metadata: { a: 2 } },
    attributes: { show: { is_public: false, description: '', extra_specs: { a: '1', b: 'x' } } },
    updated: { show: expect.objectContaining({ description: 'Slower', extra_specs: { a: '2' } }) },
    async check(cloud, ids, stage) {
      if (stage === 'deleted') return
      const access = await api(cloud, 'volume').list(
        ['types', ids.subject!, 'os-volume-type-access'],
        'volume_type_access',
      )
      expect(access).toMatchObject([{ project_id: stage === 'created' ? ids.first : ids.second }])
    },
  },
  {
    type: 'OS::Cinder::EncryptedVolumeType',
    cloud: 'admin',
    around: { left: volumeType('locked'), right: volumeType('sealed') },
    properties: { volume_type: ref('left'), provider: 'luks', cipher: 'aes-xts-plain64', key_size: 256 },
    update: { control_location: 'back-end', key_size: undefined },
    replace: { volume_type: ref('right') },
    attributes: { show: { provider: 'luks', key_size: 256, control_location: 'front-end' } },
    updated: { show: { key_size: null, control_location: 'back-end' } },
  },
  {
    type: 'OS::Cinder::QoSSpecs',
    cloud: 'admin',
    properties: { specs: { consumer: 'front-end', read_iops_sec: 10, write_iops_sec: 5 } },
    update: { specs: { read_iops_sec: 20 } },
    replace: { name: unique('limits') },
    attributes: { show: { consumer: 'front-end', specs: { write_iops_sec: '5' } } },
    updated: { show: expect.objectContaining({ consumer: 'back-end', specs: { read_iops_sec: '20' } }) },
  },
  {
    type: 'OS::Cinder::QoSAssociation',
    cloud: 'admin',
    around: { left: volumeType('left'), right: volumeType('right'), slow: specs, fast: specs },
    properties: { qos_specs: ref('slow'), volume_types: [ref('left')] },
    update: { volume_types: [ref('right')] },
    replace: { qos_specs: ref('fast') },
    async check(cloud, ids, stage) {
      if (stage === 'deleted') return
      const types = await Promise.all([ids.left!, ids.right!].map((id) => api(cloud, 'volume').read('types', id)))
      const expected = { created: [ids.slow, null], updated: [null, ids.slow], replaced: [null, ids.fast] }
      expect(types.map((type) => type!.qos_specs_id)).toEqual(expected[stage])
    },
  },
  quotaRow('OS::Cinder::Quota', 'volume', 'os-quota-sets', ['volumes', 'gigabytes']),
]

import { encryptedVolumeType } from './encrypted-volume-type.ts'
import { qosAssociation, qosSpecs } from './qos.ts'
import { quota } from './quota.ts'
import { volumeType } from './volume-type.ts'
import { volume } from './volume.ts'
import { volumeAttachment } from './volume-attachment.ts'
import type { ServiceDescriptor } from '../cloud/service-descriptor.ts'
import { lookups } from './lookups.ts'

const IN_DETAIL = { batch: 'scan', detail: 'detail', gone: ['deleted'] } as const

/** Volumes. */
export const cinderService: ServiceDescriptor = {
  endpoint: {
    name: 'volume',
    title: 'Cinder',
    types: ['volumev3', 'block-storage', 'block-store', 'volume'],
    version: 'v3',
    projectUntil: '3.67',
    microversions: { newest: '3.70', name: 'volume' },
    collections: {
      volumes: IN_DETAIL,
      snapshots: IN_DETAIL,
      backups: IN_DETAIL,
      types: { singular: 'volume_type', plural: 'volume_types' },
      'qos-specs': { singular: 'qos_specs' },
    },
    notFound: { formats: ['named-fault'], alwaysJson: true },
  },
  types: [encryptedVolumeType, qosAssociation, qosSpecs, quota, volume, volumeAttachment, volumeType],
  lookups,
}

import { type LookupKind, nameFilter } from '../cloud/lookup-kind.ts'

function kind(noun: string, collection: string, rest: Partial<LookupKind> = {}): LookupKind {
  // From 3.31 on, a filter that the cloud's operator has not enabled is an error; before, it is ignored.
  return { noun, service: 'volume', collection, filter: nameFilter, microversion: '3.0', ...rest }
}

export const lookups: Readonly<Record<string, LookupKind>> = {
  'cinder.volume': kind('volume', 'volumes', { types: ['OS::Cinder::Volume', 'AWS::EC2::Volume'] }),
  'cinder.snapshot': kind('volume snapshot', 'snapshots'),
  'cinder.backup': kind('volume backup', 'backups'),
  'cinder.vtype': kind('volume type', 'types', {
    types: ['OS::Cinder::VolumeType'],
    filter: undefined,
    rarelyChanges: true,
  }),
  'cinder.qos_specs': kind('QoS specification', 'qos-specs', { types: ['OS::Cinder::QoSSpecs'], filter: undefined }),
}

import { type LookupKind, nameFilter } from '../cloud/lookup-kind.ts'

function kind(noun: string, collection: string, rest: Partial<LookupKind> = {}): LookupKind {
  return { noun, service: 'share', collection, filter: nameFilter, ...rest }
}

export const lookups: Readonly<Record<string, LookupKind>> = {
  'manila.share_network': kind('share network', 'share-networks', { types: ['OS::Manila::ShareNetwork'] }),
  'manila.share_snapshot': kind('share snapshot', 'snapshots'),
  'manila.share_type': kind('share type', 'types', {
    types: ['OS::Manila::ShareType'],
    filter: () => ({ is_public: 'all' }),
  }),
  'manila.security_service': kind('security service', 'security-services', {
    types: ['OS::Manila::SecurityService'],
    propertiesOnly: true,
  }),
}

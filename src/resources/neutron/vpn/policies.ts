import { integer, record, type Schema, string } from '../../../engine/resource/schema.ts'
import { name } from '../../clients/neutron/properties.ts'
import type { HookContext } from '../../common/hook-context.ts'
import { description } from '../common/common-properties.ts'
import { type NeutronDeclaration, neutronResource } from '../common/neutron-resource.ts'
import { connectionBlockers } from './collections.ts'
import { withFirstMarker } from './fixed-marker.ts'

/** Data key: a connection of this stack has used the policy. */
const CONNECTED = 'connected'
const DEFAULT_LIFETIME = { units: 'seconds', value: 3600 }

/** Notes on each of the stack's own policies among these that it can no longer be changed in place. */
export async function noteConnected(context: HookContext, policies: readonly string[]): Promise<void> {
  for (const id of policies) {
    if (context.peer(id)?.data.has(CONNECTED) === false) await context.save({ [CONNECTED]: true }, id)
  }
}

const authAlgorithm = string('The hash that authenticates packets.').default('sha1')
const encryptionAlgorithm = string('The cipher.').oneOf('3des', 'aes-128', 'aes-192', 'aes-256').default('aes-128')
const pfs = string('The Diffie-Hellman group for perfect forward secrecy.')
  .oneOf('group2', 'group5', 'group14')
  .default('group5')
const lifetime = record('How long a security association lasts before it is negotiated again.', {
  units: string('The unit of `value`. Neutron takes only seconds.')
    .oneOf('seconds', 'kilobytes')
    .default(DEFAULT_LIFETIME.units),
  value: integer('At least 60.').default(DEFAULT_LIFETIME.value),
})

const attributes = {
  auth_algorithm: 'The hash that authenticates packets.',
  description: 'Its description.',
  encryption_algorithm: 'The cipher.',
  lifetime: 'The `units` and `value` of the lifetime of a security association.',
  name: 'Its name.',
  pfs: 'The Diffie-Hellman group.',
  tenant_id: 'The project that owns it.',
}

const IN_USE =
  'Neutron does not change a policy that is in use, so once a connection of the stack has used it, any change replaces it and its connections.'

function policy<S extends Schema>(
  item: string,
  plural: string,
): Omit<NeutronDeclaration<S>, 'summary' | 'properties' | 'attributes'> {
  const collection = `vpn/${plural}`
  return {
    collection,
    item,
    extension: 'vpnaas',
    holdsData: false,
    readOnly: true,
    cleared: { lifetime: () => DEFAULT_LIFETIME },
    classify: ({ changed, data }) =>
      changed.size > 0 && data.has(CONNECTED) ? { action: 'replace', because: [...changed] } : undefined,
    updateWith: async ({ api, context, path }, fields) =>
      api.put(path, { [item]: withFirstMarker(fields, await api.read(collection, context.id)) }),
    blockers: (context) => connectionBlockers(context, { [`${item}_id`]: context.id }),
  }
}

const ikeProperties = {
  name,
  description,
  auth_algorithm: authAlgorithm.oneOf('sha1', 'sha256', 'sha384', 'sha512').updatable(),
  encryption_algorithm: encryptionAlgorithm.updatable(),
  phase1_negotiation_mode: string('The mode of the first phase.').oneOf('main').default('main'),
  lifetime: lifetime.updatable(),
  pfs: pfs.updatable(),
  ike_version: string('The version of IKE.').oneOf('v1', 'v2').default('v1').updatable(),
}

export const ikePolicy = neutronResource<typeof ikeProperties>('OS::Neutron::IKEPolicy', {
  ...policy('ikepolicy', 'ikepolicies'),
  summary: `How the two ends of a VPN authenticate each other and agree on keys. ${IN_USE}`,
  noun: 'IKE policy',
  properties: ikeProperties,
  attributes: {
    ...attributes,
    ike_version: 'The version of IKE.',
    phase1_negotiation_mode: 'The mode of the first phase.',
  },
})

const ipsecProperties = {
  name,
  description,
  transform_protocol: string('The IPsec protocol.').oneOf('esp', 'ah', 'ah-esp').default('esp'),
  encapsulation_mode: string('Whether whole packets are protected, or only their payload.')
    .oneOf('tunnel', 'transport')
    .default('tunnel'),
  auth_algorithm: authAlgorithm.oneOf('sha1'),
  encryption_algorithm: encryptionAlgorithm,
  lifetime,
  pfs,
}

export const ipsecPolicy = neutronResource<typeof ipsecProperties>('OS::Neutron::IPsecPolicy', {
  ...policy('ipsecpolicy', 'ipsecpolicies'),
  summary: `How a VPN protects its traffic. ${IN_USE}`,
  noun: 'IPsec policy',
  properties: ipsecProperties,
  attributes: { ...attributes, encapsulation_mode: 'Tunnel or transport.', transform_protocol: 'The IPsec protocol.' },
})
